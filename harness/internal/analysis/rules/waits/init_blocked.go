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
		Find: each(blockedInits, func(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
			for _, explain := range []explanation{explainForbidden, explainMissingHost, explainDeadAddress, explainRefusal} {
				if _, explained := explain(e, w, f); explained {
					return f, false
				}
			}
			if w.symptom.kind == missingFile {
				f = f.Say("Its log says that a file is missing.").
					WithFix("check that a volume or an earlier init container provides the file. The pod's main containers start only after this one has ended.")
			} else if fault := w.serviceFault(e); fault.backends.Service != nil {
				f = fault.sayDialed(e, f)
			}
			return f.Citing(e.ContainerEvents(w.pod.Ref, w.container.Name, timeline.Failed)), true
		}),
	}
}
