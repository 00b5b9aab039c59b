package hooks

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var postHookDeadlock = rules.Rule{
	ID: "post-hook-deadlock", Severity: result.Error, OfPrograms: true,
	Varies:  "a warning until a helm3+nowait run of the same chart shows that the hook makes the pods ready, because a wrong probe looks the same",
	Cause:   "Pods become ready only after a post hook has run, but the engine runs post hooks only after the pods are ready.",
	Engines: "Every engine that waits: Helm with --wait, Flux and Argo CD.",
	Fix:     "make the hook a plain Job that waits for the application. Then " + rules.NameByHash + " " + rules.PlainJobCost,
	Find: func(e facts.Step, report rules.Report) {
		hooks, workloads := e.SuspectedDeadlock()
		if len(hooks) == 0 {
			return
		}
		hook := hooks[0]
		f := rules.About(slices.Concat(hooks.Refs(), workloads)...).At(hook.Ref, hookField(e.Order, hook)).At(workloads[0], "")
		f = f.Blocking().Citing(e.Cited(workloads, timeline.Warned, timeline.Logged))
		f = f.Say("%s and never ran, because the engine first waits for %s to be ready.", isAHook(hook), rules.List(workloads))
		f = f.WithFix("%s", plainJobFix(e, hook, "the application"))
		if e.Control == facts.HookCures {
			report(f.Say("In a run that did not wait, the hook ran and the pods then became ready. So each waits for the other."))
			return
		}
		proof := "A run on helm3+nowait"
		if e.Record != nil {
			proof = "seatrial check on the chart"
		}
		report(f.As(result.Warning).Say("If the pods need that hook, each waits for the other. %s would confirm that.", proof))
	},
	// A prediction needs a sign that the pods depend on the hook, since most post hooks depend on the pods.
	Predict: func(p facts.Prediction, report rules.Report) {
		s := p.Schedule()
		isPostJob := func(t facts.Turn) bool {
			return t.Phase == lifecycle.Post && manifest.RunsToEnd(t.Ref) && !s.Runs(t.Object, lifecycle.Pre)
		}
		// On an upgrade, the work of the hook has been done once already.
		if p.Action != result.Install || !slices.ContainsFunc(s.Turns, isPostJob) {
			return
		}
		gated := gatedWorkloads(s)
		for _, hook := range s.Turns {
			if !isPostJob(hook) {
				continue
			}
			gate, signed := gated[facts.SetUpWork(hook.Ref.Name())]
			if !signed {
				gate, signed = reachedUnready(s, hook)
			}
			if !signed {
				continue
			}
			f := aboutHook(p.Step, hook.Object).At(gate.workload.Ref, gate.field).And(gate.workload.Ref)
			f = f.Say("%s, and the engine runs it only after %s is ready.", isAHook(hook.Object), facts.At(gate.workload))
			f = f.Say("%s If the pods need that hook, each waits for the other.", gate.sign)
			report(f.WithFix("%s", plainJobFix(p.Step, hook.Object, "the application")).Unsettled())
		}
	},
}

// dependent is a workload that the engine waits for, and that seems to wait for a hook.
type dependent struct {
	workload    manifest.Object
	field, sign string
}

// gatedWorkloads finds, for each kind of set-up work, a workload with an init container that waits for it.
func gatedWorkloads(s *facts.Schedule) map[string]dependent {
	gated := map[string]dependent{}
	for _, turn := range s.Turns {
		if !s.Order.IsOrdinary(turn.Object) || !s.Holds(turn) {
			continue
		}
		for _, gate := range s.Programs(turn.Object) {
			if work := facts.SetUpWork(gate.Name); work != "" && gate.IsGate() && gated[work].sign == "" {
				sign := fmt.Sprintf("Its init container %s seems to wait for the work of that hook.", gate.Name)
				gated[work] = dependent{turn.Object, gate.Path, sign}
			}
		}
	}
	return gated
}

// reachedUnready finds a workload that a hook dials only through Services that are made to reach unready pods.
func reachedUnready(s *facts.Schedule, hook facts.Turn) (found dependent, ok bool) {
	var dials []facts.Dial
	for _, program := range s.Programs(hook.Object) {
		if !program.MakesCertificates() {
			dials = append(dials, program.Services()...)
		}
	}
	isProbed := func(c manifest.Container) bool { return !c.Init && c.ReadinessProbe != nil }
	for _, dial := range dials {
		if !dial.Service.PublishesUnready {
			return found, false
		}
		for _, workload := range dial.Service.Workloads() {
			isAwaited := s.Order.IsOrdinary(workload) && s.Holds(facts.Turn{Object: workload, Phase: lifecycle.Main})
			if isAwaited && slices.ContainsFunc(workload.Containers(), isProbed) {
				sign := fmt.Sprintf("The hook dials %s, which is set to reach pods that are not ready.", dial.Service.Ref)
				found, ok = dependent{workload: workload, sign: sign}, true
			}
		}
	}
	return found, ok
}
