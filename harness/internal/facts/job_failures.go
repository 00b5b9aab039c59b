package facts

import (
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// JobFailure is the end in failure of a Job, or of a Pod that runs once.
type JobFailure struct {
	timeline.Event
	// Job is empty if it is not the chart's.
	Job manifest.Object
	// Attempts holds what its containers did and said in this step.
	Attempts timeline.Timeline
	// Exits are the failures of its containers that no deadline brought about, the latest last.
	Exits Symptoms
	// Deadline is the path of the activeDeadlineSeconds that ended it. It is empty if none did.
	Deadline string
}

// JobFailures lists those of this step.
func (e Step) JobFailures() []JobFailure {
	return once(e, "job failures", func() (found []JobFailure) {
		for _, event := range Having(e.Events, timeline.Failed) {
			if event.Owner == "" && event.Container == "" && manifest.RunsToEnd(event.Object) {
				found = append(found, e.failureOf(event))
			}
		}
		return found
	})
}

func (e Step) failureOf(end timeline.Event) JobFailure {
	f := JobFailure{Event: end}
	f.Job, _ = e.Rendered(end.Object)
	f.Attempts = e.Events.About(end.Object).Where(func(event timeline.Event) bool { return event.Container != "" })
	symptoms := e.SymptomsOf(end.Object).Where(func(s Symptom) bool { return !s.Earlier })
	expired := map[timeline.Ref]bool{}
	for _, symptom := range symptoms.Where(func(s Symptom) bool { return s.PastDeadline }) {
		if symptom.Object.Kind() == "Job" {
			f.Deadline = "spec.activeDeadlineSeconds"
		} else if expired[symptom.Object] = true; f.Deadline == "" {
			f.Deadline = f.Job.PodField("activeDeadlineSeconds")
		}
	}
	f.Exits = symptoms.Where(func(s Symptom) bool { return s.Verb == timeline.Failed && s.Container != "" && !expired[s.Object] })
	return f
}

// Started reports whether any of its containers ran.
func (f JobFailure) Started() bool {
	return len(Having(f.Attempts, timeline.Started, timeline.Failed, timeline.Logged)) > 0
}

// LastComplaint is what its latest log ends with.
func (f JobFailure) LastComplaint() Complaint {
	logs := Having(f.Attempts, timeline.Logged)
	if len(logs) == 0 {
		return Complaint{}
	}
	return readLog(logs[len(logs)-1].Message).complaint(runningLines)
}

// IsOfWaiting reports whether the program says that it waits, or cannot reach a peer.
func (c Complaint) IsOfWaiting() bool { return c.Kind.ofNetwork() || c.Kind == StillWaiting }
