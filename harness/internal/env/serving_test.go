package env

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/argocd"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

func TestOfflineOnlyThePlainArgoCDFallsBack(t *testing.T) {
	for _, c := range []struct {
		name, served string
		options      Options
		noted        bool
	}{
		{name: "argocd+ssa", served: "3.2.11", noted: true},
		{name: "argocd@3.5", served: "3.5.1"},
		{name: "argocd@3.2", served: "3.2.11"},
		{name: "argocd", options: Options{ArgoCDVersion: "v3.5.1"}, served: "3.5.1"},
		{name: "argocd", options: Options{ArgoCDVersion: "3.3.0"}, served: "3.3.0"},
		{name: "argocd", options: Options{ArgoCDBinary: "env.go"}, served: "3.5.1"},
		{name: "flux", options: Options{FluxVersion: "1.4.5"}, served: "1.4.5"},
		{name: "helm4"},
	} {
		g := NewWithT(t)
		c.options.Offline = true
		id, note := open(t, c.options).Serving(t.Context(), engine.ParseID(c.name))
		g.Expect(id.String()).To(Equal(c.name))
		g.Expect(id.Served).To(Equal(c.served), c.name)
		g.Expect(note != "").To(Equal(c.noted), c.name)
	}
}

func TestThePlainArgoCDIsPredictedAsItsDefaultRelease(t *testing.T) {
	g, plain := NewWithT(t), registry.Semantics(engine.ParseID("argocd"))
	g.Expect(plain).To(Equal(registry.Semantics(engine.ParseID("argocd@" + images.DefaultArgoCD))))
	g.Expect(plain).To(And(HaveField("Helm4", true), HaveField("Order.SkipsPreDelete", false)))
}

func TestEachReleaseOfArgoCDHasAPlaceOfItsOwn(t *testing.T) {
	g, given := NewWithT(t), open(t, Options{Offline: true}).buildsOf(argocd.Definition())
	g.Expect(given.sources("")).To(Equal(engine.Sources{Version: "v3.5.1", Instance: "v3-5-1"}))
	g.Expect(given.sources("3.2")).To(Equal(engine.Sources{Version: "v3.2.11"}))
}

func TestTheUsersClusterSaysWhichArgoCDServes(t *testing.T) {
	g, e, c, _ := connected(t)
	g.Expect(c.Client.Apply(t.Context(), "a-run", &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "a", Labels: map[string]string{kube.NameLabel: "argocd-application-controller"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Image: "argocd:v3.4.3"}}},
	})).To(Succeed())
	id, note := e.Serving(t.Context(), engine.ParseID("argocd"))
	g.Expect(note).To(BeEmpty())
	g.Expect(registry.Semantics(id)).To(And(HaveField("Helm4", false), HaveField("Order.SkipsPreDelete", false)))
}
