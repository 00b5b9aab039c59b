package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Run is a copy of a run's result that may be shown. Every report is drawn from such copies.
func (r *Redactor) Run(run result.Run) result.Run {
	run.Error, run.Skipped, run.Steps = r.failure(run.Error), r.message(run.Skipped), mapped(run.Steps, r.step)
	return run
}

func (r *Redactor) step(raw result.Step) result.Step {
	step := raw
	if step.Message = r.message(raw.Message); raw.Status == result.Judged || raw.Status == result.Errored {
		step.Message = r.failure(raw.Message)
	}
	step.Timeline = r.Timeline(raw.Timeline)
	step.Rendered, step.Present = mapped(raw.Rendered, r.ref), mapped(raw.Present, r.ref)
	step.Findings = mapped(raw.Findings, func(f result.Finding) result.Finding { return r.finding(f, raw) })
	step.Requests = mapped(raw.Requests, func(counted result.Requests) result.Requests {
		counted.Service = r.ref(counted.Service)
		return counted
	})
	step.Volumes = mapped(raw.Volumes, func(v result.Volume) result.Volume {
		v.Workload, v.Pod, v.Claim = r.ref(v.Workload), r.ref(v.Pod), r.ref(v.Claim)
		v.Path, v.SubPath, v.MovedTo = r.Name(v.Path), r.Name(v.SubPath), r.Name(v.MovedTo)
		return v
	})
	if raw.Plan != nil {
		step.Plan = new(*raw.Plan)
		step.Plan.Consequences, step.Plan.Folded = mapped(raw.Plan.Consequences, r.consequence), mapped(raw.Plan.Folded, r.ref)
	}
	step.Predictions = mapped(raw.Predictions, func(p result.Prediction) result.Prediction {
		p.Objects = mapped(p.Objects, r.ref)
		return p
	})
	step.Misses = mapped(raw.Misses, func(miss result.Miss) result.Miss {
		miss.Expected, miss.Timeline = r.Sentence(r.configuration(miss.Expected)), r.Timeline(miss.Timeline)
		told := slices.IndexFunc(raw.Findings, func(f result.Finding) bool { return miss.Actual == f.ID+": "+f.Message })
		switch {
		case told >= 0:
			miss.Actual = step.Findings[told].ID + ": " + step.Findings[told].Message
		case miss.Key == "exec", miss.Key == "assert":
			miss.Actual = r.Foreign(miss.Actual) // it quotes a command's output, or a live object
		default:
			miss.Actual = r.Sentence(miss.Actual)
		}
		return miss
	})
	return step
}

func (r *Redactor) consequence(c result.Consequence) result.Consequence {
	c.Object, c.Note = r.ref(c.Object), r.Sentence(c.Note)
	c.Fields = mapped(c.Fields, func(field result.FieldChange) result.FieldChange {
		safe := result.FieldChange{Path: r.Name(field.Path), Old: r.Foreign(field.Old), New: r.Foreign(field.New), Hidden: field.Hidden}
		if safe.Old == safe.New && field.Old != field.New {
			return result.FieldChange{Path: safe.Path, Hidden: true}
		}
		return safe
	})
	return c
}

func (r *Redactor) finding(f result.Finding, step result.Step) result.Finding {
	// With no engine to give a message, a finding about no object is itself the error that Helm gave.
	if len(f.Objects) == 0 && step.Status != result.Judged {
		f.Message = r.failure(f.Message)
	} else {
		f.Message = r.message(f.Message)
	}
	f.Fix, f.Objects = r.Sentence(f.Fix), mapped(f.Objects, r.ref)
	f.Evidence = mapped(f.Evidence, func(text string) string { return r.evidence(text, step) })
	f.Locations = mapped(f.Locations, func(l result.Location) result.Location {
		l.Text, l.Field, l.Object = r.redact(l.Text, chartAuthor), r.Name(l.Field), r.ref(l.Object)
		return l
	})
	f.Values = mapped(f.Values, func(v result.ValueLocation) result.ValueLocation {
		v.Key = r.Name(v.Key)
		return v
	})
	return f
}

var renderingError = regexp.MustCompile(`template: \S+/templates/|error (?:at \(|on )\S+/templates/|the chart's schema:`)

// message is Sentence for one that may end in an error of rendering.
func (r *Redactor) message(text string) string {
	if at := renderingError.FindStringIndex(text); at != nil {
		return r.Sentence(text[:at[0]]) + r.failure(text[at[0]:])
	}
	return r.Sentence(text)
}

var (
	// eventHeading is how timeline.Event tells its object, its container and its verb.
	eventHeading = regexp.MustCompile(`^[A-Z][\w.]+/\S+(?: \[[\w-]+\])? [a-z]+(?: \(\S+ hook\))?(?:: |$)`)
	ownSentence  = regexp.MustCompile(`^[A-Z].*\.$`)
	// chartsMessage is what a template passed to fail or required.
	chartsMessage = regexp.MustCompile(`^(.*?(?:execution error at \(.*?\)|error calling fail): )?(.*)$`)
)

// evidence is mostly quoted. It is taken for seatrial's own only if it is a whole sentence that nobody else has written.
func (r *Redactor) evidence(text string, step result.Step) string {
	if heading := eventHeading.FindString(text); heading != "" {
		return r.Name(heading) + r.Foreign(text[len(heading):])
	}
	wrote := func(message string) bool { return strings.Contains(strings.Join(strings.Fields(message), " "), text) }
	if ownSentence.MatchString(text) && !strings.Contains(text, ": ") && !wrote(step.Message) &&
		!slices.ContainsFunc(step.Timeline, func(event timeline.Event) bool { return wrote(event.Message) }) {
		return r.Sentence(text)
	}
	return r.failure(text)
}

// failure is Foreign for an error that may quote a message of the chart, which is template source as far as the chart has it word for word.
func (r *Redactor) failure(text string) string {
	safe := r.Foreign(text)
	lines, safeLines := strings.Split(text, "\n"), strings.Split(safe, "\n")
	if safe == text || len(lines) != len(safeLines) || !strings.Contains(text, "/templates/") {
		return safe
	}
	for i, line := range lines {
		parts := chartsMessage.FindStringSubmatch(line)
		if parts == nil || line == safeLines[i] || len(strings.Fields(parts[2])) < 3 {
			continue
		}
		r.mu.Lock()
		isSource := r.isInChart(strings.TrimSpace(parts[2]))
		r.mu.Unlock()
		if isSource {
			safeLines[i] = r.Foreign(parts[1]) + r.redact(parts[2], chartAuthor)
		}
	}
	return strings.Join(safeLines, "\n")
}

// Timeline is a copy of events that may be shown.
func (r *Redactor) Timeline(events timeline.Timeline) timeline.Timeline {
	return mapped(events, func(event timeline.Event) timeline.Event {
		event.Object, event.Owner, event.Container = r.ref(event.Object), r.ref(event.Owner), r.Name(event.Container)
		event.Needs, event.Missing = mapped(event.Needs, r.ref), mapped(event.Missing, r.ref)
		event.Fields, event.Message = mapped(event.Fields, r.Name), r.Foreign(event.Message)
		return event
	})
}

func (r *Redactor) ref(ref timeline.Ref) timeline.Ref { return timeline.Ref(r.Name(string(ref))) }

// mapped keeps a nil list nil and an empty one empty, since JSON tells them apart.
func mapped[S ~[]T, T any](items S, change func(T) T) S {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = change(item)
	}
	return items
}
