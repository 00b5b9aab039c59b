package manifest

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestParseFindsFilesNeedsAndFlaws(t *testing.T) {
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
	g.Expect(job.Issues).To(HaveExactElements(HaveField("Problem", "has no apiVersion"), HaveField("Problem", ContainSubstring("without quotes")), HaveField("Problem", ContainSubstring("capitals"))))
}

func TestMaxUnavailableRoundsDown(t *testing.T) {
	for spec, want := range map[string]bool{
		`{replicas: 1, strategy: {rollingUpdate: {maxUnavailable: 1}}}`:    true,
		`{replicas: 1, strategy: {rollingUpdate: {maxUnavailable: 25%}}}`:  false,
		`{replicas: 3, strategy: {rollingUpdate: {maxUnavailable: 100%}}}`: true,
		`{replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 1}}}`:    false,
	} {
		NewWithT(t).Expect(Parse("{kind: Deployment, spec: "+spec+"}", "")).To(ConsistOf(HaveField("MayAllBeUnavailable", want)), spec)
	}
}

func TestWhatAnEngineMakesOnlyAfterAHook(t *testing.T) {
	hook := func(ref timeline.Ref, weight int, events ...string) Object {
		return Object{Ref: ref, HelmHooks: events, Weight: weight, Wave: weight}
	}
	job := hook("Job/m", 0, "pre-install")
	for name, test := range map[string]struct {
		hook, later Object
		helm, argo  bool
	}{
		"an ordinary resource":         {job, Object{Ref: "Secret/a"}, true, true},
		"a hook of lower weight":       {job, hook("Secret/z", -1, "pre-install"), false, false},
		"a hook of higher weight":      {job, hook("Secret/a", 1, "pre-install"), true, true},
		"equal weight, a later name":   {job, hook("Secret/z", 0, "pre-install"), true, false},
		"equal weight, the same name":  {job, hook("Secret/m", 0, "pre-install"), false, false},
		"a post hook":                  {job, hook("Secret/a", -1, "post-install"), true, true},
		"a hook that never runs":       {job, hook("Secret/a", 0, "test"), false, false},
		"an upgrade hook, on install":  {hook("Job/m", 0, "pre-upgrade"), Object{Ref: "Secret/a"}, false, true},
		"a post hook needing the rest": {hook("Job/m", 0, "post-install"), Object{Ref: "Secret/a"}, false, false},
		"Argo CD's own annotation":     {Object{Ref: "Job/m", HelmHooks: []string{"post-install"}, ArgoHooks: []string{"PreSync"}}, Object{Ref: "Secret/a"}, false, true},
	} {
		NewWithT(t).Expect(HelmOrder().Awaits(test.hook, test.later, result.Install)).To(Equal(test.helm), name+" under Helm")
		NewWithT(t).Expect(syncOrder.Awaits(test.hook, test.later, result.Install)).To(Equal(test.argo), name+" under Argo CD")
	}
}

func TestASyncHookIsNotDueAtAnUninstall(t *testing.T) {
	hook := Object{Ref: "Job/crds", ArgoHooks: []string{"Sync"}}
	NewWithT(t).Expect(syncOrder.Phase(hook, result.Upgrade)).To(Equal(Main))
	NewWithT(t).Expect(syncOrder.Phase(hook, result.Uninstall)).To(Equal(Never))
}

var syncOrder = Order{Syncs: true, ReadsArgoHooks: true, ByWave: true}
