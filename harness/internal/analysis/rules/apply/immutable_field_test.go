package apply_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const statefulSetRefusal = `StatefulSet.apps "db" is invalid: spec: Forbidden: updates to statefulset spec for fields other than ` +
	`'replicas', 'ordinals', 'template', 'updateStrategy' and 'minReadySeconds' are forbidden`

func failedUpgrade(t *testing.T, kind, before, after, message string) *analysistest.Builder {
	const object = "{kind: %s, metadata: {name: db}, %s}"
	return analysistest.Step(t, result.Upgrade, fmt.Sprintf(object, kind, after)).Previously(fmt.Sprintf(object, kind, before)).Claims(result.Failed, message)
}

func TestTheFieldBehindAnImmutableSpecIsNamed(t *testing.T) {
	for _, c := range []struct{ name, kind, before, after, message, paths, fix string }{
		{
			"claim template beside changes that are allowed", "StatefulSet",
			"spec: {replicas: 1, template: {metadata: {labels: {v: hunter1}}}, volumeClaimTemplates: [{metadata: {labels: {v: hunter1}}}]}",
			"spec: {replicas: 2, template: {metadata: {labels: {v: hunter2}}}, volumeClaimTemplates: [{metadata: {labels: {v: hunter2}}}]}",
			statefulSetRefusal, "spec.volumeClaimTemplates[0].metadata.labels.v", "--cascade=orphan",
		},
		{
			"one field changed and one removed", "StatefulSet", "spec: {serviceName: hunter1, podManagementPolicy: Parallel}", "spec: {serviceName: hunter2}",
			statefulSetRefusal, "spec.podManagementPolicy and spec.serviceName", "--cascade=orphan",
		},
		{
			"selector after another error", "Deployment", "spec: {selector: {matchLabels: {v: hunter1}}}", "spec: {selector: {matchLabels: {v: hunter2}}}",
			`Deployment.apps "db" is invalid: [spec.template.metadata.labels: Invalid value: null: no match, spec.selector: Invalid value: {"v":"hunter2"}: field is immutable]`,
			"spec.selector.matchLabels.v", "keep the selector",
		},
		{
			"variable added to a Job", "Job", "spec: {template: {spec: {containers: [{name: a}]}}}", "spec: {template: {spec: {containers: [{name: a, env: [{name: B, value: hunter2}]}]}}}",
			`Job.batch "db" is invalid: spec.template: Invalid value: {"value":"hunter2"}: field is immutable`, "spec.template.spec.containers[a].env[B].value", "make it a hook",
		},
		{
			"class of a claim that also grows", "PersistentVolumeClaim",
			"spec: {storageClassName: hunter1, resources: {requests: {storage: 1Gi}}}", "spec: {storageClassName: hunter2, resources: {requests: {storage: 2Gi}}}",
			`PersistentVolumeClaim "db" is invalid: spec: Forbidden: spec is immutable after creation except resources.requests`, "spec.storageClassName", "Do not just rename",
		},
		{
			"arguments of a pod with a new image", "Pod", "spec: {containers: [{name: a, image: a, args: [hunter1]}]}", "spec: {containers: [{name: a, image: b, args: [hunter2]}]}",
			`Pod "db" is invalid: spec: Forbidden: pod updates may not change fields other than`, "spec.containers[a].args", "new name",
		},
		{
			"role of a binding", "RoleBinding", "roleRef: {kind: Role, name: hunter1}", "roleRef: {kind: Role, name: hunter2}",
			`RoleBinding.rbac.authorization.k8s.io \"db\" is invalid: roleRef: Invalid value: {}: cannot change roleRef`, "roleRef.name", "new name",
		},
		{"no difference in sight", "StatefulSet", "spec: {}", "spec: {}", statefulSetRefusal, "spec", "--cascade=orphan"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			found := failedUpgrade(t, c.kind, c.before, c.after, c.message).Findings()
			g.Expect(found).To(ConsistOf(And(hasID("immutable-field"), says("changes "+c.paths+" of "+c.kind+"/db"), advises(c.fix))))
			g.Expect(fmt.Sprint(found)).NotTo(ContainSubstring("hunter"))
		})
	}
}

func TestTheLiveObjectDecidesWhatChanged(t *testing.T) {
	// The previous upgrade was refused too, and this one only spells out a default.
	b := failedUpgrade(t, "StatefulSet", "spec: {serviceName: new}", "spec: {serviceName: new, podManagementPolicy: OrderedReady}", statefulSetRefusal)
	b.Drifted = map[timeline.Ref][]string{"StatefulSet/db": {"spec.serviceName"}}
	NewWithT(t).Expect(b.Findings("immutable-field")).To(ConsistOf(says("changes spec.serviceName of")))
}

func TestAJobNamedAfterTheRevisionGetsItsOwnFix(t *testing.T) {
	b := failedUpgrade(t, "Job", "spec: {}", "spec: {}", `Job.batch "db" is invalid: spec.template: Invalid value: {}: field is immutable`)
	b.Manifest[0].NamedByRevision = true
	NewWithT(t).Expect(b.Findings("immutable-field")).To(ConsistOf(And(says("always 1"), advises("not after .Release.Revision"))))
}

func TestAnObjectRefusedForAnotherReasonIsNotCalledImmutable(t *testing.T) {
	g := NewWithT(t)
	const other = `Service "web" is invalid: spec.ports: Required value`
	g.Expect(failedUpgrade(t, "StatefulSet", "spec: {}", "spec: {}", other).Findings("immutable-field")).To(BeEmpty())
	g.Expect(failedUpgrade(t, "StatefulSet", "spec: {}", "spec: {}", other+" && "+statefulSetRefusal).Findings("immutable-field")).To(ConsistOf(isAbout("StatefulSet/db")))
}
