package waits

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func initBlocked() rules.Rule {
	return rules.Rule{
		ID: "init-blocked", Severity: result.Error,
		Cause:   "An init container fails or keeps waiting, and no other finding names the reason.",
		Engines: waitingEngines,
		Fix:     "read its log, and check what its command waits for.",
		Find:    each(blockedInits, explainBlocked),
	}
}

func explainBlocked(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	for _, explain := range []explanation{explainForbidden, explainMissingHost, explainDeadAddress, explainRefusal} {
		if _, explained := explain(e, w, f); explained {
			return f, false
		}
	}
	if w.Complaint.Kind == facts.FileMissing {
		f = f.Say("Its log says that a file is missing.")
		f = f.WithFix("check that a volume or an earlier init container provides the file. " +
			"The pod's main containers start only after this one has ended.")
	} else if w.Fault.Service != nil {
		f = sayDialed(e, f, w.Fault)
	}
	return f.Citing(e.ContainerEvents(w.Pod.Ref, w.Container.Name, timeline.Failed)), true
}
