package batch

import (
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
)

const (
	// Past this share of the processors, the node starts containers late and reports on them later still.
	busyPercent    = 95
	sampleInterval = 500 * time.Millisecond
)

// loadMeter tells whether the processors have been busy lately. Where it cannot know, it says no.
type loadMeter struct {
	sampled time.Time
	busy    bool
}

func (m *loadMeter) isBusy() bool {
	if time.Since(m.sampled) >= sampleInterval {
		// Each sample covers the time since the one before, so the first only starts the measurement.
		used, err := cpu.Percent(0, false)
		m.busy = err == nil && len(used) == 1 && used[0] > busyPercent && !m.sampled.IsZero()
		m.sampled = time.Now()
	}
	return m.busy
}
