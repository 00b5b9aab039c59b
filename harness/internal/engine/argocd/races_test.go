package argocd

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

const widgets = `
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
 spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1}]}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
---
{apiVersion: example.com/v2, kind: Widget, metadata: {name: later}}
`

const (
	syncedStatus   = `{"operationState": {"phase": "Succeeded"}}`
	crdResult      = `{"kind": "CustomResourceDefinition", "name": "widgets.example.com", "status": "Synced", "hookPhase": %q, "message": %q}`
	unmappedResult = `{"kind": "Widget", "name": %q, "status": "SyncFailed", "message": "no matches for kind Widget"}`
	jobResult      = `{"kind": "Job", "name": "seed", "hookType": "PreSync", "hookPhase": %q, "message": "signal: killed"}`
)

func failedStatus(results string) string {
	return `{"operationState": {"phase": "Failed", "message": "one or more tasks failed", "syncResult": {"resources": [` + results + `]}}}`
}

func uncomparedStatus(message string) string {
	return fmt.Sprintf(`{"conditions": [{"type": "ComparisonError", "message": %q}]}`, message)
}

// attempts gives each attempt the next status, and any further one the last.
func attempts(ctx context.Context, g *WithT, statuses ...string) (outcome engine.Outcome, made int, err error) {
	r := &release{}
	r.settings, _ = configured(nil, chart.Settings{})
	r.rendered, err = manifest.Parse(widgets, "")
	g.Expect(err).NotTo(HaveOccurred())
	outcome, err = r.pastRaces(ctx, func(bool) (engine.Outcome, error) {
		r.seen = application{}
		g.Expect(json.Unmarshal([]byte(statuses[min(made, len(statuses)-1)]), &r.seen.Status)).To(Succeed())
		made++
		if len(r.seen.Status.Conditions) > 0 {
			return r.seen.comparison()
		}
		return r.seen.synced()
	})
	return outcome, made, err
}

func TestARaceIsTriedAgainAndIsNeverAClaim(t *testing.T) {
	for _, status := range []string{
		failedStatus(fmt.Sprintf(crdResult, "Failed", notEstablished)),
		failedStatus(fmt.Sprintf(crdResult, "Running", "created") + "," + fmt.Sprintf(unmappedResult, "a")),
		failedStatus(`{"kind": "Service", "status": "SyncFailed", "message": "the object has been modified; please apply your changes to the latest version"}`),
		failedStatus(`{"kind": "Service", "status": "SyncFailed", "message": "etcdserver: request timed out"}`),
		uncomparedStatus("Failed to load live state: error synchronizing cache state: failed to sync cluster"),
		uncomparedStatus("Failed to load target state: rpc error: code = Unavailable desc = connection error"),
		uncomparedStatus("Failed to load target state: `helm template .` failed timeout after 1m30s"),
	} {
		synctest.Test(t, func(t *testing.T) {
			g := NewWithT(t)
			outcome, made, err := attempts(t.Context(), g, status, syncedStatus)
			g.Expect(outcome, err).To(HaveField("Claim", result.Succeeded), status)
			g.Expect(made).To(Equal(2))

			outcome, made, err = attempts(t.Context(), g, status)
			g.Expect(err).To(HaveOccurred(), status)
			g.Expect(outcome.Claim).To(BeEmpty())
			g.Expect(made).To(Equal(1 + raceRetries))

			ended, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, _, err = attempts(ended, g, status)
			g.Expect(err).To(BeAssignableToTypeOf(racedError{}))
		})
	}
}

func TestTheChartsOwnFailureIsNotTriedAgain(t *testing.T) {
	for _, status := range []string{
		failedStatus(fmt.Sprintf(crdResult, "Failed", "CRD names have not been accepted")),
		failedStatus(fmt.Sprintf(unmappedResult, "a")),
		failedStatus(fmt.Sprintf(crdResult, "Running", "created") + "," + fmt.Sprintf(unmappedResult, "later")),
		failedStatus(fmt.Sprintf(crdResult, "Failed", notEstablished) + "," + fmt.Sprintf(jobResult, "Failed")),
		uncomparedStatus("`helm template .` failed: execution error at (a/templates/a.yaml:1:3): signal: killed"),
	} {
		g := NewWithT(t)
		outcome, made, err := attempts(t.Context(), g, status, syncedStatus)
		g.Expect(outcome, err).To(HaveField("Claim", result.Failed), status)
		g.Expect(made).To(Equal(1))
	}
}

func TestAHookThatFailsWhenARaceRunsItAgainIsNoClaim(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, raced := NewWithT(t), fmt.Sprintf(crdResult, "Failed", notEstablished)
		_, _, err := attempts(t.Context(), g, failedStatus(fmt.Sprintf(jobResult, "Succeeded")+","+raced), failedStatus(fmt.Sprintf(jobResult, "Failed")))
		g.Expect(err).To(MatchError(ContainSubstring("ran its hooks again")))

		outcome, _, err := attempts(t.Context(), g, failedStatus(raced), failedStatus(fmt.Sprintf(jobResult, "Failed")))
		g.Expect(outcome, err).To(HaveField("Claim", result.Failed))
	})
}

const applicationCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: applications.argoproj.io},
 spec: {group: argoproj.io, scope: Namespaced, names: {kind: Application, plural: applications}, versions: [{name: v1alpha1, served: true, storage: true}]}}`

// releaseOn is a release of 3.5 whose Application has that status, and no controller.
func releaseOn(cluster *kubetest.Cluster, status string) *release {
	cluster.Put("", applicationCRD)
	cluster.Put("apps", "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, status: "+status+"}")
	own := &argo{cluster: engine.ClusterInfo{Client: cluster.Info().Client}, version: "v3.5.1", home: "apps"}
	return &release{argo: own, target: engine.Target{ID: "a", Namespace: "apps"}}
}

func TestAControllerTooBusyToApplyIsNotAStuckChart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := releaseOn(kubetest.New(t, "apps"), "{operationState: {phase: Running}}")
		NewWithT(t).Expect(r.awaitFirstPass(t.Context(), time.Minute)).To(And(MatchError(ContainSubstring("too busy")), Not(MatchError(errTimeout))))
	})
}

const (
	hookPod     = "spec: {restartPolicy: Never, containers: [{name: a, envFrom: [%s]}]}"
	podHook     = "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {helm.sh/hook: %s}}, " + hookPod + "}"
	jobHook     = "{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {helm.sh/hook: %s}}, spec: {template: {" + hookPod + "}}}"
	needsSecret = "{secretRef: {name: late}}"
)

// withHook is a release whose Application goes as soon as it is deleted, though the hook stands.
func withHook(t *testing.T, hook string) (*release, *kubetest.Cluster) {
	cluster := kubetest.New(t, "apps")
	r := releaseOn(cluster, "{}")
	r.settings, _ = configured(engine.Options{auto}, chart.Settings{})
	r.rendered, _ = manifest.Parse(hook, "")
	cluster.Put("apps", hook)
	return r, cluster
}

func TestAPreDeleteHookThatWasNotAwaitedIsNoClaim(t *testing.T) {
	for _, object := range []string{podHook, jobHook} {
		g := NewWithT(t)
		r, _ := withHook(t, fmt.Sprintf(object, "pre-delete", needsSecret))
		g.Expect(r.uninstall(t.Context(), time.Minute)).Error().To(MatchError(errOutran))
		for _, harmless := range []string{fmt.Sprintf(object, "pre-delete", ""), fmt.Sprintf(object, "post-delete", ""), fmt.Sprintf(object, "post-install", needsSecret)} {
			r, _ = withHook(t, harmless)
			g.Expect(r.uninstall(t.Context(), time.Minute)).To(HaveField("Claim", result.Succeeded))
		}
	}
}

func TestAPostDeleteHookThatWasNotAwaitedIsGivenBackToTheController(t *testing.T) {
	for _, hook := range []string{
		fmt.Sprintf(jobHook, "post-delete", needsSecret),
		fmt.Sprintf(jobHook, "post-delete, helm.sh/hook-delete-policy: hook-succeeded", ""),
		fmt.Sprintf(podHook, "post-delete, "+kubetest.Fails+": broken", ""),
	} {
		synctest.Test(t, func(t *testing.T) {
			g := NewWithT(t)
			r, cluster := withHook(t, hook)
			g.Expect(r.uninstall(t.Context(), time.Minute)).Error().To(MatchError(errTimeout))
			again := cluster.Get("apps", "Application/a")
			g.Expect(again.GetDeletionTimestamp()).NotTo(BeNil())
			g.Expect(again.GetFinalizers()).To(HaveEach(HavePrefix(postDeleteFinalizer)))
			g.Expect(again.Object["spec"]).NotTo(HaveKey("syncPolicy"))
		})
	}
}
