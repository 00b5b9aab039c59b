package pods

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// refusal is the API server's refusal to admit an object of the chart, or a pod of one.
type refusal struct {
	object manifest.Object
	// direct marks an object that the engine itself tried to create.
	direct bool
	// text starts where the API server's reason does. An engine may have added words after it.
	text, evidence string
}

// refusedObject matches the start of the API server's message, as in `pods "app" is forbidden: `.
var refusedObject = regexp.MustCompile(`[\w.]+ "[^"]+" is (?:forbidden|invalid): `)

const admissionEngines = "All. A workload or a Job is accepted and gets no pod, so each engine waits until its time-out. A bare Pod fails at once."

// refusals lists those that still stand.
func refusals(e facts.Step) (found []refusal) {
	if e.OK() {
		return nil
	}
	history := e.History()
	for _, object := range e.Manifest {
		if event, stands := standingFailedCreate(e, object.Ref, history); stands {
			if at := refusedObject.FindStringIndex(event.Message); at != nil {
				found = append(found, refusal{object: object, text: event.Message[at[1]:], evidence: event.String()})
			}
		}
	}
	message := strings.ReplaceAll(e.Message, `\"`, `"`)
	for _, at := range refusedObject.FindAllStringIndex(message, -1) {
		for _, ref := range e.NamedIn(message[at[0]:at[1]]) {
			if object, _ := e.Manifest.Find(ref); e.Refused() && !slices.ContainsFunc(found, func(r refusal) bool { return r.object.Ref == ref }) {
				found = append(found, refusal{object: object, direct: true, text: message[at[1]:], evidence: e.Message})
			}
		}
	}
	return found
}

// standingFailedCreate is a controller's latest failure to create a pod, if it has created none since and still lacks one.
func standingFailedCreate(e facts.Step, ref timeline.Ref, history timeline.Timeline) (timeline.Event, bool) {
	live, exists := e.Live.Find(ref)
	waits := live.Workload != nil && (!live.Workload.IsReady() || live.Workload.IsRollingOut()) || live.Job != nil && live.Job.Ending == ""
	// A Job that ran past its deadline may have been deleted since.
	if failed := facts.Ending(e.Events, ref) == timeline.Failed; !failed && (!exists || !waits) || e.StaysUnready(ref) {
		return timeline.Event{}, false
	}
	for _, event := range slices.Backward(history.About(ref)) {
		switch {
		case event.Reason == "FailedCreate":
			return event, true
		case event.Verb == timeline.Created, ref.Kind() == "Job" && event.Verb == timeline.Started:
			return timeline.Event{}, false
		}
	}
	return timeline.Event{}, false
}

// finding starts one that names who refuses.
func (r refusal) finding(by string) rules.Finding {
	f := rules.About(r.object.Ref).Blocking().Quoting(r.evidence)
	if r.direct {
		return f.Say("%s is refused by %s.", facts.At(r.object), by)
	}
	return f.Say("%s cannot create a pod: %s refuses it.", facts.At(r.object), by)
}

// explainRefusals makes a rule's search out of what it has to say of a refusal whose reason starts with the pattern.
func explainRefusals(reason *regexp.Regexp, explain func(e facts.Step, r refusal, match []string) rules.Finding) func(facts.Step) []rules.Finding {
	return func(e facts.Step) (found []rules.Finding) {
		for _, r := range refusals(e) {
			if match := reason.FindStringSubmatch(r.text); match != nil {
				found = append(found, explain(e, r, match))
			}
		}
		return found
	}
}

const unlessStandIn = "inconclusive if it is about the resources of a stand-in"

// ofStandIn takes the blame off the chart: a stand-in has requests and limits of its own.
func ofStandIn(f rules.Finding) rules.Finding {
	return f.As(result.Inconclusive).Say("These are the resources of a stand-in, not the chart's.").WithFix("run the real programs, without --stand-in.")
}
