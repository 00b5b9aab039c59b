package apiserver

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func TestAnObjectsIssuesAreFoundOnceForItsBody(t *testing.T) {
	g := NewWithT(t)
	objects, err := manifest.Parse("{kind: Job, metadata: {name: Migrate, annotations: {a: x, a: -5}}}", "")
	g.Expect(err).NotTo(HaveOccurred())
	job, says := objects[0], func(text string) OmegaMatcher { return HaveField("Problem", ContainSubstring(text)) }
	g.Expect(Issues(job)).To(HaveExactElements(says("no apiVersion"), says("without quotes"), says("capitals"), says(`"a" twice`)))
	g.Expect(&Issues(objects[0])[0]).To(BeIdenticalTo(&Issues(job)[0]))
	g.Expect(Issues(WithIssues(job, nil))).To(BeEmpty())

	job.Body = job.Body.DeepCopy()
	job.Body.SetName("migrate")
	g.Expect(Issues(job)).NotTo(ContainElement(says("capitals")))
}

func TestAReferenceThatRendersAsNothingIsToldOnce(t *testing.T) {
	objects, _ := manifest.Parse(`{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {volumes: [{name: v, secret: {}}],
		containers: [{name: a, image: a, env: [{name: A, valueFrom: {secretKeyRef: {name: s}}}],
			volumeMounts: [{name: v, mountPath: /a, subPath: a}, {name: v, mountPath: /b, subPath: b}]}]}}`, "")
	NewWithT(t).Expect(Issues(objects[0])).To(ConsistOf(
		HaveField("Field", "spec.containers[a].env[A].valueFrom.secretKeyRef.key"), HaveField("Field", "spec.volumes[v].secret.secretName"),
	))
}
