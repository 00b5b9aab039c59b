package cli

import (
	"runtime"
	"sync"
	"syscall"
)

// useHugePages spares a heap that grows fast most of its page faults, which are a quarter of lint's time in a virtual machine.
// Go has no setting for that. So a span is marked and freed, untouched, and the heap then grows into it.
var useHugePages = sync.OnceFunc(func() {
	const span = 512 << 20
	_ = syscall.Madvise(make([]byte, span), syscall.MADV_HUGEPAGE) // a kernel without them only makes lint slower
	runtime.GC()
})
