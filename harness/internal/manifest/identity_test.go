package manifest

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/timeline"
)

func namesOf(g *WithT, text string) (*Names, Manifest) {
	objects, err := Parse(text, "")
	g.Expect(err).NotTo(HaveOccurred())
	names := NewNames("home", func(kind schema.GroupKind) bool { return kind.Kind == "ClusterRole" }, objects)
	return names, names.Qualify(objects)
}

func TestOnlyObjectsThatAreAlikeGetLongerNames(t *testing.T) {
	g := NewWithT(t)
	_, objects := namesOf(g, `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: other}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: alone, namespace: other}}
---
{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web}}
---
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: home}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r, namespace: ignored}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: r}}`)
	g.Expect(objects.Refs()).To(HaveExactElements([]timeline.Ref{
		"ClusterRole/r", "Deployment/alone", "Deployment/other/web", "Deployment/web", "Service.serving.knative.dev/web", "Service/web",
	}))
}

func TestAPodNeedsTheSecretOfItsOwnNamespace(t *testing.T) {
	g := NewWithT(t)
	_, objects := namesOf(g, `
{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: other}, spec: {volumes: [{name: v, secret: {secretName: db}}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: db}}`)
	g.Expect(objects[0].Needs).To(HaveExactElements(timeline.Ref("Secret/other/db")))
	g.Expect(objects[1].Ref).To(Equal(timeline.Ref("Secret/db")))
}

func TestAnObjectThatAppearsLaterTakesNoOthersName(t *testing.T) {
	g := NewWithT(t)
	names, objects := namesOf(g, `{apiVersion: v1, kind: Pod, metadata: {name: db-0, namespace: other}}`)
	later := Identity{GroupKind: schema.GroupKind{Kind: "Pod"}, Namespace: "home", Name: "db-0"}
	g.Expect(names.Ref(later)).To(Equal(timeline.Ref("Pod/home/db-0")))
	g.Expect(names.Qualify(objects)[0].Ref).To(Equal(timeline.Ref("Pod/db-0")))
	g.Expect(names.Alike("Pod/db-0")).To(HaveLen(2))
}
