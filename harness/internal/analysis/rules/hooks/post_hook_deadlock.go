package hooks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func postHookDeadlock() rules.Rule {
	return rules.Rule{
		ID: "post-hook-deadlock", Severity: result.Error, OfPrograms: true,
		Varies:  "a warning until a helm3+nowait run of the same chart shows that the hook makes the pods ready, because a wrong probe looks the same",
		Cause:   "Pods become ready only after a post hook has run, but the engine runs post hooks only after the pods are ready.",
		Engines: "Every engine that waits: Helm with --wait, Flux and Argo CD.",
		Fix:     "make the hook a plain Job that waits for the application. Name it after a hash of its inputs.",
		Find: func(e facts.Step) []rules.Finding {
			hooks, workloads := e.SuspectedDeadlock()
			if len(hooks) == 0 {
				return nil
			}
			f := rules.About(slices.Concat(hooks.Refs(), workloads)...).Blocking().At(hooks[0].Ref, hookField(e.Order, hooks[0])).At(workloads[0], "").
				Citing(facts.Having(e.Events.About(workloads...), timeline.Warned, timeline.Logged)).
				Say("%s is a %s hook and never ran, because the engine first waits for %s to be ready.", facts.At(hooks[0]), rules.HookOf(hooks[0]), rules.List(workloads))
			f = f.WithFix("%s", plainJobFix(e, hooks[0], "the application"))
			if e.Control == facts.HookCures {
				return []rules.Finding{f.Say("In a run that did not wait, the hook ran and the pods then became ready. So each waits for the other.")}
			}
			proof := "A run on helm3+nowait"
			if e.Record != nil {
				proof = "seatrial check on the chart"
			}
			return []rules.Finding{f.As(result.Warning).Say("If the pods need that hook, each waits for the other. %s would confirm that.", proof)}
		},
		Predict: foreseeDeadlocks,
	}
}

// setUpWords name the work that an application commonly cannot start without.
var setUpWords = regexp.MustCompile(`(?i)migrat|schema|seed|bootstrap`)

// foreseeDeadlocks needs a sign that the pods depend on the hook, since most post hooks depend on the pods.
func foreseeDeadlocks(p facts.Prediction) (found []rules.Finding) {
	s := p.Schedule()
	isPostJob := func(t facts.Turn) bool {
		return t.Phase == lifecycle.Post && manifest.RunsToEnd(t.Ref) && !s.Runs(t.Object, lifecycle.Pre)
	}
	// On an upgrade, the work of the hook has been done once already.
	if p.Action != result.Install || !slices.ContainsFunc(s.Turns, isPostJob) {
		return nil
	}
	gated := gatedWorkloads(s)
	for _, hook := range s.Turns {
		if !isPostJob(hook) {
			continue
		}
		gate, signed := gated[strings.ToLower(setUpWords.FindString(hook.Ref.Name()))]
		if !signed {
			gate, signed = reachedUnready(s, hook)
		}
		if signed {
			found = append(found, rules.About(hook.Ref, gate.workload.Ref).At(hook.Ref, hookField(p.Order, hook.Object)).At(gate.workload.Ref, gate.field).
				Say("%s is a %s hook, and the engine runs it only after %s is ready.", facts.At(hook.Object), rules.HookOf(hook.Object), facts.At(gate.workload)).
				Say("%s If the pods need that hook, each waits for the other.", gate.sign).
				WithFix("%s", plainJobFix(p.Step, hook.Object, "the application")).Unsettled())
		}
	}
	return found
}

// dependent is a workload that the engine waits for, and that seems to wait for a hook.
type dependent struct {
	workload    manifest.Object
	field, sign string
}

// gatedWorkloads finds, for each of setUpWords, a workload with an init container that waits for such work.
func gatedWorkloads(s *facts.Schedule) map[string]dependent {
	gated := map[string]dependent{}
	for _, turn := range s.Turns {
		if !s.Order.IsOrdinary(turn.Object) || !s.Holds(turn) || s.Pod(turn.Object) == nil {
			continue
		}
		for _, gate := range gatesOf(s.Pod(turn.Object)) {
			if work := strings.ToLower(setUpWords.FindString(gate.Name)); work != "" && gated[work].sign == "" {
				gated[work] = dependent{turn.Object, turn.ContainerField(gate.Name), fmt.Sprintf("Its init container %s seems to wait for the work of that hook.", gate.Name)}
			}
		}
	}
	return gated
}

// reachedUnready finds a workload that a hook dials only through Services that are made to reach unready pods.
func reachedUnready(s *facts.Schedule, hook facts.Turn) (found dependent, ok bool) {
	const publishes = "spec.publishNotReadyAddresses"
	for _, wait := range addressed(s, hook, containersOf) {
		if wait.service.Fields[publishes] != "true" {
			return found, false
		}
		for _, workload := range s.Backends(wait.service) {
			probed := slices.ContainsFunc(cmp.Or(s.Pod(workload), &corev1.PodSpec{}).Containers, func(c corev1.Container) bool { return c.ReadinessProbe != nil })
			if probed && s.Order.IsOrdinary(workload) && s.Holds(facts.Turn{Object: workload, Phase: lifecycle.Main}) {
				found, ok = dependent{workload: workload, sign: fmt.Sprintf("The hook dials %s, which is set to reach pods that are not ready.", wait.service.Ref)}, true
			}
		}
	}
	return found, ok
}
