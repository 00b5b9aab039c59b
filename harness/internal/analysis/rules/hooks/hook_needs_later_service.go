package hooks

import (
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func hookNeedsLaterService() rules.Rule {
	return rules.Rule{
		ID: "hook-needs-later-service", Severity: result.Error, OfPrograms: true,
		Varies:  predictedWarning,
		Cause:   "A hook connects to a Service of its own chart, such as the database, which the engine creates only after that hook has ended.",
		Engines: "All. Argo CD also runs pre-upgrade hooks on a first install.",
		Fix:     "make the hook a plain Job that waits for the Service. Name it after a hash of its inputs.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.Deploys() || e.Claim == result.Succeeded {
				return nil
			}
			var found []rules.Finding
			for _, hook := range e.Where(func(o manifest.Object) bool { return isHookJob(e, o) }) {
				wait, waits := findServiceWait(e, hook)
				if !waits || facts.Ending(e.Events, hook.Ref) == timeline.Completed || orderedByWave(e, hook, wait.later) {
					continue
				}
				found = append(found, explainLaterService(e, hook, wait))
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			s := p.Schedule()
			for _, turn := range s.Turns {
				if !p.Deploys() || !isHookJob(p.Step, turn.Object) || !s.Holds(turn) {
					continue
				}
				for _, wait := range foreseeServiceWaits(s, turn, containersOf) {
					if e := s.Around(turn.Object); !orderedByWave(e, turn.Object, wait.later) {
						found = append(found, explainLaterService(e, turn.Object, wait).Unsettled())
						break
					}
				}
			}
			return found
		},
	}
}

const predictedWarning = "a warning when predicted"

func explainLaterService(e facts.Step, hook manifest.Object, wait serviceWait) rules.Finding {
	f := wait.finding(hook).Say("%s is a %s hook. %s", facts.At(hook), rules.HookOf(hook), wait.needs())
	return sayFirstSync(e, f, hook).Say("%s is created only after the hook has succeeded.", wait.missing()).WithFix("%s", laterServiceFix(e, hook, wait))
}

func laterServiceFix(e facts.Step, hook manifest.Object, wait serviceWait) string {
	switch {
	case e.Order.IsOrdinary(wait.later):
		// A post-install hook would deadlock with any pod that needs its work to become ready.
		return plainJobFix(e, hook, string(wait.service.Ref))
	case e.Order.Phase(wait.later, e.Action) == e.Order.Phase(hook, e.Action):
		return fmt.Sprintf("give %s a higher helm.sh/hook-weight than %s and the workload behind it.", hook.Ref, wait.service.Ref)
	}
	return fmt.Sprintf("make %s a %s hook, with a higher weight than %s.", hook.Ref, rules.HookOf(wait.later), wait.later.Ref)
}
