package observe

import (
	"slices"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// RedactRun is a copy of a run's result that may be shown. Every report is drawn from such copies.
//
// Vocabulary holds the words that findings are written in. A Secret often holds an ordinary word, such as "root".
// Blanking that word in a finding's own sentences would garble them, and would give the value away.
func (r *Redactor) RedactRun(run result.Run, vocabulary map[string]bool) result.Run {
	run.Error, run.Skipped = r.Redact(run.Error), r.Redact(run.Skipped)
	run.Steps = mapped(run.Steps, func(step result.Step) result.Step {
		if step.Status != result.Judged && (step.Status != result.Linted || slices.ContainsFunc(step.Findings, hasNoObject)) {
			return r.redactStep(step, nil) // such a step's finding is an error of Helm's, quoted whole
		}
		return r.redactStep(step, vocabulary)
	})
	return run
}

func hasNoObject(f result.Finding) bool { return len(f.Objects) == 0 && f.Severity == result.Error }

func (r *Redactor) redactStep(step result.Step, vocabulary map[string]bool) result.Step {
	step.Message, step.Timeline = r.Redact(step.Message), mapped(step.Timeline, r.redactEvent)
	step.Findings = mapped(step.Findings, func(f result.Finding) result.Finding {
		f.Message, f.Fix = r.redact(f.Message, vocabulary), r.redact(f.Fix, vocabulary)
		f.Evidence, f.Objects = mapped(f.Evidence, r.Redact), mapped(f.Objects, r.redactRef)
		f.Locations = mapped(f.Locations, func(l result.Location) result.Location {
			l.Text, l.Field, l.Object = r.Redact(l.Text), r.redact(l.Field, vocabulary), r.redactRef(l.Object)
			return l
		})
		return f
	})
	step.Predictions = mapped(step.Predictions, func(p result.Prediction) result.Prediction {
		p.Objects = mapped(p.Objects, r.redactRef)
		return p
	})
	step.Misses = mapped(step.Misses, func(miss result.Miss) result.Miss {
		spared := vocabulary
		if miss.Key == "assert" {
			spared = nil // it quotes the user's expression and a live object
		}
		miss.Expected, miss.Actual, miss.Timeline = r.redact(miss.Expected, spared), r.redact(miss.Actual, spared), mapped(miss.Timeline, r.redactEvent)
		return miss
	})
	return step
}

func (r *Redactor) redactEvent(event timeline.Event) timeline.Event {
	event.Message = r.Redact(event.Message)
	return event
}

// redactRef changes only a name that no object has or refers to, which a finding may have taken from a log.
func (r *Redactor) redactRef(ref timeline.Ref) timeline.Ref {
	r.mu.Lock()
	isName := r.names[ref.Name()]
	r.mu.Unlock()
	if safe := r.Redact(ref.Name()); !isName && safe != ref.Name() {
		return timeline.NewRef(ref.Kind(), safe)
	}
	return ref
}

// mapped keeps a nil list nil and an empty one empty, since JSON tells them apart.
func mapped[S ~[]T, T any](items S, change func(T) T) S {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = change(item)
	}
	return items
}
