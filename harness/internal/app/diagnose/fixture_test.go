package diagnose_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"helm.sh/helm/v3/pkg/chart"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	helmtime "helm.sh/helm/v3/pkg/time"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	password = "hunter2-swordfish"

	secret = `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: ` + password + `}}`
	// hook needs secret, which as an ordinary resource comes after it.
	hook = `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, annotations: {helm.sh/hook: pre-install}},
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: app, envFrom: [{secretRef: {name: db}}]}]}}}}`
)

// deployment is ready, unless it needs a ConfigMap that is not there.
func deployment(name string, needs ...string) string {
	var sources []string
	for _, needed := range needs {
		sources = append(sources, "{configMapRef: {name: "+needed+"}}")
	}
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %s, annotations: {meta.helm.sh/release-name: %[1]s, meta.helm.sh/release-namespace: prod}},
  spec: {replicas: 1, selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: app, envFrom: [%s]}]}}}}`,
		name, strings.Join(sources, ", "))
}

// failingJob prints the password as it fails.
const failingJob = `{apiVersion: batch/v1, kind: Job, metadata: {name: seed, annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: prod}}, spec: {template: {
  metadata: {annotations: {kubetest/fails: "exit: bad login ` + password + `", kubetest/log: "log: bad login ` + password + `"}},
  spec: {restartPolicy: Never, containers: [{name: seed, image: app, envFrom: [{secretRef: {name: db}}]}]}}}}`

// cluster serves HelmReleases and Applications, and has no controller for them. Its clock is an hour ahead of what was written to it.
type cluster struct {
	*kubetest.Server
	t     *testing.T
	ahead atomic.Int64
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{Server: kubetest.Serve(t, "prod", "flux-system", "argocd"), t: t}
	for _, kind := range [][3]string{{"helm.toolkit.fluxcd.io", "v2", "HelmRelease"}, {"argoproj.io", "v1alpha1", "Application"}} {
		c.Put("", fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[4]s.%[1]s},
  spec: {group: %[1]s, scope: Namespaced, names: {kind: %[3]s, plural: %[4]s}, versions: [{name: %[2]s}]}}`, kind[0], kind[1], kind[2], strings.ToLower(kind[2])+"s"))
	}
	c.after(time.Hour)
	c.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Date", time.Now().Add(time.Duration(c.ahead.Load())).UTC().Format(http.TimeFormat))
		return false
	})
	return c
}

func (c *cluster) after(d time.Duration) { c.ahead.Store(int64(d)) }

func (c *cluster) create(objects ...string) {
	for _, object := range objects {
		c.Put("prod", object)
	}
}

// revision is what Helm stores. Its objects are not created.
func revision(name string, number int, status helmrelease.Status, description string, objects ...string) *helmrelease.Release {
	r := &helmrelease.Release{
		Name: name, Namespace: "prod", Version: number, Chart: &chart.Chart{Metadata: &chart.Metadata{Name: "shop", Version: "1.2.0"}},
		Info: &helmrelease.Info{Status: status, Description: description, LastDeployed: helmtime.Now()},
	}
	for i, object := range objects {
		path := fmt.Sprintf("shop/templates/%d.yaml", i)
		if object == hook {
			r.Hooks = append(r.Hooks, &helmrelease.Hook{Name: "migrate", Kind: "Job", Path: path, Manifest: object})
		} else {
			r.Manifest += fmt.Sprintf("---\n# Source: %s\n%s\n", path, object)
		}
	}
	return r
}

// store writes with Helm's own driver.
func (c *cluster) store(revisions ...*helmrelease.Release) {
	for _, r := range revisions {
		NewWithT(c.t).Expect(storage.Init(driver.NewSecrets(c.Client.Typed.CoreV1().Secrets(r.Namespace))).Create(r)).To(Succeed())
	}
}

// install is a helm install that did not wait.
func (c *cluster) install(name string, objects ...string) {
	c.store(revision(name, 1, helmrelease.StatusDeployed, "Install complete", objects...))
	c.create(objects...)
}

// forbid refuses each resource, written as RBAC does. With across, it refuses every list that is not of one namespace.
func (c *cluster) forbid(resources ...string) {
	c.Refuse(func(r kubetest.Request) error {
		if slices.Contains(resources, strings.TrimSuffix(r.Resource+"/"+r.Subresource, "/")) || r.Namespace == "" && slices.Contains(resources, across) {
			return apierrors.NewForbidden(schema.GroupResource{Resource: r.Resource}, r.Name, fmt.Errorf("no rights"))
		}
		return nil
	})
}

const across = "across the cluster"

func (c *cluster) read(name, namespace string) (*live.Snapshot, error) {
	return live.Read(c.t.Context(), c.Config(), live.Request{Name: name, Namespace: namespace, Context: "test"})
}

func (c *cluster) report(name, namespace string) *result.Report {
	c.t.Helper()
	snapshot, err := c.read(name, namespace)
	NewWithT(c.t).Expect(err).NotTo(HaveOccurred())
	report, err := diagnose.Report(snapshot)
	NewWithT(c.t).Expect(err).NotTo(HaveOccurred())
	return report
}

// step is the diagnosis of the release shop.
func (c *cluster) step() result.Step {
	c.t.Helper()
	runs := c.report("shop", "prod").Runs
	NewWithT(c.t).Expect(runs).To(HaveLen(1))
	step := runs[0].Steps[0]
	step.Timeline = nil // it would drown a failure's message
	return step
}

func answers(claim result.Claim, reality result.Reality, findings ...types.GomegaMatcher) types.GomegaMatcher {
	return And(HaveField("Claim", claim), HaveField("Reality", reality), HaveField("Findings", ConsistOf(findings)))
}

func finding(id string, severity result.Severity, more ...types.GomegaMatcher) types.GomegaMatcher {
	return And(append([]types.GomegaMatcher{HaveField("ID", id), HaveField("Severity", severity)}, more...)...)
}

func saying(text string) types.GomegaMatcher { return HaveField("Message", ContainSubstring(text)) }
func fixing(text string) types.GomegaMatcher { return HaveField("Fix", ContainSubstring(text)) }
