package run_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

const enforce = "pod-security.kubernetes.io/enforce"

func namespaceWith(labels string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: fixed, labels: {" + labels + "}}}"
}

func (f *fixture) labelsOf(namespace string) map[string]string {
	return f.cluster.Get("", "Namespace/"+namespace).GetLabels()
}

func TestOnlyTheReleasesNamespaceGetsTheLevel(t *testing.T) {
	given(t, "podSecurity: baseline, "+installTwin, func(f *fixture) {
		f.Expect(f.steps()).To(HaveEach(goWell()))
		f.Expect(f.labelsOf(f.run.Namespace)).To(HaveKeyWithValue(enforce, "baseline"))
		f.Expect(f.labelsOf("other")).NotTo(HaveKey(enforce))
	})
	given(t, install, func(f *fixture) {
		f.steps()
		f.Expect(f.labelsOf(f.run.Namespace)).NotTo(HaveKey(enforce))
	})
}

func TestANamespaceThatWasThereGetsItsLabelsBack(t *testing.T) {
	for labels, during := range map[string]string{
		"team: a":                "baseline",
		enforce + ": privileged": "baseline",
		enforce + ": restricted": "restricted",
	} {
		given(t, "namespace: fixed, podSecurity: baseline, "+install, func(f *fixture) {
			f.cluster.Put("", namespaceWith(labels))
			before := f.labelsOf("fixed")
			f.steps()
			f.Expect(f.labelsOf("fixed")).To(HaveKeyWithValue(enforce, during))
			f.Expect(f.run.Close(f.ctx)).To(Succeed())
			f.Expect(f.labelsOf("fixed")).To(Equal(before))
		})
	}
}

func TestANamespaceOnTheUsersClusterIsNeverLabelled(t *testing.T) {
	given(t, "namespace: fixed, podSecurity: baseline, "+install, func(f *fixture) {
		f.run.Cluster.Existing = true
		f.cluster.Put("", namespaceWith("team: a"))
		f.Expect(f.failure()).To(MatchError(ContainSubstring("has namespace fixed already")))
		f.Expect(f.labelsOf("fixed")).NotTo(HaveKey(enforce))
	})
}

func TestNothingInARunLowersTheLevel(t *testing.T) {
	const asked = "namespace: fixed, podSecurity: baseline, "
	lower := namespaceWith(enforce + ": privileged")
	given(t, asked+"steps: [{apply: {manifests: ["+lower+"]}}, {install: {}}]", func(f *fixture) {
		f.steps()
		f.Expect(f.labelsOf("fixed")).To(HaveKeyWithValue(enforce, "baseline"))
	})
	given(t, asked+"steps: [{install: {values: {extra: ["+lower+"]}}}]", func(f *fixture) {
		f.Expect(f.failure()).To(MatchError(ContainSubstring("the level baseline cannot be enforced")))
	})
}

func TestACronJobIsHeldToTheLevelThatTheNamespaceHas(t *testing.T) {
	const cronJob = `{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "@daily",
		jobTemplate: {spec: {template: {spec: {hostPID: true, restartPolicy: Never, containers: [{name: a, image: a}]}}}}}}`
	given(t, "namespace: fixed, steps: [{install: {values: {extra: ["+cronJob+"]}}}]", func(f *fixture) {
		f.cluster.Put("", namespaceWith(enforce+": baseline"))
		f.Expect(f.steps()).To(HaveEach(find("refused-by-pod-security")))
	})
}
