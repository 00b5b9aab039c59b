package apply_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const statefulSetRefusal = `StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than ` +
	`'replicas', 'ordinals', 'template', 'updateStrategy' and 'minReadySeconds' are forbidden`

func objectOf(kind, content string) string {
	const apps = "apps/v1"
	versions := map[string]string{"StatefulSet": apps, "Deployment": apps, "Job": "batch/v1", "RoleBinding": "rbac.authorization.k8s.io/v1"}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: db}, %s}\n", cmp.Or(versions[kind], "v1"), kind, content)
}

// podsOf is a workload's selector and template.
func podsOf(label, container string) string {
	return fmt.Sprintf("selector: {matchLabels: {v: %[1]s}}, "+
		"template: {metadata: {labels: {v: %[1]s}}, spec: {containers: [{name: a, image: a, %[2]s}]}}", label, container)
}

func jobOf(container string) string {
	return "spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a, " + container + "}]}}}"
}

func claimOf(size string) string {
	return "accessModes: [ReadWriteOnce], resources: {requests: {storage: " + size + "}}"
}

func failedUpgrade(t *testing.T, kind, before, after, message string) *analysistest.Builder {
	return analysistest.Step(t, result.Upgrade, objectOf(kind, after)).Previously(objectOf(kind, before)).Claims(result.Failed, message)
}

func TestTheFieldBehindAnImmutableSpecIsNamedWithItsValues(t *testing.T) {
	store := func(fields, size string) string {
		return fmt.Sprintf("spec: {%s, %s, volumeClaimTemplates: [{metadata: {name: data}, spec: {%s}}]}", fields, podsOf("a", ""), claimOf(size))
	}
	for _, c := range []struct{ name, kind, before, after, message, paths, values, fix string }{
		{
			"claim template beside a change that is allowed", "StatefulSet", store("replicas: 1", "1Gi"), store("replicas: 2", "2Gi"),
			statefulSetRefusal, "spec.volumeClaimTemplates[0].spec.resources.requests.storage", `It goes from "1Gi" to "2Gi"`, "--cascade=orphan",
		},
		{
			"one field changed and one left to its default", "StatefulSet",
			store("serviceName: a, podManagementPolicy: Parallel", "1Gi"), store("serviceName: b", "1024Mi"), statefulSetRefusal,
			"spec.podManagementPolicy and spec.serviceName", `spec.podManagementPolicy goes from "Parallel" to "OrderedReady"`, "--cascade=orphan",
		},
		{
			"selector after another error", "Deployment", "spec: {" + podsOf("a", "") + "}", "spec: {" + podsOf("b", "") + "}",
			`Deployment.apps "db" is invalid: [spec.template.metadata.labels: Invalid value: null: no match, ` +
				`spec.selector: Invalid value: {"v":"b"}: field is immutable]`,
			"spec.selector.matchLabels.v", `from "a" to "b"`, "keep the selector",
		},
		{
			"variable added to a Job", "Job", jobOf(""), jobOf("env: [{name: B, value: hunter2}]"),
			`Job.batch "db" is invalid: spec.template: Invalid value: {"value":"hunter2"}: field is immutable`,
			"spec.template.spec.containers[a].env[B].value", "", "a hash of that",
		},
		{
			"class of a claim", "PersistentVolumeClaim",
			"spec: {storageClassName: slow, " + claimOf("1Gi") + "}", "spec: {storageClassName: fast, " + claimOf("1Gi") + "}",
			`PersistentVolumeClaim "db" is invalid: spec: Forbidden: spec is immutable after creation except resources.requests`,
			"spec.storageClassName", `from "slow" to "fast"`, "Do not just rename",
		},
		{
			"arguments of a pod with a new image", "Pod",
			"spec: {containers: [{name: a, image: a, args: [hunter1]}]}", "spec: {containers: [{name: a, image: b, args: [hunter2]}]}",
			`Pod "db" is invalid: spec: Forbidden: pod updates may not change fields other than`, "spec.containers[a].args", "", "new name",
		},
		{
			"role of a binding", "RoleBinding", "roleRef: {kind: Role, name: a}", "roleRef: {kind: Role, name: b}",
			`RoleBinding.rbac.authorization.k8s.io \"db\" is invalid: roleRef: Invalid value: {}: cannot change roleRef`,
			"roleRef.name", `from "a" to "b"`, "new name",
		},
		{
			"immutable Secret", "Secret", "immutable: true, data: {a: aaaa}", "immutable: true, data: {a: bbbb}",
			`Secret "db" is invalid: data: Forbidden: field is immutable when immutable is set`, "data.a", "", "new name",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			observed := failedUpgrade(t, c.kind, c.before, c.after, c.message).Findings()
			predicted := analysistest.Plan(t, "helm4", result.Upgrade, objectOf(c.kind, c.after)).After(objectOf(c.kind, c.before))
			for _, found := range [][]result.Finding{observed, predicted.Predictions("immutable-field", "invalid-manifest")} {
				g := NewWithT(t)
				g.Expect(found).To(ConsistOf(And(hasID("immutable-field"), says("changes "+c.paths+" of "+c.kind+"/db"), says(c.values), advises(c.fix))))
				g.Expect(strings.Contains(found[0].Message, "goes from")).To(Equal(c.values != ""))
				g.Expect(fmt.Sprint(found)).NotTo(ContainSubstring("hunter"))
			}
		})
	}
}

func TestWithNoDifferenceInSightTheServersFieldIsNamed(t *testing.T) {
	found := failedUpgrade(t, "StatefulSet", "spec: {}", "spec: {}", statefulSetRefusal).Findings()
	NewWithT(t).Expect(found).To(ConsistOf(says("changes spec of StatefulSet/db")))
}

func TestTheLiveObjectDecidesWhatChanged(t *testing.T) {
	store := func(fields string) string { return "spec: {" + fields + ", " + podsOf("a", "") + "}" }
	// The previous upgrade was refused too, and this one only spells out a default.
	b := failedUpgrade(t, "StatefulSet", store("serviceName: new, replicas: 2"),
		store("serviceName: new, replicas: 2, podManagementPolicy: OrderedReady"), statefulSetRefusal)
	first := analysistest.Step(t, result.Install, objectOf("StatefulSet", store("serviceName: old"))).Manifest[0]
	b.Stored = map[timeline.Ref]*unstructured.Unstructured{first.Ref: apiserver.New("", nil).Created(first).Stored}
	NewWithT(t).Expect(b.Findings("immutable-field")).To(ConsistOf(And(says("changes spec.serviceName of"), says(`from "old" to "new"`))))
}

func TestAJobNamedAfterTheRevisionGetsItsOwnFix(t *testing.T) {
	b := failedUpgrade(t, "Job", "spec: {}", "spec: {}", `Job.batch "db" is invalid: spec.template: Invalid value: {}: field is immutable`)
	b.Manifest[0].NamedByRevision = true
	NewWithT(t).Expect(b.Findings("immutable-field")).To(ConsistOf(And(says("always 1"), advises(`include "job.spec" . | sha256sum`))))
}

func TestAnObjectRefusedForAnotherReasonIsNotCalledImmutable(t *testing.T) {
	g := NewWithT(t)
	const other = `Service "web" is invalid: spec.ports: Required value`
	g.Expect(failedUpgrade(t, "StatefulSet", "spec: {}", "spec: {}", other).Findings("immutable-field")).To(BeEmpty())
	g.Expect(failedUpgrade(t, "StatefulSet", "spec: {}", "spec: {}", other+" && "+statefulSetRefusal).Findings("immutable-field")).To(ConsistOf(isAbout("StatefulSet/db")))
}
