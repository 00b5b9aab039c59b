package fluxmodel

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk/sdktest"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/result"
)

func TestContract(t *testing.T) { sdktest.Contract(t, Definition()) }

func installed(t *testing.T, options ...string) (*WithT, *sdktest.Release) {
	g, r := NewWithT(t), sdktest.Open(t, Definition(), sdktest.Settings, options...)
	g.Expect(r.Claim(result.Install, "red")).To(Equal(result.Succeeded))
	return g, r
}

func TestObjectsAreLabelledAndForcedInTheControllersName(t *testing.T) {
	g, r := installed(t)
	g.Expect(r.Claim(result.Upgrade, "blue")).To(Equal(result.Succeeded))
	g.Expect(r.Server.TakeRequests()).To(ContainElement(MatchRegexp("^PATCH " + sdktest.SettingsPath + `\?fieldManager=helm-controller&.*force=true`)))
	g.Expect(r.Server.Get("ns", "ConfigMap/settings").GetLabels()).To(HaveKeyWithValue("helm.toolkit.fluxcd.io/name", "run-1"))
}

func TestTwoObjectsOfOneNameFailInThePostRenderer(t *testing.T) {
	r := sdktest.Open(t, Definition(), sdktest.Settings+"---\n"+sdktest.Settings)
	NewWithT(t).Expect(r.Take(t.Context(), result.Install, "")).
		To(And(HaveField("Claim", result.Failed), HaveField("Message", ContainSubstring("already registered id"))))
}

func TestChangedTemplatesNeedANewVersion(t *testing.T) {
	g, r := installed(t)
	r.Files["templates/main.yaml"] = strings.Replace(sdktest.Settings, "color: ", "color: dark-", 1)
	g.Expect(r.Claim(result.Upgrade, "red")).To(Equal(result.Succeeded))
	g.Expect(r.Color()).To(Equal("red"))
	r.Files["Chart.yaml"] = strings.Replace(r.Files["Chart.yaml"], "1.0.0", "1.0.1", 1)
	g.Expect(r.Claim(result.Upgrade, "red")).To(Equal(result.Succeeded))
	g.Expect(r.Color()).To(Equal("dark-red"))
}

func TestOnlyDriftDetectionUndoesAnOutsideChange(t *testing.T) {
	for want, options := range map[string][]string{"green": nil, "red": {"drift"}} {
		g, r := installed(t, options...)
		configMaps, err := r.Client.In("ns", schema.GroupKind{Kind: "ConfigMap"})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(kube.Merge(t.Context(), configMaps, "settings", `{"data":{"color":"green"}}`)).To(Succeed())
		g.Expect(r.Claim(result.Redeploy, "red")).To(Equal(result.Succeeded))
		g.Expect(r.Color()).To(Equal(want))

		g.Expect(kube.Discard(t.Context(), configMaps, "settings")).To(Succeed())
		g.Expect(r.Claim(result.Redeploy, "red")).To(Equal(result.Succeeded))
		g.Expect(r.Color() != nil).To(Equal(options != nil))
		g.Expect(r.Status(t.Context())).To(ContainSubstring(`"revision":1`))
	}
}

func TestRemediationRollsAFailedUpgradeBack(t *testing.T) {
	for want, options := range map[string][]string{`"revision":2,"status":"failed"`: nil, `"revision":5,"status":"deployed"`: {"remediate"}} {
		g, r := installed(t, options...)
		r.Files["templates/pod.yaml"] = sdktest.NeverReady
		r.Server.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
			refused := request.Method == http.MethodPatch && request.URL.Path == sdktest.NeverReadyPath
			if refused {
				kubetest.WriteError(w, apierrors.NewBadRequest("no pods here"))
			}
			return refused
		})
		g.Expect(r.Take(t.Context(), result.Upgrade, "blue")).To(And(HaveField("Claim", result.Failed), HaveField("Undone", options != nil)))
		g.Expect(r.Status(t.Context())).To(ContainSubstring(want))
	}
}

func TestAnUpgradeReplacesCRDsUnlessTheyAreSkipped(t *testing.T) {
	const crd = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test, labels: {edition: first}}
spec: {group: example.test, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1}]}`
	for want, options := range map[string][]string{"second": nil, "first": {"skipcrds"}} {
		g, r := NewWithT(t), sdktest.Open(t, Definition(), "apiVersion: example.test/v1\nkind: Widget\nmetadata: {name: one}", options...)
		r.Files["crds/widget.yaml"] = crd
		g.Expect(r.Claim(result.Install, "red")).To(Equal(result.Succeeded))
		r.Files["crds/widget.yaml"] = strings.Replace(crd, "first", "second", 1)
		g.Expect(r.Claim(result.Upgrade, "blue")).To(Equal(result.Succeeded))
		g.Expect(r.Server.Get("", "CustomResourceDefinition/widgets.example.test").GetLabels()).To(HaveKeyWithValue("edition", want))
	}
}
