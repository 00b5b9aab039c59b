package manifest

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/timeline"
)

func TestParseFindsFilesAndHooks(t *testing.T) {
	g := NewWithT(t)
	objects, err := Parse(`
---
# Source: app/templates/empty.yaml
---
# Source: app/templates/job.yaml
kind: Job
metadata:
  name: Migrate
  annotations: {helm.sh/hook: "pre-install, Pre-Upgrade", helm.sh/hook-weight: -5}
spec:
  template:
    spec:
      serviceAccountName: runner
      initContainers:
        - envFrom: [{configMapRef: {name: a}}, {secretRef: {name: spare, optional: true}}]
      containers:
        - env: [{name: X, valueFrom: {secretKeyRef: {name: b, key: k}}}]
      volumes:
        - projected: {sources: [{secret: {name: b}}, {configMap: {name: kube-root-ca.crt}}]}
        - persistentVolumeClaim: {claimName: c}
---
kind: List
items: [{kind: Service, metadata: {name: s}}]
`, "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(objects.Refs()).To(Equal([]timeline.Ref{"Job/Migrate", "Service/s"}))
	job := objects[0]
	g.Expect(job.Template).To(Equal("templates/job.yaml"))
	g.Expect(job.HelmHooks).To(Equal([]string{"pre-install", "pre-upgrade"}))
	g.Expect(job.Weight).To(Equal(-5))
	g.Expect(job.Needs).To(Equal([]timeline.Ref{"ConfigMap/a", "PersistentVolumeClaim/c", "Secret/b", "ServiceAccount/runner"}))
}
