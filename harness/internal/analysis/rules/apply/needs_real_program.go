package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var needsRealProgram = rules.Rule{
	ID: "needs-real-program", Severity: result.Inconclusive,
	Cause:   "The chart's programs were replaced by a stand-in, and the step needed a real one to create a Secret, answer a webhook, or act on a custom resource.",
	Engines: "All.",
	Fix:     "run without --stand-in to test this, or accept it in .seatrial.yaml.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.StandIn {
			return
		}
		for _, p := range e.Placeholders {
			report(explainPlaceholder(e, p))
		}
		if e.FailedFor(facts.RefusedWebhookFailed) {
			report(rules.About(e.Named()...).Quoting(e.Message).
				Say("The API server called a webhook of the chart, which a stand-in cannot answer."))
		} else if awaited := unoperated(e); len(awaited) > 0 {
			report(rules.About(awaited...).Blocking().Quoting(e.Message).
				Say("The pods are ready, but the engine is still waiting. No real program is running that could act on %s.", e.At(awaited[0])))
		}
	},
}

func explainPlaceholder(e facts.Step, p state.Placeholder) rules.Finding {
	f := rules.About(p.Object, p.NeededBy).Citing(e.EventsOf(p.Object, timeline.Created, timeline.Changed))
	if p.Maker == "" {
		f = f.Say("%s needs %s. One of the chart's real programs might have written it, but seatrial cannot tell which.", e.At(p.NeededBy), p.Object)
	} else {
		f = f.And(p.Maker)
		f = f.Say("%s needs %s, which the real program behind %s might have written.", e.At(p.NeededBy), p.Object, e.At(p.Maker))
	}
	return f.Say("seatrial supplied a placeholder, so that the run could continue.")
}

// unoperated lists the objects that only a real program could make ready, if the engine is waiting and nothing else explains it.
func unoperated(e facts.Step) (awaited []timeline.Ref) {
	if !e.Deploys() || e.Claim == result.Succeeded || e.Claim == result.Failed || len(e.HealthProblems()) > 0 {
		return nil
	}
	for _, object := range e.Live {
		if _, inChart := e.Rendered(object.Ref); inChart && (object.Custom || object.Ref.Kind() == "APIService") {
			awaited = append(awaited, object.Ref)
		}
	}
	return awaited
}
