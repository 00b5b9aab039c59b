package lifecycle

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestOnlyWavesOrderOrdinaryResources(t *testing.T) {
	g := NewWithT(t)
	app, settings := manifest.Object{Ref: "Deployment/app"}, manifest.Object{Ref: "ConfigMap/settings", Weight: 1, Wave: 1}
	g.Expect(Order{ByWave: true}.Awaits(app, settings, result.Install)).To(BeTrue())
	g.Expect(Order{ByWave: true}.Awaits(settings, app, result.Install)).To(BeFalse())
	g.Expect(HelmOrder().Awaits(app, settings, result.Install)).To(BeFalse())
}

func TestWhatAnEngineMakesOnlyAfterAHook(t *testing.T) {
	hook := func(ref timeline.Ref, weight int, events ...string) manifest.Object {
		return manifest.Object{Ref: ref, HelmHooks: events, Weight: weight, Wave: weight}
	}
	job := hook("Job/m", 0, "pre-install")
	for name, test := range map[string]struct {
		hook, later manifest.Object
		helm, argo  bool
	}{
		"an ordinary resource":         {job, manifest.Object{Ref: "Secret/a"}, true, true},
		"a hook of lower weight":       {job, hook("Secret/z", -1, "pre-install"), false, false},
		"a hook of higher weight":      {job, hook("Secret/a", 1, "pre-install"), true, true},
		"equal weight, a later name":   {job, hook("Secret/z", 0, "pre-install"), true, false},
		"equal weight, the same name":  {job, hook("Secret/m", 0, "pre-install"), false, false},
		"a post hook":                  {job, hook("Secret/a", -1, "post-install"), true, true},
		"a hook that never runs":       {job, hook("Secret/a", 0, "test"), false, false},
		"an upgrade hook, on install":  {hook("Job/m", 0, "pre-upgrade"), manifest.Object{Ref: "Secret/a"}, false, true},
		"a post hook needing the rest": {hook("Job/m", 0, "post-install"), manifest.Object{Ref: "Secret/a"}, false, false},
		"Argo CD's own annotation":     {manifest.Object{Ref: "Job/m", HelmHooks: []string{"post-install"}, ArgoHooks: []string{"PreSync"}}, manifest.Object{Ref: "Secret/a"}, false, true},
	} {
		NewWithT(t).Expect(HelmOrder().Awaits(test.hook, test.later, result.Install)).To(Equal(test.helm), name+" under Helm")
		NewWithT(t).Expect(SyncOrder().Awaits(test.hook, test.later, result.Install)).To(Equal(test.argo), name+" under Argo CD")
	}
}

func TestASyncHookIsNotDueAtAnUninstall(t *testing.T) {
	hook := manifest.Object{Ref: "Job/crds", ArgoHooks: []string{"Sync"}}
	NewWithT(t).Expect(SyncOrder().Phase(hook, result.Upgrade)).To(Equal(Main))
	NewWithT(t).Expect(SyncOrder().Phase(hook, result.Uninstall)).To(Equal(Never))
}

func TestWavesDoNotOrderDeleteHooks(t *testing.T) {
	job := manifest.Object{Ref: "Job/a", HelmHooks: []string{"post-delete"}}
	secret := manifest.Object{Ref: "Secret/a", HelmHooks: job.HelmHooks, Weight: 1, Wave: 1}
	NewWithT(t).Expect(HelmOrder().Awaits(job, secret, result.Uninstall)).To(BeTrue())
	NewWithT(t).Expect(SyncOrder().Awaits(job, secret, result.Uninstall)).To(BeFalse())
}

func TestARollbackByUpgradeRunsUpgradeHooks(t *testing.T) {
	hook := manifest.Object{Ref: "Job/a", HelmHooks: []string{"pre-rollback", "post-upgrade"}}
	NewWithT(t).Expect(HelmOrder().Phase(hook, result.Rollback)).To(Equal(Pre))
	NewWithT(t).Expect(Order{UpgradesToRollBack: true}.Phase(hook, result.Rollback)).To(Equal(Post))
}
