package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/result"
)

// Progress writes a plain line for each thing that happens. It is safe for concurrent use.
type Progress struct {
	mu    sync.Mutex
	out   io.Writer
	began time.Time
}

// NewProgress counts time from now. A nil writer discards the lines.
func NewProgress(out io.Writer) *Progress {
	if out == nil {
		out = io.Discard
	}
	return &Progress{out: out, began: time.Now()}
}

// Reporter is Task.
func (p *Progress) Reporter() progress.Reporter { return p.Task }

// Task tells of a task of set-up or clean-up.
func (p *Progress) Task(update progress.Update) {
	switch {
	case !update.Ended:
		p.Say(update.Task + " ...")
	case update.Err != nil:
		p.Say(update.Task + ": failed")
	default:
		p.Say(fmt.Sprintf("%s: done in %.1fs", update.Task, update.Elapsed.Seconds()))
	}
}

// RunEnded tells of a run's answers.
func (p *Progress) RunEnded(run result.Run, done, total int) {
	var words []string
	for _, step := range run.Steps {
		if step.Status != result.Skipped {
			words = append(words, Word(step.Status, step.Claim, step.Reality))
		}
	}
	p.Say(fmt.Sprintf("%d/%d %s on %s: %s", done, total, run.Scenario, run.Engine, cmp.Or(strings.Join(words, ", "), "skipped")))
}

// Say tells anything else.
func (p *Progress) Say(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	seconds := int(time.Since(p.began).Seconds())
	line := new(page)
	line.line(0, "%2d:%02d %s", seconds/60, seconds%60, text)
	// Progress that cannot be shown must not end the work.
	_, _ = io.WriteString(p.out, line.String())
}
