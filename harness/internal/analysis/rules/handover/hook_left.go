package handover

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var hookLeftByInterrupt = rules.Rule{
	ID: "hook-left-by-interrupt", Severity: result.Error,
	Cause:   "The engine was killed before it could delete a hook. The hook's delete policy lacks before-hook-creation, so every later try fails to create it.",
	Engines: "Helm 3, and Helm 4 and Flux on a release that they apply from the client. Server-side apply and Argo CD patch the hook that is left.",
	Fix:     "add before-hook-creation to the hook's helm.sh/hook-delete-policy. Until then, delete the hook that is left before you deploy again.",
	Find: func(e facts.Step) []rules.Finding {
		if e.Interruption == nil || e.Claim != result.Failed {
			return nil
		}
		var found []rules.Finding
		for _, hook := range e.Where(reliesOnCleanUp) {
			if e.Refusals().About(facts.RefusedExists, hook.Ref) && e.Live.Has(hook.Ref) {
				found = append(found, leftHook(hook).Quoting(e.Message))
			}
		}
		return found
	},
	Predict: func(p facts.Prediction) []rules.Finding {
		if p.Action != result.Interrupt || !p.Semantics.StoresRelease || p.Semantics.ServerSideApply {
			return nil
		}
		var found []rules.Finding
		for _, hook := range p.HooksIn(p.Order.InterruptedIn(p.Manifest, p.Action)) {
			switch _, sameName := p.Previous.Find(hook.Ref); {
			case !reliesOnCleanUp(hook) || hook.NamedByRevision || hook.Ref.Name() == "":
			case sameName:
				found = append(found, leftHook(hook))
			default:
				found = append(found, leftHook(hook).Unsettled()) // its name may be random
			}
		}
		return found
	},
}

// reliesOnCleanUp holds for a hook that only the run which made it deletes.
func reliesOnCleanUp(o manifest.Object) bool {
	return len(o.HelmHooks) > 0 && slices.Contains(o.DeletePolicies, "hook-succeeded") && !slices.Contains(o.DeletePolicies, "before-hook-creation")
}

func leftHook(hook manifest.Object) rules.Finding {
	return rules.About(hook.Ref).At(hook.Ref, "metadata.annotations.helm.sh/hook-delete-policy").
		Say("%s is a %s hook with the delete policy %s. A killed deployment leaves it in place, and no later one can create it again.",
			facts.At(hook), rules.HookOf(hook), strings.Join(hook.DeletePolicies, ","))
}
