package apply_test

import (
	"strings"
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
	chartWithWebhook = `
kind: ValidatingWebhookConfiguration
metadata: {name: check}
webhooks:
  - name: check.example.com
    clientConfig: {service: {name: check}}
    objectSelector: {matchExpressions: [{key: exempt, operator: DoesNotExist}]}
    rules: [{apiGroups: ["*"], resources: [configmaps, backups, jobs]}]
---
{kind: Service, metadata: {name: check}, spec: {selector: {app: check}}}
---
{kind: Deployment, metadata: {name: check}, spec: {template: {metadata: {labels: {app: check}}, spec: {containers: [{name: a}]}}}}
---
{kind: ConfigMap, metadata: {name: spared, labels: {exempt: "yes"}}}
---
`
	configuration = "ValidatingWebhookConfiguration/check"
	settings      = "{kind: ConfigMap, metadata: {name: settings}}"
	callFailed    = `Internal error occurred: failed calling webhook "check.example.com": failed to call webhook: `
	notUp         = callFailed + `no endpoints available for service "check"`
)

func TestAWebhookThatIsNotUpIsTracedToTheObjectAndThePod(t *testing.T) {
	g := NewWithT(t)
	g.Expect(failedInstall(t, chartWithWebhook+settings, notUp+"; "+notUp).Findings()).To(ConsistOf(And(
		hasID("own-webhook-unavailable"), says("must admit ConfigMap/settings (templates/all.yaml),"),
		says("Deployment/check (templates/all.yaml) serves it, and was not ready"), advises("objectSelector"),
	)))
	g.Expect(failedInstall(t, chartWithWebhook+backupCRD+backup, notUp).Findings()).To(ConsistOf(And(says("Backup/nightly"), advises("second release"))))
	hook := "{kind: Job, metadata: {name: setup, annotations: {helm.sh/hook: post-install}}}"
	g.Expect(failedInstall(t, chartWithWebhook+hook, notUp).Findings()).To(ConsistOf(And(says("Job/setup"), advises("--wait"))))
	g.Expect(failedInstall(t, chartWithWebhook+settings+"\n---\n"+backup, notUp).Findings()).To(ConsistOf(says("Backup/nightly and ConfigMap/settings")))
	g.Expect(failedInstall(t, chartWithWebhook, notUp).Findings()).To(ConsistOf(says("an object of this release")))
}

func TestAWebhookThatIsUpIsNotCalledUnready(t *testing.T) {
	g := NewWithT(t)
	refused := func(reason string) []result.Finding {
		return analysistest.Step(t, result.Install, chartWithWebhook+settings).Created("Deployment/check").
			Event(timeline.Event{Object: "Deployment/check", Verb: timeline.Ready}).Claims(result.Failed, callFailed+reason).Findings()
	}
	g.Expect(refused("connection refused")).To(ConsistOf(And(says("counted as ready"), advises("port"))))
	g.Expect(refused("x509: certificate signed by unknown authority")).To(ConsistOf(And(says("TLS"), advises("caBundle"))))
	elsewhere := strings.Replace(chartWithWebhook, "selector: {app: check}", "selector: {app: other}", 1)
	g.Expect(failedInstall(t, elsewhere+settings, notUp).Findings("own-webhook-unavailable")).To(ConsistOf(advises("clientConfig")))
}

func TestAWebhookOfAnotherChartIsNotThisChartsOwn(t *testing.T) {
	g := NewWithT(t)
	for _, message := range []string{`failed calling webhook "other.example.com": EOF`, `admission webhook "other.example.com" denied the request: no`} {
		g.Expect(failedInstall(t, chartWithWebhook+settings, message).Findings()).To(ConsistOf(And(hasID("refused-by-cluster"), says(message))))
	}
	b := failedInstall(t, chartWithWebhook+settings, notUp)
	b.StandIn = true
	g.Expect(b.Findings()).To(ConsistOf(hasID("needs-real-program")))
}

func TestAWebhookThatMustAdmitItsOwnPodExplainsAHang(t *testing.T) {
	g := NewWithT(t)
	b := analysistest.Step(t, result.Install, chartWithWebhook).Deployed().
		With("Deployment/check", func(o *state.Object) { o.Workload.Ready = 0 }).Warned("Deployment/check", "", "FailedCreate", notUp)
	b.Patience, b.Now = 10, 30
	g.Expect(b.Findings()).To(ConsistOf(And(hasID("own-webhook-unavailable"), isAbout("Deployment/check", configuration), says("can never start"))))
	g.Expect(analysis.Stuck(facts.Of(b.Evidence))).To(Equal(result.NoProgress))

	// A later attempt created the pod.
	g.Expect(b.UnreadyPod("Deployment/check").Findings("own-webhook-unavailable")).To(BeEmpty())
}

func TestADenialNamesTheObjectAndWhatDeniedIt(t *testing.T) {
	g := NewWithT(t)
	g.Expect(failedInstall(t, chartWithWebhook+settings, `admission webhook "check.example.com" denied the request: ConfigMap "settings" is invalid`).Findings()).
		To(ConsistOf(And(hasID("own-admission-denies"), isAbout("ConfigMap/settings", configuration), says("check.example.com denies ConfigMap/settings"))))

	const denied = `networkpolicies.networking.k8s.io "web" is forbidden: ValidatingAdmissionPolicy 'teams' with binding 'teams' denied request: no team`
	const networkPolicy = "{kind: NetworkPolicy, metadata: {name: web}}"
	g.Expect(failedInstall(t, networkPolicy+"\n---\n{kind: ValidatingAdmissionPolicy, metadata: {name: teams}}", denied).Findings()).
		To(ConsistOf(And(hasID("own-admission-denies"), isAbout("NetworkPolicy/web", "ValidatingAdmissionPolicy/teams"))))
	g.Expect(failedInstall(t, networkPolicy, denied).Findings("own-admission-denies")).To(BeEmpty())
}
