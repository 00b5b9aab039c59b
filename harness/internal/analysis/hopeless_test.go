package analysis_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	app    timeline.Ref = "Deployment/app"
	appPod timeline.Ref = "Pod/app-1"
)

// appWith starts the install of a Deployment whose container has those fields.
func appWith(t *testing.T, fields string, containers ...state.Container) *analysistest.Builder {
	return analysistest.Step(t, result.Install, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec: {template: {spec: {containers: [{name: app, `+fields+`}]}}}
`).Deployed().UnreadyPod(app, containers...)
}

// byDefault is the verdict after a quiet half minute with the default patience.
func byDefault(e facts.Evidence) result.StuckBy {
	e.Patience, e.DefaultPatience, e.Now = 15, true, e.Now+30
	return analysis.Stuck(facts.Of(e))
}

func beside(objects ...state.Object) func(*facts.Evidence) {
	return func(e *facts.Evidence) { e.Live = append(e.Live, objects...) }
}

func podOf(owner timeline.Ref, c state.Container) state.Object {
	return state.Object{Ref: "Pod/other", Owner: owner, Pod: &state.Pod{Ready: c.Ready, RunsOnce: owner.Kind() == "Job", Containers: []state.Container{c}}}
}

var readyDatabase = podOf("StatefulSet/db", state.Container{Running: true, Ready: true})

func TestByDefaultNoFailingProbeEndsAStep(t *testing.T) {
	const (
		rightPort = "ports: [{containerPort: 8080}], readinessProbe: {httpGet: {port: 8080}}"
		otherPort = "ports: [{containerPort: 8080}], readinessProbe: {httpGet: {port: 9090}}"
		refused   = "Readiness probe failed: dial tcp: connect: connection refused"
		status    = "Readiness probe failed: HTTP probe failed with statuscode: "
	)
	for sound, c := range map[string]struct{ fields, failure string }{
		"an admin port that only the image names opens late": {otherPort, refused},
		"the declared port opens late":                       {rightPort, refused},
		"the application is deployed after its server":       {rightPort, status + "404"},
		"the users are not loaded yet":                       {rightPort, status + "401"},
		"the server is starting":                             {rightPort, status + "503"},
	} {
		e := appWith(t, c.fields, state.Container{Name: "app", Running: true}).Warned(appPod, "app", "Unhealthy", c.failure).Evidence
		NewWithT(t).Expect(byDefault(e)).To(BeEmpty(), sound)
		e.Patience, e.Now = 15, e.Now+30
		NewWithT(t).Expect(analysis.LikelyCause(facts.Of(e))).To(HavePrefix("probe-"), sound)
		NewWithT(t).Expect(analysis.Stuck(facts.Of(e))).To(Equal(result.NoProgress), "with a patience that was asked for: "+sound)
	}
}

// A program may crash until a lock expires, or until its DNS name is known.
func TestByDefaultNoCrashLoopEndsAStep(t *testing.T) {
	b := appWith(t, "image: app", state.Container{Name: "app", Restarts: 4, Exit: &state.Exit{Attempt: 4, Code: 1}})
	b.Now += 10
	e := b.Event(timeline.Event{Object: appPod, Container: "app", Verb: timeline.Restarted}).Evidence
	NewWithT(t).Expect(byDefault(e)).To(BeEmpty())
	e.Patience, e.Now = 15, e.Now+30
	NewWithT(t).Expect(analysis.Stuck(facts.Of(e))).To(Equal(result.NoProgress))
}

func TestByDefaultAMissingObjectEndsAStepUnlessAProgramMayCreateIt(t *testing.T) {
	binding := state.Object{Ref: "RoleBinding/db"}
	for name, c := range map[string]struct {
		others []state.Object
		want   result.StuckBy
	}{
		"alone":                              {nil, result.NoProgress},
		"beside a program with no rights":    {[]state.Object{readyDatabase}, result.NoProgress},
		"beside rights with no program":      {[]state.Object{binding}, result.NoProgress},
		"beside a program that is starting":  {[]state.Object{podOf("StatefulSet/db", state.Container{Running: true})}, ""},
		"beside a program that crashes":      {[]state.Object{podOf("StatefulSet/db", state.Container{Exit: &state.Exit{Attempt: 5, Code: 1}})}, ""},
		"beside a Job":                       {[]state.Object{podOf("Job/seed", state.Container{Running: true, Ready: true})}, ""},
		"beside a pod that is stopping":      {[]state.Object{{Ref: "Pod/old", Terminating: true, Pod: &state.Pod{}}}, ""},
		"beside a volume that is being made": {[]state.Object{{Ref: "PersistentVolumeClaim/data", Awaits: state.Volume}}, ""},
		"beside a custom resource":           {[]state.Object{{Ref: "Database/orders", Custom: true}}, ""},
		"beside a CronJob":                   {[]state.Object{{Ref: "CronJob/seed"}}, ""},
		"beside a program with rights":       {[]state.Object{readyDatabase, binding}, ""},
	} {
		e := waiting(recorded(t, "secret-misnamed.flux", 1))
		beside(c.others...)(&e)
		NewWithT(t).Expect(byDefault(e)).To(Equal(c.want), name)
	}
}

func TestByDefaultNoWaitOfAProgramEndsAStep(t *testing.T) {
	NewWithT(t).Expect(byDefault(waiting(recorded(t, "service-selects-nothing.flux", 1)))).To(BeEmpty(), "its script may give up, and go on")
	NewWithT(t).Expect(byDefault(waiting(recorded(t, "post-install-deadlock.flux", 1)))).To(BeEmpty(), "it looks like a slow start")
	NewWithT(t).Expect(byDefault(waiting(recorded(t, "quota-refuses-hook.flux", 1)))).To(BeEmpty(), "its controller may not have tried again")
}

func TestAStepSaysThatPatienceEndedItWhateverItsClaim(t *testing.T) {
	g := NewWithT(t)
	g.Expect(analysis.EndedEarly(facts.Of(recorded(t, "never-ready-success.flux", 1)))).To(BeTrue())
	falseSuccess := recorded(t, "never-ready-success.flux+legacy", 1)
	g.Expect(analysis.EndedEarly(facts.Of(falseSuccess))).To(BeTrue())
	falseSuccess.Now += falseSuccess.Timeout
	g.Expect(analysis.EndedEarly(facts.Of(falseSuccess))).To(BeFalse(), "its time-out has passed")
	g.Expect(analysis.EndedEarly(facts.Of(recorded(t, "hook-needs-secret.flux", 1)))).To(BeFalse(), "it was proved")
	g.Expect(analysis.EndedEarly(facts.Of(recorded(t, "hook-secret-copy.flux", 1)))).To(BeFalse(), "it went well")
}
