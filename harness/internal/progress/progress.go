// Package progress lets slow work say what it is doing without printing.
package progress

import (
	"time"

	"github.com/seatrial/seatrial/harness/result"
)

// Update tells that a task began, or that it ended.
type Update struct {
	Task    string
	Ended   bool
	Elapsed time.Duration
	Err     error
}

// Reporter receives updates, possibly from several goroutines. A nil Reporter discards them.
type Reporter func(Update)

// Do runs work as a named task and returns its error.
func (r Reporter) Do(task string, work func() error) error {
	if r == nil {
		return work()
	}
	r(Update{Task: task})
	began := time.Now()
	err := work()
	r(Update{Task: task, Ended: true, Elapsed: time.Since(began), Err: err})
	return err
}

// Sink is told what is happening. It must be safe for concurrent use.
type Sink interface {
	// Reporter takes the tasks of set-up and clean-up.
	Reporter() Reporter
	// Doing notes what a run is waiting for, until Done is called with its name.
	Doing(name, doing string)
	Done(name string)
	RunEnded(run result.Run, done, total int)
	Say(text string)
}
