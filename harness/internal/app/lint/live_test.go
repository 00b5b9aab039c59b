package lint

import (
	"os"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

// planLive plans the upgrade of a release of one object to a chart of one ConfigMap.
func planLive(t *testing.T, stored, live string) []result.Consequence {
	g := NewWithT(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	g.Expect(os.CopyFS(".", fstest.MapFS{
		"old/Chart.yaml":         {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0}")},
		"new/Chart.yaml":         {Data: []byte("{apiVersion: v2, name: app, version: 1.1.0}")},
		"new/templates/all.yaml": {Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}")},
	})).To(Succeed())
	asked := request.Request{Plans: true, FailOn: "error", Charts: []string{"new"}, UpgradeFrom: []string{"old"}, Namespace: "shop"}
	prepared, err := request.Prepare(t.Context(), asked, trial.Options{Engines: []string{"helm3"}}, stockCluster{}, report.NewProgress(nil))
	g.Expect(err).NotTo(HaveOccurred())
	parsed := func(text string) manifest.Manifest {
		objects, err := manifest.ParseFile(text, "app/templates/all.yaml")
		g.Expect(err).NotTo(HaveOccurred())
		return objects
	}
	prepared.Trials[0].Script.Steps[0].Live = &script.Live{
		Version: "1.0.0", Revision: 1, Manifest: parsed(stored), Objects: []*unstructured.Unstructured{parsed(live)[0].Body},
	}
	found, err := Report(t.Context(), prepared, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return found.Runs[0].Steps[1].Plan.Consequences
}

func TestALivePlanTakesTheKeepPolicyFromTheLiveObject(t *testing.T) {
	const (
		plain = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}}"
		kept  = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop, annotations: {helm.sh/resource-policy: keep}}}"
	)
	g, isLost := NewWithT(t), ContainElement(HaveField("Outcome", result.OutcomeLost))
	g.Expect(planLive(t, kept, plain)).To(isLost)
	g.Expect(planLive(t, plain, kept)).To(And(Not(isLost), ContainElement(HaveField("Outcome", result.OutcomeLeft))))
}
