package drift_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func workload(kind, fields, container string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: app}, spec: {%s selector: {matchLabels: {a: b}},
		template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a, %s}]}}}}`, kind, fields, container)
}

func store(typeMeta string) string {
	const claim = "metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	return workload("StatefulSet", "volumeClaimTemplates: [{"+typeMeta+claim+"}],", "")
}

func crd(fields string) string {
	const entry = "items: {type: object, required: [name], properties: {name: {type: string}, weight: {type: integer, default: 1}}}"
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: routes.example.com},
		spec: {` + fields + ` group: example.com, scope: Namespaced, names: {kind: Route, plural: routes}, versions: [{name: v1, served: true,
		storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
		atomic: {type: array, ` + entry + `},
		keyed: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], ` + entry + "}}}}}}}]}}"
}

func route(spec string) string {
	return crd("") + "\n---\n{apiVersion: example.com/v1, kind: Route, metadata: {name: a}, spec: {" + spec + "}}"
}

// Each case is as Argo CD 3.2.11 judged an object of the same form.
func TestWhatTheServerStoresKeepsArgoCDOutOfSync(t *testing.T) {
	service := func(spec string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {" + spec + "}}"
	}
	const blankIP, dropped = "leaves spec.clusterIP empty", "drops spec.preserveUnknownFields"
	for _, c := range []struct{ chart, fromClient, onServer string }{
		{workload("Deployment", "", "env: [], stdin: false, resources: {limits: {cpu: 1000m}}, imagePullPolicy: null"), "", ""},
		{workload("Deployment", "", "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}], ports: [{containerPort: 80}]"), "", ""},
		{workload("Deployment", "", "resources: {limits: {cpu: null, memory: 1Gi}}"), "drops spec.template.spec.containers[a].resources.limits.cpu", ""},
		{store(""), "", `adds spec.volumeClaimTemplates[0].apiVersion ("v1") and spec.volumeClaimTemplates[0].kind`},
		{store("apiVersion: v1, kind: PersistentVolumeClaim, "), "", ""},
		{service("ports: [{port: 80, nodePort: null}]"), "", ""},
		{service(`clusterIP: "", ports: [{port: 80}]`), blankIP, blankIP},
		{crd("preserveUnknownFields: false,"), dropped, dropped},
		{route("atomic: [{name: a}]"), "", `adds spec.atomic[a].weight ("1")`},
		{route("keyed: [{name: a}]"), "", ""},
	} {
		for name, want := range map[string]string{"argocd": c.fromClient, "argocd+ssa": c.onServer, "helm4": ""} {
			matcher := BeEmpty()
			if want != "" {
				matcher = ConsistOf(HaveField("Message", ContainSubstring(want)))
			}
			NewWithT(t).Expect(analysistest.Plan(t, name, result.Install, c.chart).Predictions("out-of-sync")).To(matcher, name+": "+c.chart)
		}
	}
}

func TestWhatAnApplicationIgnoresIsNotOutOfSync(t *testing.T) {
	scaled := workload("Deployment", "replicas: 2,", "") + "\n---\n" + `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler,
		metadata: {name: a}, spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}}}`
	ignoring := func(what string) string {
		return `{"ignoreDifferences": [{"group": "apps", "kind": "*", "namespace": "shop", ` + what + "}]}"
	}
	for _, c := range []struct {
		chart, spec string
		found       int
	}{
		{store(""), ignoring(`"jqPathExpressions": [".spec.volumeClaimTemplates[].apiVersion", ".spec.volumeClaimTemplates[].kind"]`), 0},
		{store(""), ignoring(`"jsonPointers": ["/spec/replicas"]`), 1},
		{store(""), `{"compareOptions": "ServerSideDiff=true"}`, 0},
		{scaled, `{"compareOptions": "ServerSideDiff=true"}`, 1},
		{scaled, ignoring(`"jsonPointers": ["/spec/replicas"]`), 0},
		{scaled, ignoring(`"managedFieldsManagers": ["kube-controller-manager"]`), 0},
		{scaled, ignoring(`"managedFieldsManagers": ["other"]`), 1},
	} {
		p := analysistest.Plan(t, "argocd+ssa", result.Install, c.chart)
		p.Namespace, p.Semantics = "shop", registry.SemanticsWith(engine.ParseID("argocd+ssa"), chart.Settings{Application: []byte(c.spec)})
		NewWithT(t).Expect(p.Predictions("out-of-sync")).To(HaveLen(c.found), c.spec)
	}
}

func TestAFieldThatTheServerHasAddedIsNamed(t *testing.T) {
	b := analysistest.Step(t, result.Install, store("")).UnderArgoCD()
	o := b.Manifest[0]
	b.OutOfSync, b.Stored = []timeline.Ref{o.Ref}, map[timeline.Ref]*unstructured.Unstructured{o.Ref: apiserver.New("", nil).Created(o).Stored}
	NewWithT(t).Expect(b.Findings("out-of-sync")).To(ConsistOf(HaveField("Message", ContainSubstring("adds spec.volumeClaimTemplates[0].apiVersion"))))
}
