package kube_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
)

var (
	secrets     = schema.GroupKind{Kind: "Secret"}
	widgets     = schema.GroupKind{Group: "example.test", Kind: "Widget"}
	gadgets     = schema.GroupKind{Group: "example.test", Kind: "Gadget"}
	definitions = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
)

func connect(t *testing.T) (*WithT, *kubetest.Server, *kube.Client) {
	g, server := NewWithT(t), kubetest.Serve(t, "ns", "other")
	client, err := kube.New(server.Config())
	g.Expect(err).NotTo(HaveOccurred())
	return g, server, client
}

func object(apiVersion, kind, name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name}}}
}

func crd(kind schema.GroupKind, scope string, versions ...string) *unstructured.Unstructured {
	var listed []any
	for _, version := range versions {
		listed = append(listed, map[string]any{"name": version})
	}
	plural := strings.ToLower(kind.Kind) + "s"
	definition := object("apiextensions.k8s.io/v1", definitions.Kind, plural+"."+kind.Group)
	definition.Object["spec"] = map[string]any{"group": kind.Group, "scope": scope, "names": map[string]any{"kind": kind.Kind, "plural": plural}, "versions": listed}
	return definition
}

func TestANewCRDCostsOnlyTheDiscoveryOfItsGroup(t *testing.T) {
	g, server, client := connect(t)
	g.Expect(client.ResourceOf(secrets)).To(HaveField("Resource", "secrets"))
	server.TakeRequests()

	g.Expect(client.ResourceOf(widgets)).Error().To(Satisfy(meta.IsNoMatchError))
	g.Expect(client.Apply(t.Context(), "", crd(widgets, "Namespaced", "v1"))).To(Succeed())
	g.Expect(client.ResourceOf(widgets)).To(HaveField("Resource", "widgets"))
	client.ForgetKinds()
	g.Expect(client.ResourceOf(secrets)).To(HaveField("Namespaced", true))
	g.Expect(client.ResourceOf(widgets)).To(HaveField("Namespaced", true))
	g.Expect(server.TakeRequests()).To(HaveEach(MatchRegexp("/apis/(example.test|apiextensions.k8s.io)")))

	g.Expect(client.ResourceOf(widgets)).Error().NotTo(HaveOccurred())
	g.Expect(server.TakeRequests()).To(BeEmpty())
}

func TestACRDMayComeBackWithAnotherScopeAndVersion(t *testing.T) {
	g, _, client := connect(t)
	g.Expect(client.Apply(t.Context(), "", crd(widgets, "Namespaced", "v1"))).To(Succeed())
	g.Expect(client.ResourceOf(widgets)).To(And(HaveField("Version", "v1"), HaveField("Namespaced", true)))

	stored, err := client.In("ignored", definitions)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(kube.Discard(t.Context(), stored, "widgets.example.test")).To(Succeed())
	client.ForgetKinds()
	g.Expect(client.ResourceOf(widgets)).Error().To(Satisfy(meta.IsNoMatchError))

	g.Expect(client.Apply(t.Context(), "", crd(widgets, "Cluster", "v2"))).To(Succeed())
	g.Expect(client.ResourceOf(widgets)).To(And(HaveField("Version", "v2"), HaveField("Namespaced", false)))
}

func TestAKnownGroupMayGainAVersion(t *testing.T) {
	g, _, client := connect(t)
	g.Expect(client.Apply(t.Context(), "", crd(widgets, "Namespaced", "v1"))).To(Succeed())
	g.Expect(client.ResourceOf(widgets)).To(HaveField("Version", "v1"))
	g.Expect(client.Apply(t.Context(), "", crd(gadgets, "Namespaced", "v1alpha1"))).To(Succeed())
	g.Expect(client.ResourceOf(gadgets)).To(HaveField("Version", "v1alpha1"))
}

func TestAKindIsFoundByNameWithTheBuiltInOneFirst(t *testing.T) {
	g, _, client := connect(t)
	g.Expect(client.KindNamed("Widget")).Error().To(Satisfy(meta.IsNoMatchError))
	rival := schema.GroupKind{Group: "example.test", Kind: "Job"}
	g.Expect(client.Apply(t.Context(), "", crd(widgets, "Namespaced", "v1"), crd(rival, "Namespaced", "v1"))).To(Succeed())
	g.Expect(client.KindNamed("Widget")).To(Equal(widgets))
	g.Expect(client.KindNamed("Job")).To(Equal(schema.GroupKind{Group: "batch", Kind: "Job"}))
}

func TestOnlyAGroupThatIsNotServedIsNoMatch(t *testing.T) {
	g, server, client := connect(t)
	g.Expect(client.Apply(t.Context(), "", crd(widgets, "Namespaced", "v1"))).To(Succeed())
	for _, path := range []string{"/apis/example.test", "/apis/example.test/v1"} {
		for refusal, noMatch := range map[*apierrors.StatusError]bool{apierrors.NewServiceUnavailable("down"): true, apierrors.NewUnauthorized("who?"): false} {
			server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
				if r.URL.Path == path {
					kubetest.WriteError(w, refusal)
				}
				return r.URL.Path == path
			})
			_, err := client.ResourceOf(widgets)
			g.Expect(err).To(HaveOccurred())
			g.Expect(meta.IsNoMatchError(err)).To(Equal(noMatch), "%s: %v", path, err)
		}
	}
}

func TestApplyPutsEachObjectAtItsOwnVersionAndNamespace(t *testing.T) {
	g, server, client := connect(t)
	g.Expect(client.Apply(t.Context(), "ns",
		crd(widgets, "Namespaced", "v2", "v1"), object("example.test/v1", "Widget", "old"),
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "here"}},
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "there", Namespace: "other"}},
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "wide"}, Status: corev1.NamespaceStatus{Phase: corev1.NamespaceActive}},
	)).To(Succeed())
	g.Expect(server.TakeRequests()).To(ContainElements(
		"PATCH /apis/example.test/v1/namespaces/ns/widgets/old?fieldManager=seatrial&force=true",
		HavePrefix("PATCH /api/v1/namespaces/ns/secrets/here?"), HavePrefix("PATCH /api/v1/namespaces/other/secrets/there?"),
	))
	g.Expect(server.Get("", "Namespace/wide").Object).NotTo(HaveKey("status"))

	err := client.Apply(t.Context(), "ns", object("example.test/v1", "Gadget", "g"))
	g.Expect(err).To(And(MatchError(HavePrefix("applying Gadget/g: ")), Satisfy(meta.IsNoMatchError)))
}

func TestAPIVersionsHoldGroupsAndKinds(t *testing.T) {
	g, _, client := connect(t)
	g.Expect(client.APIVersions()).To(ContainElements("v1", "v1/Secret", "apps/v1", "apps/v1/Deployment"))
}
