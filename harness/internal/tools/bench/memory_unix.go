//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMegabytes is the most memory that a process held.
func peakMegabytes(process *os.ProcessState) float64 {
	usage, known := process.SysUsage().(*syscall.Rusage)
	switch {
	case !known:
		return 0
	case runtime.GOOS == "linux":
		return float64(usage.Maxrss) * 1024 / 1e6
	}
	return float64(usage.Maxrss) / 1e6
}
