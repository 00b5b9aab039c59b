package batch

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
)

// queueName is the one entry of the progress that stands for all waiting runs, since there may be thousands.
const queueName = "queue"

// tellQueue says why runs wait, if that has changed.
func (s *scheduler) tellQueue() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waiting) == 0 {
		return
	}
	text := s.describeQueue()
	if text != s.told {
		s.told = text
		s.progress.Doing(queueName, text)
	}
	// With no run of ours under way, a log would show nothing else, and the command would seem to hang.
	if !s.warned && len(s.running) == 0 && len(s.others) > 0 && (s.wasBusy || s.best() == nil) {
		s.warned = true
		s.progress.Say(text)
	}
}

// leaveQueue takes the queue off the progress with its last run.
func (s *scheduler) leaveQueue(r *reservation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(other *reservation) bool { return other == r })
	if len(s.waiting) == 0 && s.told != "" {
		s.told = ""
		s.progress.Done(queueName)
	}
}

// describeQueue tells of the run that is first in line. It needs s.mu, and a waiting run.
func (s *scheduler) describeQueue() string {
	first := s.waiting[0]
	for _, r := range s.waiting {
		if r.before(first) {
			first = r
		}
	}
	text := first.name + " waits for " + s.awaitedBy(first)
	if len(s.waiting) > 1 {
		return fmt.Sprintf("%d runs wait; %s", len(s.waiting), text)
	}
	return text
}

func (s *scheduler) awaitedBy(r *reservation) string {
	present := slices.Concat(s.running, s.others)
	switch at := slices.IndexFunc(present, r.clashes); {
	case len(s.running) >= s.limit:
		return fmt.Sprintf("a run to end: --parallel allows %d at a time", s.limit)
	case at >= 0:
		other := present[at]
		return cmp.Or(other.name, other.ID+", a run of another seatrial process,") + " to end: " + r.clashWith(other)
	case !r.fitsBeside(present):
		return "room: other runs' pods request the node's CPU or memory"
	case s.wasBusy:
		return "the machine's processors to be less busy"
	}
	return "its turn to start"
}

// clashWith says why two runs that clash must take turns.
func (r *reservation) clashWith(other *reservation) string {
	for _, either := range []*reservation{r, other} {
		if either.Footprint.Alone {
			return cmp.Or(either.name, either.ID) + " must run alone"
		}
	}
	for _, object := range r.Footprint.Objects {
		if slices.Contains(other.Footprint.Objects, object) {
			return "both use " + string(object)
		}
	}
	return "a change to a CRD would stall the engine"
}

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
