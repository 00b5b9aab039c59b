package hooks

import (
	"cmp"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var hookNeedsLaterService = rules.Rule{
	ID: "hook-needs-later-service", Severity: result.Error, OfPrograms: true,
	Symptoms: rules.AbsentPeer,
	Varies:   predictedWarning,
	Cause:    "A hook connects to a Service of its own chart, such as the database, which the engine creates only after that hook has ended.",
	Engines:  "All. Argo CD also runs pre-upgrade hooks on a first install.",
	Fix:      "make the hook a plain Job that waits for the Service. Then " + rules.NameByHash + " " + rules.PlainJobCost,
	Find: func(e facts.Step, report rules.Report) {
		if !e.Deploys() || e.Claim == result.Succeeded {
			return
		}
		for _, hook := range e.Where(e.IsHookJob) {
			wait, waits := e.ServiceWaitOf(hook)
			if !waits || facts.Ending(e.Events, hook.Ref) == timeline.Completed || orderedByWave(e, hook, wait.Later) {
				continue
			}
			report(explainLaterService(e, hook, wait))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		s := p.Schedule()
		for _, turn := range s.Turns {
			if !p.Deploys() || !p.IsHookJob(turn.Object) || !s.Holds(turn) {
				continue
			}
			for _, wait := range s.ServiceWaits(turn) {
				if !orderedByWave(p.Step, turn.Object, wait.Later) {
					report(explainLaterService(p.Step, turn.Object, wait).Unsettled())
					break
				}
			}
		}
	},
}

const predictedWarning = "a warning when predicted"

func explainLaterService(e facts.Step, hook manifest.Object, wait facts.ServiceWait) rules.Finding {
	missing := facts.At(wait.Later)
	if wait.Later.Ref != wait.Service.Ref {
		missing += ", which runs the pods behind that Service,"
	}
	f := aboutServiceWait(wait).Say("%s. %s", isAHook(hook), needOfService(wait))
	f = sayFirstSync(e, f, hook).Say("%s is created only after the hook has succeeded.", missing)
	return f.WithFix("%s", laterServiceFix(e, hook, wait))
}

// aboutServiceWait starts with the waiter and the address. It lets patience end the step only if the wait is certain.
func aboutServiceWait(wait facts.ServiceWait) rules.Finding {
	waiter := wait.Program.Owner.Ref
	f := rules.About(waiter, wait.Service.Ref).Quoting(wait.Line)
	f = f.At(waiter, cmp.Or(wait.Field, wait.Program.Path)).At(wait.Later.Ref, "")
	if wait.Source != "" {
		f = f.Quoting(fmt.Sprintf("container %s has the address of %s in %s", wait.Program.Name, wait.Service.Ref, wait.Source))
	}
	if wait.Later.Ref != wait.Service.Ref {
		f.Objects = append(f.Objects, wait.Later.Ref)
	}
	f.Blocks = wait.Certain
	return f
}

// needOfService is the sentence about the container, as sure as the evidence is.
func needOfService(wait facts.ServiceWait) string {
	if wait.Certain {
		return fmt.Sprintf("Its container %s needs %s.", wait.Program.Name, wait.Service.Ref)
	}
	return fmt.Sprintf("Its container %s is given the address of %s, and probably needs it.", wait.Program.Name, wait.Service.Ref)
}

func laterServiceFix(e facts.Step, hook manifest.Object, wait facts.ServiceWait) string {
	switch {
	case e.Order.IsOrdinary(wait.Later):
		// A post-install hook would deadlock with any pod that needs its work to become ready.
		return plainJobFix(e, hook, string(wait.Service.Ref))
	case e.Order.Phase(wait.Later, e.Action) == e.Order.Phase(hook, e.Action):
		return fmt.Sprintf("give %s a higher helm.sh/hook-weight than %s and the workload behind it.", hook.Ref, wait.Service.Ref)
	}
	return fmt.Sprintf("make %s a %s hook, with a higher weight than %s.", hook.Ref, rules.HookOf(wait.Later), wait.Later.Ref)
}
