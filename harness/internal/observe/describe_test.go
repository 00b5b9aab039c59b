package observe

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

func described(t *testing.T, object state.Object, text string) state.Object {
	var body unstructured.Unstructured
	NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &body)).To(Succeed())
	NewWithT(t).Expect(describe(&object, &body)).To(Succeed())
	return object
}

func TestAServiceIsDescribedByWhereItSendsTraffic(t *testing.T) {
	for spec, want := range map[string]state.Service{
		`{selector: {app: db}, clusterIPs: [10.96.0.7], ports: [{port: 80, targetPort: http}, {port: 81, targetPort: 8081}]}`: {
			Selector: map[string]string{"app": "db"}, ClusterIPs: []string{"10.96.0.7"},
			Ports: []state.ServicePort{{Port: 80, Target: "http"}, {Port: 81, Target: "8081"}},
		},
		`{clusterIP: None, clusterIPs: [None], publishNotReadyAddresses: true}`: {PublishesUnready: true},
		`{type: ExternalName, selector: {app: db}}`:                             {},
	} {
		NewWithT(t).Expect(described(t, state.Object{}, `{apiVersion: v1, kind: Service, spec: `+spec+`}`).Service).To(Equal(&want), spec)
	}
}

func TestAPodsPortsAreThoseDeclaredAndThoseProbed(t *testing.T) {
	pod := described(t, state.Object{}, `{apiVersion: v1, kind: Pod, spec: {containers: [
		{ports: [{name: http, containerPort: 80}], readinessProbe: {httpGet: {port: http}}, livenessProbe: {tcpSocket: {port: 81}}},
		{startupProbe: {grpc: {port: 82}}, readinessProbe: {httpGet: {port: 82}}}]}}`).Pod
	NewWithT(t).Expect(pod).To(And(HaveField("Ports", []state.Port{{Name: "http", Number: 80}}), HaveField("Probed", []int32{81, 82})))
}

func TestACustomResourceAwaitsItsUnmetCondition(t *testing.T) {
	for conditions, want := range map[string]string{
		`[{type: Ready, status: "False", reason: NoDisk}]`:                  "Ready=False NoDisk",
		`[{type: Stalled, status: "True"}]`:                                 "Stalled=True",
		`[{type: Ready, status: "True"}, {type: Stalled, status: "False"}]`: "",
		`fine`: "",
	} {
		object := described(t, state.Object{Custom: true}, `{apiVersion: example.com/v1, kind: Database, status: {conditions: `+conditions+`}}`)
		NewWithT(t).Expect(object.Reason).To(Equal(want), conditions)
	}
}
