package hooks

import (
	"math"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var jobTooEarly = rules.Rule{
	ID: "job-too-early", Severity: result.Error, OfPrograms: true,
	Parent: "job-failed", Symptoms: rules.AbsentPeer,
	Cause:   "A Job ran before the Service that it dials had a ready pod, and gave up. The pod became ready afterwards, so the two are in a race.",
	Engines: "All, for a plain Job. For a post hook, any engine that does not wait, such as Helm without --wait.",
	Fix: "give the Job an init container that waits until the Service answers, and an activeDeadlineSeconds that covers the slowest start. " +
		"A peer that never comes up then fails the Job only at that deadline.",
	Find: func(e facts.Step, report rules.Report) {
		for _, race := range e.Races() {
			if race.IsProved() {
				report(explainRace(e, race))
			}
		}
	},
}

func explainRace(e facts.Step, race facts.Race) rules.Finding {
	job := race.Object
	f := rules.About(job, race.Service.Ref).At(job, race.Program.CommandField())
	if race.Job.Fields["spec.backoffLimit"] != "" {
		f = f.At(job, "spec.backoffLimit")
	}
	f = f.Say("%s ran before %s was ready, and failed.", e.At(job), e.At(race.Peer))
	f = f.Say("It dials %s, which got a ready pod %.0f s after the Job's last try began.",
		race.Service.Ref, math.Ceil(race.Ready.Seconds-race.LastTry.Seconds))
	if e.Order.IsHook(race.Job) && e.Order.Phase(race.Job, e.Action) == lifecycle.Post {
		f = f.Say("The engine did not wait for that pod before it ran the hook.")
	}
	return f.Quoting(race.Line).Citing(timeline.Timeline{race.Event, race.Ready})
}
