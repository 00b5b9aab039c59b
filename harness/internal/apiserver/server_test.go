package apiserver

import (
	"fmt"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func parsed(t *testing.T, text string) manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(text, "")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return objects[0]
}

// deploymentWith takes more fields for its container.
func deploymentWith(container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: "app:1", %s}]}}}}`, container)
}

func TestAStoredObjectHasItsDefaultsAndOwners(t *testing.T) {
	for _, method := range []Method{Whole, ServerSide} {
		g := NewWithT(t)
		answer := New("v1.34.3", nil).Write(nil, Write{Body: parsed(t, deploymentWith("")).Body, Namespace: "shop", Method: method, Manager: "helm"})
		g.Expect(answer.Refusals).To(BeEmpty())
		g.Expect(manifest.FieldsOf(answer.Stored.Object)).To(HaveKeyWithValue("spec.strategy.rollingUpdate.maxSurge", "25%"))
		g.Expect(answer.Stored.GetNamespace()).To(Equal("shop"))
		g.Expect(answer.Stored.GetManagedFields()).To(ConsistOf(HaveField("Manager", "helm")))
	}
}

func TestOnlyServerSideApplyRefusesAnUnknownField(t *testing.T) {
	g, body := NewWithT(t), parsed(t, deploymentWith("comand: [a]")).Body
	whole := New("1.34", nil).Write(nil, Write{Body: body, Method: Whole})
	g.Expect(whole.Refusals).To(BeEmpty())
	g.Expect(whole.Dropped).To(ConsistOf("spec.template.spec.containers[0].comand"))
	g.Expect(New("1.34", nil).Write(nil, Write{Body: body, Method: ServerSide, Manager: "helm"}).Refusals).
		To(ConsistOf(HaveField("Reason", UnknownField)))
}

func TestAFieldOfAnotherManagerConflictsUnlessForced(t *testing.T) {
	g, server, body := NewWithT(t), New("1.34", nil), parsed(t, deploymentWith("")).Body
	apply := Write{Body: body, Method: ServerSide, Manager: "helm"}
	stored := server.Write(nil, apply).Stored
	scaled := stored.DeepCopy()
	g.Expect(unstructured.SetNestedField(scaled.Object, int64(3), "spec", "replicas")).To(Succeed())
	stored = server.Write(stored, Write{Body: scaled, Method: Whole, Manager: "scaler"}).Stored

	g.Expect(server.Write(stored, apply).Refusals).To(ConsistOf(And(HaveField("Field", ".spec.replicas"), HaveField("Manager", "scaler"))))
	apply.Force = true
	g.Expect(manifest.FieldsOf(server.Write(stored, apply).Stored.Object)).To(HaveKeyWithValue("spec.replicas", "1"))
}

func TestAServiceGoesThroughItsStorage(t *testing.T) {
	g, server := NewWithT(t), New("1.34", nil)
	write := func(stored *unstructured.Unstructured, spec string) Answer {
		body := parsed(t, "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {"+spec+"}}").Body
		return server.Write(stored, Write{Body: body, Method: Whole})
	}
	stored := write(nil, "type: NodePort, ports: [{port: 80}]").Stored
	g.Expect(write(stored, "type: NodePort, ports: [{name: a, port: 80}, {name: b, port: 81}]").Refusals).To(BeEmpty())
	g.Expect(write(stored, "clusterIP: None, ports: [{port: 80}]").Refusals).To(ConsistOf(HaveField("Detail", "may not change once set")))
	g.Expect(write(nil, "clusterIP: 10.43.0.10, ports: [{port: 80}]").Refusals).To(BeEmpty())
	g.Expect(write(nil, "type: NodePort, ports: [{port: 80, nodePort: 80}]").Refusals).To(ConsistOf(HaveField("Field", "spec.ports[0].nodePort")))
	g.Expect(write(nil, "type: LoadBalancer, clusterIP: None, ports: [{port: 80}]").Refusals).NotTo(BeEmpty())
}

func TestEveryStrategyIsReachedByEveryMethod(t *testing.T) {
	for name := range strategies {
		g, kind := NewWithT(t), schema.ParseGroupKind(name).WithVersion("v1")
		body := &unstructured.Unstructured{}
		body.SetGroupVersionKind(kind)
		body.SetName("a/b")
		for _, method := range []Method{Whole, ServerSide} {
			answer := New("", nil).Write(nil, Write{Body: body, Method: method, Manager: "helm"})
			g.Expect(answer.Schemaless).To(BeFalse(), name)
			g.Expect(answer.Refusals).To(And(Not(BeEmpty()), HaveEach(HaveField("Reason", Invalid))), name)
		}
	}
}

func TestFeatureGatesFollowTheVersion(t *testing.T) {
	body := parsed(t, deploymentWith("env: [{name: 'a b', value: c}]")).Body
	var group sync.WaitGroup
	for minor := 16; minor <= newest+1; minor++ {
		group.Go(func() {
			refusals := New(fmt.Sprintf("1.%d", minor), nil).Write(nil, Write{Body: body, Method: Whole}).Refusals
			if isRelaxed := minor >= 32; isRelaxed != (len(refusals) == 0) {
				t.Errorf("1.%d: %v", minor, refusals)
			}
		})
	}
	group.Wait()
}

func TestAKindIsServedOnlyInItsVersions(t *testing.T) {
	for _, c := range []struct{ apiVersion, kind, kubernetes, want string }{
		{"apps/v2", "Deployment", "1.34", "does not have"},
		{"apps/v1", "Deploymnet", "1.34", "does not have"},
		{"v2", "Service", "1.34", "does not have"},
		{"policy/v1beta1", "PodDisruptionBudget", "1.25", "removed in 1.25"},
		{"policy/v1beta1", "PodDisruptionBudget", "1.24", ""},
		{"policy/v1beta1", "PodSecurityPolicy", "1.34", "removed in 1.25"},
		{"policy/v1beta1", "PodSecurityPolicy", "1.24", ""},
		{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "1.34", "removed in 1.22"},
		{"resource.k8s.io/v1", "DeviceClass", "1.33", "has only from 1.34"},
		{"resource.k8s.io/v1", "DeviceClass", "1.34", ""},
		{"resource.k8s.io/v1beta1", "DeviceClass", "1.33", "does not serve by default"},
		{"rbac.authorization.k8s.io/v1alpha1", "Role", "1.34", "does not serve by default"},
		{"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "1.31", ""},
		{"example.com/v1alpha1", "Pool", "1.34", ""},
		{"apps/v2", "Deployment", "1.99", ""},
	} {
		var got string
		for _, refusal := range New(c.kubernetes, nil).unserved(schema.FromAPIVersionAndKind(c.apiVersion, c.kind)) {
			got = refusal.Detail
		}
		NewWithT(t).Expect(got).To(Equal(c.want), "%v", c)
	}
}
