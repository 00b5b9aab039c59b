package pods_test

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
	refused     = " probe failed: dial tcp 10.244.0.5:8080: connect: connection refused"
	unavailable = " probe failed: HTTP probe failed with statuscode: 503"

	readinessProbe = "readinessProbe: {httpGet: {port: 8080}},"
	livenessProbe  = "livenessProbe: {tcpSocket: {port: 8080}},"
	startupProbe   = "startupProbe: {httpGet: {port: 8080}, initialDelaySeconds: 5, periodSeconds: 2, failureThreshold: 11},"
)

func failing(t *testing.T, container string, failures ...string) *analysistest.Builder {
	b := installed(t, deployment("", "", container)).UnreadyPod(app, running())
	for _, failure := range failures {
		b.Warned(appPod, "app", "Unhealthy", failure)
	}
	return b
}

func killed(b *analysistest.Builder) []result.Finding {
	return stuck(exits(b, appPod, "app", 30, state.Exit{Code: 137, Reason: "Error"}))
}

func TestProbeFailing(t *testing.T) {
	g := NewWithT(t)
	g.Expect(stuck(failing(t, readinessProbe, "Readiness"+unavailable))).To(only("probe-failing", "Deployment/app", "app, that fails a probe"))

	slow := failing(t, readinessProbe, "Readiness"+unavailable).
		With(appPod, func(o *state.Object) { o.Pod.Ready = true }).With(app, func(o *state.Object) { o.Workload.Ready = 1 })
	g.Expect(slow.Claims(result.Succeeded, "").Findings()).To(BeEmpty())
}

func TestAProbeThatMayAwaitAPostHookIsNotBlamed(t *testing.T) {
	g := NewWithT(t)
	b := installed(t, deployment("", "", readinessProbe)+hookJob("post-install", "")).UnreadyPod(app, running()).
		Warned(appPod, "app", "Unhealthy", "Readiness"+refused).Claims(result.Stuck, "")
	g.Expect(b.Findings("probe-failing", "probe-port-closed")).To(And(only("probe-failing"), severity(result.Warning)))
	b.Control = facts.HookCures
	g.Expect(b.Findings("probe-failing", "probe-port-closed")).To(BeEmpty())
	b.Control = facts.HookIsUnrelated
	g.Expect(b.Findings("probe-failing", "probe-port-closed")).To(only("probe-port-closed"))
}

func TestProbePortClosed(t *testing.T) {
	g := NewWithT(t)
	const others = "ports: [{containerPort: 80}, {containerPort: 443}],"
	g.Expect(stuck(failing(t, readinessProbe, "Readiness"+refused))).To(only("probe-port-closed", "readiness probe asks port 8080"))
	g.Expect(stuck(failing(t, others+readinessProbe, "Readiness"+refused))).To(only("probe-port-closed", "declares only ports 80 and 443"))
	g.Expect(stuck(failing(t, "ports: [{name: web, containerPort: 80}], readinessProbe: {httpGet: {port: web}},", "Readiness"+refused))).
		To(only("probe-port-closed", "asks port 80."))
	g.Expect(stuck(failing(t, "readinessProbe: {grpc: {port: 9000}},", `Readiness probe failed: timeout: failed to connect service "10.244.0.5:9000"`))).
		To(only("probe-port-closed", "asks port 9000"))
	g.Expect(killed(failing(t, others+livenessProbe, "Liveness"+refused))).To(only("probe-port-closed", "liveness probe"))

	g.Expect(stuck(failing(t, readinessProbe, "Readiness"+refused, "Readiness"+unavailable))).To(only("probe-failing"), "the port has opened")
	g.Expect(stuck(failing(t, startupProbe+readinessProbe, "Startup"+refused, "Readiness"+unavailable))).To(only("probe-failing"), "the startup probe has passed")
	g.Expect(stuck(failing(t, "readinessProbe: {exec: {command: [check]}},", "Readiness"+refused))).To(only("probe-failing"), "the command may ask anything")
}

func TestThePortsThatTheNodeShowsDecide(t *testing.T) {
	g := NewWithT(t)
	listening := func(probe, kind string, ports state.Listening) *analysistest.Builder {
		return failing(t, probe, kind+refused).With(appPod, func(o *state.Object) { o.Pod.Listening = &ports })
	}
	elsewhere := state.Listening{Ports: []int32{80}}
	g.Expect(stuck(listening(readinessProbe, "Readiness", elsewhere))).To(only("probe-port-closed", "asks 8080, and the pod listens on port 80."))
	g.Expect(stuck(listening(readinessProbe, "Readiness", state.Listening{Loopback: []int32{8080}}))).To(only("probe-port-closed", "localhost only"))
	g.Expect(stuck(listening(readinessProbe, "Readiness", state.Listening{}))).To(only("probe-port-closed", "listens on no port"))
	g.Expect(stuck(listening(readinessProbe, "Readiness", state.Listening{Ports: []int32{8080}}))).To(only("probe-failing"), "it has opened since")
	g.Expect(killed(listening(livenessProbe, "Liveness", elsewhere))).To(only("probe-port-closed", "port 80."))
	g.Expect(killed(listening(livenessProbe, "Liveness", state.Listening{}))).To(only("probe-kills-start"))
	saying := func(log string) *analysistest.Builder {
		return listening(readinessProbe, "Readiness", state.Listening{}).Logged(appPod, "app", log)
	}
	g.Expect(stuck(saying("Server listening on 0.0.0.0:1411"))).To(only("probe-port-closed", "says that it listens on port 1411"))
	g.Expect(stuck(saying("error: cannot listen on :1411"))).To(only("probe-port-closed", "listens on no port"))
}

func TestAnUndeclaredHealthPortIsOnlyANote(t *testing.T) {
	rendered := deployment("", "", "ports: [{containerPort: 80}],"+livenessProbe)
	NewWithT(t).Expect(analysistest.Plan(t, "helm4", result.Install, rendered).Predictions("probe-port-closed")).
		To(ConsistOf(HaveField("Severity", result.Info)))
}

func TestAPortThatWasRefusedOnceIsNotBlamedForAnotherContainer(t *testing.T) {
	b := installed(t, deployment("", "", readinessProbe)).UnreadyPod(app, running(), state.Container{Name: "proxy", Running: true}).
		Warned(appPod, "proxy", "Unhealthy", "Readiness"+unavailable).Warned(appPod, "app", "Unhealthy", "Readiness"+refused)
	NewWithT(t).Expect(b.Findings()).To(only("probe-port-closed"))
	b.With(appPod, func(o *state.Object) { o.Pod.Containers[0].Ready = true })
	NewWithT(t).Expect(b.Findings()).To(only("probe-failing", "proxy"))
}

func TestProbeKillsStart(t *testing.T) {
	g := NewWithT(t)
	g.Expect(killed(failing(t, livenessProbe, "Liveness"+refused))).
		To(And(only("probe-kills-start", "liveness probe gives up after 20 to 30 s", "Nothing listens on port 8080"), fix("add a startupProbe")))
	g.Expect(killed(failing(t, startupProbe, "Startup"+unavailable))).To(And(only("probe-kills-start", "25 to 27 s"), fix("raise")))

	g.Expect(killed(failing(t, livenessProbe, "Liveness probe failed: HTTP probe failed with statuscode: 404"))).To(only("probe-failing", "liveness probe"))
	g.Expect(killed(failing(t, livenessProbe, "Liveness probe failed: HTTP probe failed with statuscode: 401"))).To(And(only("probe-failing", "login"), fix("httpHeaders")))
	g.Expect(killed(failing(t, startupProbe+livenessProbe, "Liveness"+unavailable))).To(only("probe-failing"), "it had started")
	wasReady := failing(t, readinessProbe+livenessProbe, "Liveness"+unavailable).Event(timeline.Event{Object: appPod, Verb: timeline.Ready})
	g.Expect(killed(wasReady)).To(only("probe-failing"))
	hung := failing(t, livenessProbe)
	hung.Now += 60
	g.Expect(killed(hung.Warned(appPod, "app", "Unhealthy", "Liveness"+unavailable))).To(only("probe-failing"))
}

func TestAPodThatIsReadyBetweenKillsIsStillExplained(t *testing.T) {
	restarted := func(b *analysistest.Builder) []result.Finding {
		return b.With(appPod, func(o *state.Object) { o.Pod.Ready = true }).Event(timeline.Event{Object: appPod, Container: "app", Verb: timeline.Restarted}).Findings()
	}
	g := NewWithT(t)
	g.Expect(restarted(exits(failing(t, livenessProbe, "Liveness"+refused), appPod, "app", 30, state.Exit{}))).To(only("probe-kills-start"))
	g.Expect(restarted(failing(t, readinessProbe, "Readiness"+refused))).To(BeEmpty())
}

func TestPatienceWaitsAWhileForALivenessProbeToKill(t *testing.T) {
	after := func(seconds float64, failure string) result.StuckBy {
		b := failing(t, readinessProbe+livenessProbe, failure+unavailable)
		b.Patience, b.Now = 5, b.Now+seconds
		return analysis.Stuck(facts.Of(b.Evidence))
	}
	g := NewWithT(t)
	g.Expect(after(10, "Liveness")).To(BeEmpty())
	g.Expect(after(40, "Liveness")).To(Equal(result.NoProgress))
	g.Expect(after(10, "Readiness")).To(Equal(result.NoProgress))
}

func TestAnExitIsACrashUnlessAProbeHadTimeToCauseIt(t *testing.T) {
	after := func(seconds float64, exit state.Exit) []result.Finding {
		return stuck(exits(failing(t, startupProbe, "Startup"+refused), appPod, "app", seconds, exit))
	}
	g := NewWithT(t)
	g.Expect(after(5, state.Exit{Code: 1, Reason: "Error"})).To(only("container-crashing"))
	g.Expect(after(5, state.Exit{})).To(only("container-crashing"))
	g.Expect(after(25, state.Exit{Code: 1, Reason: "Error"})).To(only("probe-kills-start"))
	g.Expect(after(25, state.Exit{Code: 137, Reason: "OOMKilled"})).To(only("out-of-memory"))
}
