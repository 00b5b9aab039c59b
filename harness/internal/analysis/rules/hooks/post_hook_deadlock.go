package hooks

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func postHookDeadlock() rules.Rule {
	return rules.Rule{
		ID: "post-hook-deadlock", Severity: result.Error,
		Varies:  "a warning until a helm3+nowait run of the same chart shows that the hook makes the pods ready, because a wrong probe looks the same",
		Cause:   "Pods become ready only after a post hook has run, but the engine runs post hooks only after the pods are ready.",
		Engines: "Every engine that waits: Helm with --wait, Flux and Argo CD.",
		Fix:     "make the hook a plain Job that waits for the application. Name it after a hash of its inputs.",
		Find: func(e evidence.Evidence) []rules.Finding {
			hooks, workloads := e.SuspectedDeadlock()
			if len(hooks) == 0 {
				return nil
			}
			f := rules.About(slices.Concat(hooks.Refs(), workloads)...).Blocking().
				Citing(evidence.Having(e.Events.About(workloads...), timeline.Warned, timeline.Logged)).
				Say("%s is a %s hook and never ran, because the engine first waits for %s to be ready.", evidence.At(hooks[0]), rules.HookOf(hooks[0]), rules.List(workloads))
			f = f.WithFix("%s", plainJobFix(e, hooks[0], "the application"))
			if e.Control == evidence.HookCures {
				return []rules.Finding{f.Say("In a run that did not wait, the hook ran and the pods then became ready. So each waits for the other.")}
			}
			return []rules.Finding{f.As(result.Warning).Say("If the pods need that hook, each waits for the other. A run on helm3+nowait would confirm that.")}
		},
	}
}
