package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/result"
)

func volumeUnbound() rules.Rule {
	return rules.Rule{
		ID: "volume-unbound", Severity: result.Error, Varies: unlessAwaited,
		Cause:   "A PersistentVolumeClaim is not bound. Either its storage class does not exist, or the class waits for a pod that has not been created.",
		Engines: "Every engine waits for an ordinary claim. Only Argo CD also waits for a claim that is a hook.",
		Fix:     "check the claim's storage class, and create the claim together with a pod that uses it.",
		Find: awaiting(state.Volume, func(e evidence.Evidence, object state.Object, f rules.Finding) rules.Finding {
			f = f.Say("%s is not bound.", e.At(object.Ref))
			if object.Hook != "" && !e.IsNeeded(object.Ref) {
				return f.Say("It is a %s hook, and no pod uses it yet. A WaitForFirstConsumer storage class binds a claim only when a pod uses it.", object.Hook).
					WithFix("make it an ordinary resource, so that it is created together with its pod.")
			}
			return f
		}),
	}
}
