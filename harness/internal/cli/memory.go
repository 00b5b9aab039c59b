package cli

import (
	"os"
	"runtime/debug"
)

// collectLess trades memory for time, since rendering makes much garbage and lint soon ends. It returns what undoes that.
// The user's GOGC and GOMEMLIMIT stand.
func collectLess() (restore func()) {
	const percent, limit = 400, 850 << 20
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	go useHugePages()
	formerPercent, formerLimit := debug.SetGCPercent(percent), debug.SetMemoryLimit(limit)
	return func() {
		debug.SetGCPercent(formerPercent)
		debug.SetMemoryLimit(formerLimit)
	}
}
