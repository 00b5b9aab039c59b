package render

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"
)

// watch runs a rendering, and ends it for what no step can see: an interrupt, the time, and the memory that a single function takes.
// Such a function cannot be ended, so work may go on after an error for which Halts is true. The caller must not read what work writes.
func (p *probe) watch(interrupt <-chan struct{}, work func() error) error {
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }() // the probe may end this goroutine
		err = work()
	}()
	began, before := time.Now(), memoryInUse()
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case err := <-done:
			if verdict := p.verdict.Load(); verdict != nil {
				return *verdict
			}
			return err
		case <-interrupt:
			return p.stop(fmt.Errorf("rendering was interrupted: %w", context.Canceled))
		case <-tick.C:
		}
		if reason := before.outgrown(); reason != "" {
			return p.stop(&stopped{reason: reason})
		}
		if time.Since(began) > maxTime {
			return p.stop(&stopped{reason: fmt.Sprintf("it takes more than the limit of %.0f seconds", maxTime.Seconds())})
		}
	}
}

// memory is the whole process's, in bytes. The heap includes garbage.
type memory struct{ heap, stacks uint64 }

func memoryInUse() memory {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return memory{samples[0].Value.Uint64(), samples[1].Value.Uint64()}
}

// outgrown is empty unless the process now has far more than it had.
func (m memory) outgrown() (reason string) {
	// Each processor has other renderings under way.
	others := uint64(runtime.GOMAXPROCS(0))
	heap, stacks := 512<<20+others*(32<<20), 64<<20+others*(1<<20)
	now := memoryInUse()
	if now.stacks > m.stacks+stacks {
		return "a function calls itself without end, as for a value that holds itself"
	}
	if now.heap <= m.heap+heap {
		return ""
	}
	if runtime.GC(); memoryInUse().heap <= m.heap+heap {
		return ""
	}
	return fmt.Sprintf("it takes more than the limit of %d MiB of memory", heap>>20)
}
