package analysis_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestAProofNeedsEveryOneOfItsConditions(t *testing.T) {
	fresh := func() facts.Evidence { return waiting(recorded(t, "hook-needs-secret.flux", 1)) }
	NewWithT(t).Expect(analysis.Stuck(facts.Of(fresh()))).To(Equal(result.Proved))

	also := func(object state.Object) func(*facts.Evidence) {
		return func(e *facts.Evidence) { e.Live = append(e.Live, object) }
	}
	for name, spoil := range map[string]func(*facts.Evidence){
		"the cluster has not reported it": func(e *facts.Evidence) {
			e.Events = e.Events.Where(func(event timeline.Event) bool { return event.Message == "" })
		},
		"the chart does not hold it": func(e *facts.Evidence) {
			e.Manifest = slices.DeleteFunc(e.Manifest, func(o manifest.Object) bool { return o.Ref == "Secret/db" })
		},
		"it has arrived":                also(state.Object{Ref: "Secret/db"}),
		"another pod is live":           also(state.Object{Ref: "Pod/maker", Pod: &state.Pod{}}),
		"a Job has yet to make its pod": also(state.Object{Ref: "Job/maker", Job: &state.Job{}}),
		"an operator may act":           also(state.Object{Ref: "ExternalSecret/db", Custom: true}),
		"a CronJob may act":             also(state.Object{Ref: "CronJob/maker"}),
		"the user is patient":           func(e *facts.Evidence) { e.Patient = true },
		"the hook has its own deadline": func(e *facts.Evidence) { change(*e, "Job/migrate", func(o *state.Object) { o.Deadline = 60 }) },
		"another of its containers runs": func(e *facts.Evidence) {
			change(*e, "Pod/*", func(o *state.Object) { o.Pod.Containers = append(o.Pod.Containers, state.Container{Running: true}) })
		},
	} {
		e := fresh()
		spoil(&e)
		NewWithT(t).Expect(analysis.Stuck(facts.Of(e))).To(BeEmpty(), name)
	}
}

func TestPatienceRunsOutOnlyBehindANamedBlocker(t *testing.T) {
	fresh := func() facts.Evidence { return waiting(recorded(t, "never-ready-success.flux", 1)) }
	NewWithT(t).Expect(analysis.Stuck(facts.Of(fresh()))).To(Equal(result.NoProgress))

	for name, spoil := range map[string]func(*facts.Evidence){
		"patience is off":     func(e *facts.Evidence) { e.Patience = 0 },
		"it has not run out":  func(e *facts.Evidence) { e.Patience += 5 },
		"the user is patient": func(e *facts.Evidence) { e.Patient = true },
		"no finding names a blocker": func(e *facts.Evidence) {
			// A kill by the liveness probe would name one too.
			e.Events = facts.Having(e.Events, timeline.Created, timeline.Started)
			change(*e, "Pod/*", func(o *state.Object) { o.Pod.Containers[0].Restarts, o.Pod.Containers[0].Exit = 0, nil })
		},
		"the Deployment has its own deadline": func(e *facts.Evidence) { change(*e, "Deployment/app", func(o *state.Object) { o.Deadline = 60 }) },
		"the kubelet has yet to report the start": func(e *facts.Evidence) {
			change(*e, "Pod/*", func(o *state.Object) { o.Pod.Containers = nil })
		},
	} {
		e := fresh()
		spoil(&e)
		NewWithT(t).Expect(analysis.Stuck(facts.Of(e))).To(BeEmpty(), name)
	}
}

func TestPatienceWaitsForAJobToCountItsFailedPod(t *testing.T) {
	withFailure := func(restarts int32) facts.Evidence {
		e := waiting(recorded(t, "never-ready-success.flux", 1))
		pod := &state.Pod{RunsOnce: true, Containers: []state.Container{{Restarts: restarts, Exit: &state.Exit{Code: 1}}}}
		e.Live = append(e.Live, state.Object{Ref: "Job/migrate", Job: &state.Job{}}, state.Object{Ref: "Pod/migrate-a", Owner: "Job/migrate", Pod: pod})
		return e
	}
	NewWithT(t).Expect(analysis.Stuck(facts.Of(withFailure(0)))).To(BeEmpty())
	NewWithT(t).Expect(analysis.Stuck(facts.Of(withFailure(1)))).To(Equal(result.NoProgress), "a pod that restarts in place is not about to be counted")
}

func TestPatienceWaitsForTheWriteThatMayMendAnEarlierFault(t *testing.T) {
	e := waiting(recorded(t, "init-cascade.flux", 2))
	e.Timeout = 300
	NewWithT(t).Expect(analysis.Stuck(facts.Of(e))).To(Equal(result.NoProgress))
	e.Action, e.Earlier, e.Events = result.Upgrade, e.Events, nil
	e.Drifted = map[timeline.Ref][]string{"Deployment/service": {"spec.template.spec.initContainers[cache].args"}}
	NewWithT(t).Expect(analysis.Stuck(facts.Of(e))).To(BeEmpty())
}

func TestTheLikelyCauseIsNamedWithNoPatienceSet(t *testing.T) {
	g, e := NewWithT(t), waiting(recorded(t, "never-ready-success.flux", 1))
	e.Patience = 0
	g.Expect(analysis.LikelyCause(facts.Of(e))).To(HavePrefix("probe-port-closed for Deployment/app. A container runs"))
	e.Now -= 5
	g.Expect(analysis.LikelyCause(facts.Of(e))).To(BeEmpty(), "it has only just stopped making progress")
}
