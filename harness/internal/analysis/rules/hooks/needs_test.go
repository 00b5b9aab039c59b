package hooks_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestHookNeedsLaterResource(t *testing.T) {
	const id = "hook-needs-later-resource"
	for name, c := range map[string]struct {
		hook, secret, message, fix string
		argo                       bool
	}{
		"an ordinary resource":    {preInstall, "", "is an ordinary resource", "its own copy", false},
		"a hook of a later event": {preInstall, postInstall, "is a post-install hook", "a pre-install hook as well", false},
		"a higher weight":         {preInstall, preInstall + weight(1), "higher weight", "lower helm.sh/hook-weight", false},
		"an upgrade hook":         {"helm.sh/hook: pre-upgrade", "", "including the first", "its own copy", true},
		// A weight would change nothing here, because the wave overrides it.
		"a later wave": {preInstall, preInstall + ", " + wave(2), "is in sync wave 2", `sync-wave: "0" on Secret/db`, true},
	} {
		t.Run(name, func(t *testing.T) {
			b := analysistest.Step(t, result.Install, chart(withPods("Job/migrate", c.hook, readsSecret), object("Secret/db", c.secret, "")))
			if c.argo {
				b.UnderArgoCD()
			}
			expect(t, stuck(lacking(b, "Job/migrate", "Secret/db")).Findings(id, "needs-later-wave")).To(reports(c.message, c.fix))
			expect(t, b.Created("Secret/db").Findings(id)).To(BeEmpty())
		})
	}
}

func TestHooksOfOneWeightRunByName(t *testing.T) {
	step := func(hook timeline.Ref) *analysistest.Builder {
		b := analysistest.Step(t, result.Install, chart(withPods(hook, preInstall, readsSecret), object("Secret/db", preInstall, "")))
		return stuck(lacking(b, hook, "Secret/db"))
	}
	expect(t, step("Job/check").Findings("hook-needs-later-resource")).To(reports("breaks the tie by name", "give Secret/db a lower"))
	expect(t, step("Job/migrate").Findings("hook-needs-later-resource")).To(BeEmpty())
	misplaced := step("Job/check")
	misplaced.Manifest[0].PodWeight = "2"
	expect(t, misplaced.Findings("hook-needs-later-resource")).To(reports("stands on the pod template", "move helm.sh/hook-weight"))
}

func TestACopyIsAdvisedOnlyWhereItWouldDoTheSameJob(t *testing.T) {
	step := func(pod string, needed timeline.Ref, others ...string) *analysistest.Builder {
		b := analysistest.Step(t, result.Install, chart(append([]string{object(needed, "", ""), withPods("Job/migrate", preInstall, pod)}, others...)...))
		return stuck(lacking(b, "Job/migrate", needed))
	}
	claim := step("volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]", "PersistentVolumeClaim/data")
	expect(t, claim.Findings()).To(reports("needs PersistentVolumeClaim/data", "make Job/migrate a plain Job"))

	random := step(readsSecret, "Secret/db")
	random.Manifest[0].Random = []string{"data.password"}
	expect(t, random.Findings()).To(reports("needs Secret/db", "would get another random value"))

	account := step("serviceAccountName: migrator", "ServiceAccount/migrator", object("Role/r", "", ""),
		object("RoleBinding/b", "", "roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: migrator}]"))
	expect(t, account.Findings()).To(reports("needs ServiceAccount/migrator", "Copy RoleBinding/b and Role/r"))
}

func TestNeedsDeletedObject(t *testing.T) {
	const id, expiring = "needs-deleted-object", preInstall + ", helm.sh/hook-delete-policy: hook-succeeded"
	step := func(user timeline.Ref, objects ...string) *analysistest.Builder {
		b := analysistest.Step(t, result.Install, chart(objects...)).Created("Secret/db").Deleted("Secret/db")
		return stuck(lacking(b, user, "Secret/db"))
	}
	app, secret := withPods("Deployment/app", "", readsSecret), object("Secret/db", expiring, "")
	expect(t, step("Deployment/app", app, secret).Findings(id)).To(reports("its delete policy removes it", "make Secret/db an ordinary resource."))
	expect(t, step("Deployment/app", app, secret, withPods("Job/migrate", preInstall, readsSecret)).Findings(id)).To(reports("delete policy", "a copy under another name"))
	expect(t, step("Job/seed", secret, withPods("Job/seed", postInstall, readsSecret)).Findings(id)).To(reports("delete policy", "a post-install hook as well"))
	expect(t, step("Deployment/app", app, object("Secret/db", preInstall, "")).Findings(id)).To(ConsistOf(HaveField("Message", Not(ContainSubstring("delete policy")))))
	expect(t, step("Deployment/app", app, secret).Created("Secret/db").Findings(id)).To(BeEmpty())
}

func TestAPostDeleteHookOutlivesOrdinaryResources(t *testing.T) {
	step := func(pod string, needed timeline.Ref) []result.Finding {
		rendered := chart(withPods("Job/clean", "helm.sh/hook: post-delete", pod), object(needed, "", ""))
		return stuck(lacking(analysistest.Step(t, result.Uninstall, rendered).Previously(rendered).Deleted(needed), "Job/clean", needed)).Findings("needs-deleted-object")
	}
	expect(t, step(readsSecret, "Secret/db")).To(reports("before post-delete hooks run", "as a post-delete hook of lower weight"))
	expect(t, step("volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]", "PersistentVolumeClaim/data")).To(reports("has been deleted", "a pre-delete hook"))
}

func TestArgoCDDoesNotMakeAgainWhatListsPostDeleteAmongOtherEvents(t *testing.T) {
	rendered := chart(withPods("Job/clean", "helm.sh/hook: post-delete", readsSecret),
		object("Secret/db", `helm.sh/hook: "pre-install,post-delete", helm.sh/hook-delete-policy: hook-succeeded`, ""))
	b := analysistest.Step(t, result.Uninstall, rendered).UnderArgoCD().Previously(rendered).Deleted("Secret/db")
	b.Order.SkipsPreDelete = true // as before Argo CD 3.3
	b.Earlier, b.Events = slices.Concat(b.Earlier, b.Events), nil
	expect(t, stuck(lacking(b, "Job/clean", "Secret/db")).Findings("needs-deleted-object")).To(reports("its delete policy removes it", "whose only event is post-delete"))
}

func TestNeedsMissingObject(t *testing.T) {
	const id = "needs-missing-object"
	step := func(secret timeline.Ref) *analysistest.Builder {
		return analysistest.Step(t, result.Install, chart(withPods("Deployment/app", "", readsSecret), object(secret, "", "")))
	}
	expect(t, stuck(lacking(step("Secret/dbs").Created("Secret/dbs"), "Deployment/app", "Secret/db")).Findings(id)).To(reports("Secret/dbs (templates/all.yaml) is a few letters off", "correct the reference"))
	expect(t, stuck(lacking(step("Secret/db-conf").Created("Secret/db-conf"), "Deployment/app", "Secret/db")).Findings(id)).To(reports("no pod uses it", "if Secret/db-conf is meant"))
	expect(t, stuck(lacking(step("Secret/db"), "Deployment/app", "Secret/db")).Findings(id)).To(BeEmpty(), "the engine has yet to create it")
}
