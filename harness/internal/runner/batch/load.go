package batch

import (
	"fmt"
	"os"
	"time"
)

const (
	// Past this share of the processors, the node starts containers late and reports on them later still.
	busyShare      = 0.95
	sampleInterval = 500 * time.Millisecond
)

// loadMeter tells whether the processors have been busy lately. Where it cannot know, it says no.
type loadMeter struct {
	sampled     time.Time
	idle, total uint64
	busy        bool
}

func (m *loadMeter) isBusy() bool {
	if time.Since(m.sampled) < sampleInterval {
		return m.busy
	}
	m.sampled = time.Now()
	stat, err := os.ReadFile("/proc/stat")
	if err != nil {
		return false
	}
	var user, nice, system, idle, waiting, hard, soft, stolen uint64
	if _, err := fmt.Sscanf(string(stat), "cpu %d %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &waiting, &hard, &soft, &stolen); err != nil {
		return false
	}
	idle += waiting
	total := user + nice + system + idle + hard + soft + stolen
	m.busy = m.total > 0 && total > m.total && float64(idle-m.idle) < (1-busyShare)*float64(total-m.total)
	m.idle, m.total = idle, total
	return m.busy
}
