package analysis_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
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
func byDefault(e evidence.Evidence) result.StuckBy {
	e.Patience, e.DefaultPatience, e.Now = 15, true, e.Now+30
	return analysis.Stuck(e)
}

func beside(objects ...state.Object) func(*evidence.Evidence) {
	return func(e *evidence.Evidence) { e.Live = append(e.Live, objects...) }
}

func podOf(owner timeline.Ref, c state.Container) state.Object {
	return state.Object{Ref: "Pod/other", Owner: owner, Pod: &state.Pod{Ready: c.Ready, RunsOnce: owner.Kind() == "Job", Containers: []state.Container{c}}}
}

var readyDatabase = podOf("StatefulSet/db", state.Container{Running: true, Ready: true})

func TestByDefaultAFailingProbeEndsAStepOnlyIfItAsksInVain(t *testing.T) {
	const (
		ports     = "ports: [{containerPort: 8080}], "
		rightPort = ports + "readinessProbe: {httpGet: {port: 8080}}"
		wrongPort = ports + "readinessProbe: {httpGet: {port: 9090}}"
		refused   = "probe failed: dial tcp: connect: connection refused"
		status    = "Readiness probe failed: HTTP probe failed with statuscode: "
	)
	for name, c := range map[string]struct {
		fields, failure string
		change          func(*evidence.Evidence)
		want            result.StuckBy
	}{
		"a port that nothing names":         {fields: wrongPort, failure: "Readiness " + refused, want: result.NoProgress},
		"the same, beside another program":  {fields: wrongPort, failure: "Readiness " + refused, change: beside(readyDatabase), want: result.NoProgress},
		"the same, while the log goes on":   {fields: wrongPort, failure: "Readiness " + refused, change: func(e *evidence.Evidence) { e.LastNewLine = e.Now + 20 }},
		"the same, on the user's cluster":   {fields: wrongPort, failure: "Readiness " + refused, change: func(e *evidence.Evidence) { e.ExternalWriters = true }},
		"a port that the arguments name":    {fields: wrongPort + ", args: [--admin=9090]", failure: "Readiness " + refused},
		"a port that is declared":           {fields: rightPort, failure: "Readiness " + refused},
		"within the liveness probe's delay": {fields: wrongPort + ", livenessProbe: {initialDelaySeconds: 120, httpGet: {port: 9090}}", failure: "Readiness " + refused},
		"within the startup probe's time":   {fields: ports + "startupProbe: {failureThreshold: 30, httpGet: {port: 9090}}", failure: "Startup " + refused},
		"a path that is not served":         {fields: rightPort, failure: status + "404", want: result.NoProgress},
		"the same, which a peer may fill":   {fields: rightPort, failure: status + "404", change: beside(readyDatabase)},
		"a server that is starting":         {fields: rightPort, failure: status + "503"},
		"a server that is busy":             {fields: rightPort, failure: status + "429"},
	} {
		e := appWith(t, c.fields, state.Container{Name: "app", Running: true}).Warned(appPod, "app", "Unhealthy", c.failure).Evidence
		if c.change != nil {
			c.change(&e)
		}
		NewWithT(t).Expect(byDefault(e)).To(Equal(c.want), name)
		e.Patience, e.Now = 15, e.Now+30
		NewWithT(t).Expect(analysis.Stuck(e)).To(Equal(result.NoProgress), "with a patience that was asked for: "+name)
	}
}

func TestByDefaultACrashLoopEndsAStepOnlyIfNothingCouldChange(t *testing.T) {
	fresh := func() evidence.Evidence {
		b := appWith(t, "image: app", state.Container{Name: "app", Restarts: 2, Exit: &state.Exit{Attempt: 2, Code: 1}})
		b.Now += 10
		return b.Event(timeline.Event{Object: appPod, Container: "app", Verb: timeline.Restarted}).Evidence
	}
	container := func(edit func(*state.Container)) func(*evidence.Evidence) {
		return func(e *evidence.Evidence) { change(*e, appPod, func(o *state.Object) { edit(&o.Pod.Containers[0]) }) }
	}
	NewWithT(t).Expect(byDefault(fresh())).To(Equal(result.NoProgress))
	upgrading := fresh()
	beside(podOf(app, state.Container{Running: true, Ready: true}))(&upgrading)
	NewWithT(t).Expect(byDefault(upgrading)).To(Equal(result.NoProgress), "beside a pod of the earlier release")

	for name, spoil := range map[string]func(*evidence.Evidence){
		"it has failed only twice":   container(func(c *state.Container) { c.Exit.Attempt = 1 }),
		"it runs again":              container(func(c *state.Container) { c.Running = true }),
		"a database is starting":     beside(podOf("StatefulSet/db", state.Container{Running: true})),
		"a database counts as ready": beside(readyDatabase),
		"a Job runs":                 beside(podOf("Job/migrate", state.Container{Running: true, Ready: true})),
		"a pod is stopping":          beside(state.Object{Ref: "Pod/old", Terminating: true, Pod: &state.Pod{}}),
		"a volume is being made":     beside(state.Object{Ref: "PersistentVolumeClaim/data", Awaits: state.Volume}),
		"an operator may act":        beside(state.Object{Ref: "Database/orders", Custom: true}),
		"a CronJob may act":          beside(state.Object{Ref: "CronJob/seed"}),
		"a Job ended since it last ran": func(e *evidence.Evidence) {
			e.Events = append(e.Events, timeline.Event{Object: "Job/migrate", Verb: timeline.Completed, Seconds: e.Now + 1})
		},
	} {
		e := fresh()
		spoil(&e)
		NewWithT(t).Expect(byDefault(e)).To(BeEmpty(), name)
	}
}

func TestByDefaultAMissingObjectEndsAStepUnlessAProgramMayCreateIt(t *testing.T) {
	binding := state.Object{Ref: "RoleBinding/db"}
	for name, c := range map[string]struct {
		others []state.Object
		want   result.StuckBy
	}{
		"alone":                           {nil, result.NoProgress},
		"beside a program with no rights": {[]state.Object{readyDatabase}, result.NoProgress},
		"beside rights with no program":   {[]state.Object{binding}, result.NoProgress},
		"beside a program with rights":    {[]state.Object{readyDatabase, binding}, ""},
	} {
		e := waiting(recorded(t, "secret-misnamed.flux", 1))
		beside(c.others...)(&e)
		NewWithT(t).Expect(byDefault(e)).To(Equal(c.want), name)
	}
}

func TestByDefaultOnlyAWaitForWhatIsNotThereEndsAStep(t *testing.T) {
	NewWithT(t).Expect(byDefault(waiting(recorded(t, "service-selects-nothing.flux", 1)))).To(Equal(result.NoProgress))
	NewWithT(t).Expect(byDefault(waiting(recorded(t, "post-install-deadlock.flux", 1)))).To(BeEmpty(), "it looks like a slow start")
	NewWithT(t).Expect(byDefault(waiting(recorded(t, "quota-refuses-hook.flux", 1)))).To(BeEmpty(), "its controller may not have tried again")
}

func TestAStepSaysThatPatienceEndedItWhateverItsClaim(t *testing.T) {
	g := NewWithT(t)
	g.Expect(analysis.EndedEarly(recorded(t, "never-ready-success.flux", 1))).To(BeTrue())
	falseSuccess := recorded(t, "never-ready-success.flux+legacy", 1)
	g.Expect(analysis.EndedEarly(falseSuccess)).To(BeTrue())
	falseSuccess.Now += falseSuccess.Timeout
	g.Expect(analysis.EndedEarly(falseSuccess)).To(BeFalse(), "its time-out has passed")
	g.Expect(analysis.EndedEarly(recorded(t, "hook-needs-secret.flux", 1))).To(BeFalse(), "it was proved")
	g.Expect(analysis.EndedEarly(recorded(t, "hook-secret-copy.flux", 1))).To(BeFalse(), "it went well")
}
