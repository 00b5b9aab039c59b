package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	redrawInterval = 250 * time.Millisecond
	// reminderInterval is how long plain lines stay silent about something that is still under way.
	reminderInterval = 30 * time.Second
)

// Progress tells what is happening. On a terminal it keeps a list of what is under way below its lines. It is safe for concurrent use.
type Progress struct {
	out   io.Writer
	began time.Time
	// screen gives the terminal's size. It is nil for anything else.
	screen func() (columns, rows int)
	quiet  atomic.Bool

	mu       sync.Mutex
	underWay []*activity
	// drawn is the number of lines of that list on the screen.
	drawn   int
	ticking bool
}

// activity is a task of set-up, or a run.
type activity struct {
	name, doing string
	began, told time.Time
}

// NewProgress counts time from now. A nil writer discards the lines.
func NewProgress(out io.Writer) *Progress {
	return &Progress{out: cmp.Or(out, io.Discard), began: time.Now(), screen: screenOf(out)}
}

// Reporter is Task.
func (p *Progress) Reporter() progress.Reporter { return p.Task }

// Quiet makes later tasks leave a line only if they fail or take long, so that a report's verdict stays last.
func (p *Progress) Quiet() { p.quiet.Store(true) }

// Task tells of a task of set-up or clean-up.
func (p *Progress) Task(update progress.Update) {
	if !update.Ended {
		if p.Doing(update.Task, ""); p.screen == nil && !p.quiet.Load() {
			p.Say(update.Task + " ...")
		}
		return
	}
	p.Done(update.Task)
	if update.Err != nil {
		p.Say(update.Task + ": failed")
	} else if !p.quiet.Load() {
		p.Say(fmt.Sprintf("%s: done in %.1fs", update.Task, update.Elapsed.Seconds()))
	}
}

// Doing notes what something is waiting for, until Done is called with its name.
func (p *Progress) Doing(name, doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.underWay, func(a *activity) bool { return a.name == name })
	if at < 0 {
		at, p.underWay = len(p.underWay), append(p.underWay, &activity{name: name, began: time.Now(), told: time.Now()})
	}
	if p.underWay[at].doing = doing; !p.ticking {
		p.ticking = true
		go p.tick()
	}
}

// Done takes something off the list.
func (p *Progress) Done(name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.underWay = slices.DeleteFunc(p.underWay, func(a *activity) bool { return a.name == name })
	p.write("")
}

// RunEnded tells of a run's answers. It marks a miss or an error, so that nobody has to sit out a long batch to learn of one.
func (p *Progress) RunEnded(run result.Run, done, total int) {
	var words []string
	for _, step := range run.Steps {
		if step.Status != result.Skipped {
			words = append(words, cell{&run, step}.word())
		}
	}
	answers := cmp.Or(strings.Join(words, ", "), "skipped")
	if cause, _, _ := strings.Cut(run.Error, "\n"); cause != "" {
		answers = "error: " + cause
	}
	p.Say(fmt.Sprintf("%d/%d %s on %s: %s", done, total, run.Scenario, run.Engine, answers))
}

// Say tells anything else.
func (p *Progress) Say(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.write(p.stamped(text))
}

func (p *Progress) stamped(text string) string {
	seconds := int(time.Since(p.began).Seconds())
	line := new(page)
	line.line(0, "%2d:%02d %s", seconds/60, seconds%60, text)
	return line.String()
}

// tick runs for as long as anything is under way.
func (p *Progress) tick() {
	for more := true; more; {
		time.Sleep(redrawInterval)
		p.mu.Lock()
		var reminders string
		for _, a := range p.underWay {
			if p.screen == nil && time.Since(a.told) >= reminderInterval {
				a.told, reminders = time.Now(), reminders+p.stamped("  "+a.String())
			}
		}
		p.write(reminders)
		more = len(p.underWay) > 0
		p.ticking = more
		p.mu.Unlock()
	}
}

func (a *activity) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s (%.0fs): %s", a.name, time.Since(a.began).Seconds(), a.doing), ": ")
}

// write puts lines above the list of what is under way. It needs p.mu.
func (p *Progress) write(lines string) {
	if p.screen != nil {
		const upAndErase = "\x1b[%dF\x1b[J"
		if p.drawn > 0 {
			lines = fmt.Sprintf(upAndErase, p.drawn) + lines
		}
		list := p.list()
		lines, p.drawn = lines+list, strings.Count(list, "\n")
	}
	if lines != "" {
		// Progress that cannot be shown must not end the work.
		_, _ = io.WriteString(p.out, lines)
	}
}

// list fits the screen, since a line that wraps or scrolls away could not be erased.
func (p *Progress) list() string {
	columns, rows := p.screen()
	list := new(page)
	for i, a := range p.underWay {
		if i >= rows/2 {
			list.line(6, "and %d more", len(p.underWay)-i)
			break
		}
		text := []rune(a.String())
		list.line(6, "%s", string(text[:min(len(text), max(columns-7, 0))]))
	}
	return list.String()
}
