package hooks_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/hooks"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	preUpgrade       = "helm.sh/hook: pre-upgrade"
	postDelete       = "helm.sh/hook: post-delete"
	deletedOnSuccess = ", helm.sh/hook-delete-policy: hook-succeeded"
	dialsDatabase    = "containers: [{name: main, env: [{name: DB_HOST, value: db}]}]"
)

var everyEngine = []string{"helm3", "helm4", "flux", "argocd"}

// foreseen gives the predictions of this package's rules.
func foreseen(p *analysistest.Planned) []result.Finding {
	var ids []string
	for _, rule := range hooks.Rules {
		ids = append(ids, rule.ID)
	}
	return p.Predictions(ids...)
}

func onInstall(t *testing.T, engine string, objects ...string) []result.Finding {
	t.Helper()
	return foreseen(analysistest.Plan(t, engine, result.Install, chart(objects...)))
}

func onUpgrade(t *testing.T, engine, before, after string) []result.Finding {
	t.Helper()
	return foreseen(analysistest.Plan(t, engine, result.Upgrade, after).After(before))
}

func predicts(id string, severity result.Severity, phrase string) types.GomegaMatcher {
	return And(HaveField("ID", id), HaveField("Severity", severity), HaveField("Message", ContainSubstring(phrase)))
}

func isError(id, phrase string) types.GomegaMatcher {
	return ConsistOf(predicts(id, result.Error, phrase))
}
func isWarning(id, phrase string) types.GomegaMatcher {
	return ConsistOf(predicts(id, result.Warning, phrase))
}
func isUnsettled(id string) types.GomegaMatcher { return isWarning(id, rules.NeedsARun) }

func inNamespace(namespace, rendered string) string {
	return strings.Replace(rendered, "metadata: {", "metadata: {namespace: "+namespace+", ", 1)
}

func withSpec(fields, rendered string) string {
	return strings.Replace(rendered, "spec: {", "spec: {"+fields+", ", 1)
}

func databaseIn(annotations string) string {
	return chart(object("Service/db", annotations, "spec: {selector: {app: db}, ports: [{port: 5432}]}"), withPods("Deployment/db", annotations, works))
}

func TestEveryKindOfReferenceIsFollowedToItsField(t *testing.T) {
	const mounts = "containers: [{name: main, volumeMounts: [{name: v, mountPath: /v}]}], volumes: "
	for _, c := range []struct {
		needed     timeline.Ref
		pod, field string
	}{
		{"Secret/db", readsSecret, "containers[main].envFrom[0].secretRef.name"},
		{"Secret/db", works + ", initContainers: [{name: first, env: [{name: P, valueFrom: {secretKeyRef: {name: db, key: p}}}]}]", "initContainers[first].env[P].valueFrom.secretKeyRef.name"},
		{"Secret/db", mounts + "[{name: v, secret: {secretName: db}}]", "volumes[v].secret.secretName"},
		{"ConfigMap/db", mounts + "[{name: v, projected: {sources: [{configMap: {name: db}}]}}]", "volumes[v].projected.sources[0].configMap.name"},
		{"PersistentVolumeClaim/db", works + ", volumes: [{name: v, persistentVolumeClaim: {claimName: db}}]", "volumes[v].persistentVolumeClaim.claimName"},
		{"ServiceAccount/db", works + ", serviceAccountName: db", "serviceAccountName"},
		{"ServiceAccount/db", works + ", serviceAccount: db", "serviceAccount"},
	} {
		for _, engine := range everyEngine {
			found := onInstall(t, engine, withPods("Job/migrate", preInstall, c.pod), object(c.needed, "", "data: {p: cA==}"))
			expect(t, found).To(isError("hook-needs-later-resource", "is an ordinary resource"), c.field)
			expect(t, found[0].Locations[0]).To(And(HaveField("Object", timeline.Ref("Job/migrate")), HaveField("Field", "spec.template.spec."+c.field)))
		}
	}
}

func TestAHookThatCanStartIsNoFinding(t *testing.T) {
	secret, reader := object("Secret/db", "", ""), withPods("Job/migrate", preInstall, readsSecret)
	for name, objects := range map[string][]string{
		"the user supplies it":   {reader},
		"it is optional":         {secret, withPods("Job/migrate", preInstall, "containers: [{name: main, envFrom: [{secretRef: {name: db, optional: true}}]}]")},
		"no container mounts it": {secret, withPods("Job/migrate", preInstall, works+", volumes: [{name: v, secret: {secretName: db}}]")},
		"it is an earlier hook":  {reader, object("Secret/db", preInstall+weight(-1)+deletedOnSuccess, "")},
		"the hook comes after":   {secret, withPods("Job/migrate", postInstall, readsSecret)},
		"the hook is suspended":  {secret, withSpec("suspend: true", reader)},
		"it is a test":           {secret, withPods("Job/migrate", "helm.sh/hook: test", readsSecret)},
		"it is a CronJob":        {secret, object("CronJob/migrate", preInstall, "spec: {jobTemplate: {spec: {template: {spec: {"+readsSecret+"}}}}}")},
	} {
		for _, engine := range everyEngine {
			expect(t, onInstall(t, engine, objects...)).To(BeEmpty(), name)
		}
	}
	expect(t, foreseen(analysistest.Plan(t, "helm4", result.Install, chart(secret, reader)).Beside(secret))).To(BeEmpty())
}

func TestTheOrderOfHooksIsTheEnginesOwn(t *testing.T) {
	const id = "hook-needs-later-resource"
	tie := chart(withPods("Job/a", preInstall, readsSecret), object("Secret/db", preInstall, ""))
	expect(t, onInstall(t, "helm3", tie)).To(isError(id, "breaks the tie by name"))
	expect(t, onInstall(t, "argocd", tie)).To(BeEmpty())
	expect(t, onInstall(t, "helm3", strings.Replace(tie, "name: a,", "name: db,", 1))).To(BeEmpty())

	pod := chart(object("Pod/check", preInstall, "spec: {"+readsSecret+"}"), object("Secret/db", "", ""))
	expect(t, onInstall(t, "flux", pod)).To(isError(id, "Pod/check"))

	for _, onlyArgoWaits := range []string{withPods("Job/a", "argocd.argoproj.io/hook: PreSync", readsSecret), withPods("Deployment/a", preInstall, readsSecret)} {
		expect(t, onInstall(t, "argocd", onlyArgoWaits, object("Secret/db", "", ""))).To(isError(id, "Secret/db"))
		expect(t, onInstall(t, "helm4", onlyArgoWaits, object("Secret/db", "", ""))).To(BeEmpty())
	}
}

func TestAnUpgradeHookFindsWhatTheEarlierReleaseMade(t *testing.T) {
	hook, secret := withPods("Job/migrate", preUpgrade, readsSecret), object("Secret/db", "", "")
	expect(t, onUpgrade(t, "helm4", secret, chart(hook, secret))).To(BeEmpty())
	expect(t, onUpgrade(t, "helm4", object("Secret/other", "", ""), chart(hook, secret))).To(isError("hook-needs-later-resource", "Secret/db"))
	expect(t, onInstall(t, "helm4", hook, secret)).To(BeEmpty())
	expect(t, onInstall(t, "argocd", hook, secret)).To(ConsistOf(
		predicts("hook-needs-later-resource", result.Error, "including the first"), predicts("hook-out-of-turn", result.Warning, "this install runs it")))
}

func TestWhatAHookMayDoWithoutIsUnsettled(t *testing.T) {
	pulls := withPods("Job/migrate", preInstall, works+", imagePullSecrets: [{name: db}]")
	expect(t, onInstall(t, "helm4", pulls, object("Secret/db", "", ""))).To(isUnsettled("hook-needs-later-resource"))
	expect(t, onInstall(t, "helm4", pulls)).To(BeEmpty())

	reader := withPods("Job/migrate", preInstall, readsSecret)
	expect(t, onInstall(t, "helm4", reader, object("ExternalSecret/vault", "", "spec: {target: {name: db}}"))).To(isUnsettled("hook-needs-later-resource"))
	expect(t, onInstall(t, "helm4", reader, object("ExternalSecret/db", preInstall+weight(-1), ""))).To(BeEmpty())
}

func TestAHookIsGoneAfterItsDeletePolicyActs(t *testing.T) {
	const id = "needs-deleted-object"
	secret := object("Secret/db", preInstall+weight(-1)+deletedOnSuccess, "")
	app := withPods("Deployment/app", "", readsSecret)
	expect(t, onInstall(t, "helm3", secret, app)).To(isError(id, "its delete policy removes it"))
	expect(t, onInstall(t, "argocd", secret, app)).To(isWarning(id, "Pods that start after that"))
	expect(t, onInstall(t, "helm3", object("Secret/db", preInstall, ""), app)).To(BeEmpty())

	twice := withPods("Job/migrate", `helm.sh/hook: "pre-install,post-install"`, readsSecret)
	expect(t, onInstall(t, "helm3", secret, twice)).To(isError(id, "Job/migrate"))
	expect(t, onInstall(t, "argocd", secret, twice)).To(BeEmpty())

	nightly := object("CronJob/report", "", "spec: {jobTemplate: {spec: {template: {spec: {"+readsSecret+"}}}}}")
	expect(t, onInstall(t, "helm3", secret, nightly)).To(isWarning(id, "CronJob/report"))
}

func TestAPostDeleteHookFindsOnlyWhatIsKept(t *testing.T) {
	uninstall := func(engine string, objects ...string) []result.Finding {
		return foreseen(analysistest.Plan(t, engine, result.Uninstall, chart(objects...)))
	}
	hook := withPods("Job/deregister", postDelete, readsSecret)
	for _, engine := range everyEngine {
		expect(t, uninstall(engine, hook, object("Secret/db", "", ""))).To(isError("needs-deleted-object", "deleted before post-delete hooks"))
		expect(t, uninstall(engine, hook, object("Secret/db", postDelete+weight(-1), ""))).To(BeEmpty())
	}
	expect(t, uninstall("helm4", hook, object("Secret/db", "helm.sh/resource-policy: keep", ""))).To(BeEmpty())
	expect(t, uninstall("helm4", withPods("Job/drain", "helm.sh/hook: pre-delete", readsSecret), object("Secret/db", "", ""))).To(BeEmpty())
}

func TestAResourceThatBecomesAHookIsPruned(t *testing.T) {
	app := withPods("Deployment/app", "", readsSecret)
	before, after := chart(app, object("Secret/db", "", "")), chart(app, object("Secret/db", `helm.sh/hook: "pre-install,pre-upgrade"`, ""))
	expect(t, onUpgrade(t, "helm4", before, after)).To(isWarning("needs-deleted-object", "no longer an ordinary resource"))
	expect(t, onUpgrade(t, "argocd", before, after)).To(BeEmpty())
	expect(t, onUpgrade(t, "helm4", chart(app, object("Secret/db", "helm.sh/resource-policy: keep", "")), after)).To(BeEmpty())
}

func TestAMissingObjectIsTheUsersUnlessTheChartMeantToHaveIt(t *testing.T) {
	const id = "needs-missing-object"
	reads := func(name string) string {
		return withPods("Deployment/app", "", "containers: [{name: main, envFrom: [{secretRef: {name: "+name+"}}]}]")
	}
	expect(t, onInstall(t, "helm4", reads("tokens"), object("Secret/token", "", ""))).To(isUnsettled(id))
	expect(t, onInstall(t, "helm4", reads("token-2"), object("Secret/token-1", "", ""))).To(BeEmpty())
	expect(t, onInstall(t, "helm4", reads("licence"), object("Secret/token", "", ""))).To(BeEmpty())
	expect(t, onInstall(t, "helm4", inNamespace("other", reads("token")), object("Secret/token", "", ""))).To(isWarning(id, "only what is in its own"))
	expect(t, onInstall(t, "helm4", inNamespace("default", reads("token")), object("Secret/token", "", ""))).To(BeEmpty())
	expect(t, onInstall(t, "helm4", reads("token"), object("Secret/token", preUpgrade, ""))).To(isError(id, "is a pre-upgrade hook"))

	p := analysistest.Plan(t, "helm4", result.Upgrade, chart(reads("token"), object("Secret/token", preInstall, "")))
	p.Leftovers = p.Manifest[1:]
	expect(t, foreseen(p)).To(BeEmpty())
}

func TestAPostHookComesTooLateOnlyForAnEngineThatWaits(t *testing.T) {
	const id = "needs-post-hook"
	secret, app := object("Secret/db", postInstall, ""), withPods("Deployment/app", "", readsSecret)
	for _, engine := range everyEngine {
		expect(t, onInstall(t, engine, secret, app)).To(isError(id, "only after Deployment/app is ready"))
		expect(t, onInstall(t, engine, secret, withSpec("replicas: 0", app))).To(BeEmpty())
	}
	expect(t, onInstall(t, "helm3+nowait", secret, app)).To(BeEmpty())
	expect(t, onInstall(t, "helm3", secret, withPods("Job/plain", "", readsSecret))).To(BeEmpty())
	expect(t, onInstall(t, "flux", secret, withPods("Job/plain", "", readsSecret))).To(isError(id, "Job/plain"))

	writer := func(name, hook string) string {
		return withPods(timeline.NewRef("Job", name), hook, "containers: [{name: main, args: [--secret-name=db]}]")
	}
	expect(t, onInstall(t, "helm4", app, defaultMayEdit(), writer("patch", postInstall))).To(isUnsettled(id))
	expect(t, onInstall(t, "helm4", app, defaultMayEdit(), writer("patch", postInstall), writer("create", preInstall))).To(BeEmpty())
}

func TestAHookThatIsGivenALaterServicesAddress(t *testing.T) {
	for _, engine := range everyEngine {
		expect(t, onInstall(t, engine, withPods("Job/migrate", preInstall, dialsDatabase), databaseIn(""))).To(isUnsettled("hook-needs-later-service"))
		expect(t, onInstall(t, engine, withPods("Job/migrate", postInstall, dialsDatabase), databaseIn(""))).To(BeEmpty())
	}
	for _, pod := range []string{
		"containers: [{name: main, env: [{name: DB_USER, value: db}]}]",
		"containers: [{name: main, env: [{name: DB_HOST, value: db.elsewhere.svc}]}]",
		"containers: [{name: main, image: webhook-certgen, args: [--host=db.default.svc]}]",
	} {
		expect(t, onInstall(t, "helm4", withPods("Job/migrate", preInstall, pod), databaseIn(""))).To(BeEmpty(), pod)
	}
	expect(t, onUpgrade(t, "helm4", databaseIn(""), chart(withPods("Job/migrate", preUpgrade, dialsDatabase), databaseIn("")))).To(BeEmpty())
}

func TestWhatWaitsForALaterWave(t *testing.T) {
	const id = "needs-later-wave"
	app := withPods("Deployment/app", "", readsSecret)
	claimUser := withPods("Deployment/app", wave(1), works+", volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]")
	gated := withPods("Deployment/app", "", works+", initContainers: [{name: gate, command: [kubectl, wait, job/migrate]}]")
	for rendered, want := range map[string]types.GomegaMatcher{
		chart(app, object("Secret/db", wave(1), "")):                              isError(id, "in sync wave 1"),
		chart(app, object("Secret/db", `helm.sh/hook-weight: "5"`, "")):           isError(id, "by its helm.sh/hook-weight"),
		chart(withPods("Job/migrate", "", dialsDatabase), databaseIn(wave(1))):    isUnsettled(id),
		chart(gated, withPods("Job/migrate", wave(1), works)):                     isUnsettled(id),
		chart(claimUser, object("PersistentVolumeClaim/data", "", "")):            isUnsettled(id),
		chart(claimUser, object("PersistentVolumeClaim/data", wave(1), "")):       BeEmpty(),
		chart(app, object("Secret/db", wave(-1), "")):                             BeEmpty(),
		chart(withPods("Deployment/app", "", dialsDatabase), databaseIn(wave(1))): BeEmpty(),
	} {
		expect(t, onInstall(t, "argocd", rendered)).To(want, rendered)
		expect(t, onInstall(t, "flux", rendered)).To(BeEmpty(), rendered)
	}
	readsKey := withPods("Deployment/app", "", "containers: [{name: main, env: [{name: T, valueFrom: {secretKeyRef: {name: db, key: token}}}]}]")
	before := chart(app, object("Secret/db", "", "stringData: {pass: a}"))
	expect(t, onUpgrade(t, "argocd", before, chart(readsKey, object("Secret/db", wave(1), "stringData: {token: b}")))).To(isError(id, "the key token"))
	expect(t, onUpgrade(t, "argocd", before, chart(app, object("Secret/db", wave(1), "")))).To(BeEmpty())
}

func TestEachEngineHasItsOwnTroubleWithASharedName(t *testing.T) {
	const id = "hook-shares-name"
	twice := func(annotations string) string {
		return chart(object("ConfigMap/settings", "", ""), object("ConfigMap/settings", annotations, ""))
	}
	expect(t, onInstall(t, "flux", twice(preInstall+deletedOnSuccess))).To(isError(id, "refuses a duplicate"))
	expect(t, onInstall(t, "argocd", twice(preInstall+deletedOnSuccess))).To(isError(id, "keeps only the hook"))
	expect(t, onInstall(t, "helm3", twice(preInstall+deletedOnSuccess))).To(isWarning(id, "gets past it"))
	expect(t, onInstall(t, "helm3", twice(preInstall))).To(isError(id, "still exists"))
	expect(t, onInstall(t, "helm4", twice(preInstall))).To(isWarning(id, "gets past it"))
	expect(t, onInstall(t, "helm4", twice(postInstall+deletedOnSuccess))).To(isError(id, "removes it"))
	expect(t, onInstall(t, "helm4", object("ConfigMap/a", preInstall, ""), object("ConfigMap/a", postInstall, ""))).To(BeEmpty())
}

func TestHooksThatAnEngineRerunsSkipsOrMoves(t *testing.T) {
	step := func(engine string, action result.Action, objects ...string) []result.Finding {
		return foreseen(analysistest.Plan(t, engine, action, chart(objects...)).After(chart(objects...)))
	}
	job := func(annotations string) string { return withPods("Job/work", annotations, works) }
	expect(t, step("argocd", result.Upgrade, job(preInstall), object("ServiceAccount/work", preInstall, ""))).To(isWarning("install-hook-reran", "Job/work"))
	expect(t, step("flux", result.Upgrade, job(preInstall))).To(BeEmpty())
	expect(t, step("argocd", result.Upgrade, job(`helm.sh/hook: "pre-install,pre-upgrade"`))).To(BeEmpty())

	expect(t, onInstall(t, "argocd", job(postInstall+", argocd.argoproj.io/hook: PreSync"))).To(isWarning("hook-out-of-turn", "at different points"))
	expect(t, onInstall(t, "argocd", job(postInstall+", argocd.argoproj.io/hook: PostSync"))).To(BeEmpty())
	expect(t, onInstall(t, "argocd", job(`helm.sh/hook: "post-install,pre-upgrade"`))).To(isWarning("hook-out-of-turn", "both before and after"))

	expect(t, step("flux", result.Rollback, job("helm.sh/hook: pre-rollback"))).To(isWarning("hook-skipped", "deploying the earlier chart again"))
	expect(t, step("helm4", result.Rollback, job("helm.sh/hook: pre-rollback"))).To(BeEmpty())
	expect(t, step("flux", result.Rollback, job(preUpgrade))).To(BeEmpty())

	drain := analysistest.Plan(t, "argocd", result.Uninstall, job("helm.sh/hook: pre-delete"))
	drain.Order.SkipsPreDelete = true
	expect(t, foreseen(drain)).To(isWarning("hook-skipped", "Before 3.3"))
	drain.Order.SkipsPreDelete = false
	expect(t, foreseen(drain)).To(BeEmpty())

	changed := withPods("Job/work", preUpgrade, "containers: [{name: main, args: [new]}]")
	expect(t, onUpgrade(t, "argocd+auto", job(preUpgrade), changed)).To(isWarning("hook-skipped", "does not start an automated sync"))
	expect(t, onUpgrade(t, "argocd+auto", job(preUpgrade), chart(changed, object("ConfigMap/sum", "", "")))).To(BeEmpty())

	conditional := analysistest.Plan(t, "argocd", result.Upgrade, object("ConfigMap/a", "", ""))
	conditional.Unrendered = analysistest.Step(t, result.Upgrade, job(preUpgrade)).Manifest
	expect(t, foreseen(conditional)).To(isWarning("never-rendered", "Job/work"))
}

func TestAJobNamedByRevisionRunsOnlyWhenItsNameChanges(t *testing.T) {
	upgrade := func(after string) []result.Finding {
		p := analysistest.Plan(t, "argocd", result.Upgrade, after).After(withPods("Job/seed-1", "", works))
		p.Manifest[0].NamedByRevision = true
		return p.Predictions("job-not-rerun")
	}
	expect(t, upgrade(withPods("Job/seed-1", "", works))).To(isError("job-not-rerun", ".Release.Revision"))
	expect(t, upgrade(withSpec("ttlSecondsAfterFinished: 60", withPods("Job/seed-1", "", works)))).To(isWarning("job-not-rerun", "TTL of 60 s"))
	expect(t, upgrade(withPods("Job/seed-2", "", works))).To(BeEmpty())
	expect(t, upgrade(withPods("Job/seed-1", `argocd.argoproj.io/sync-options: "Force=true,Replace=true"`, works))).To(BeEmpty())
}

func TestATTLTroublesEachEngineInItsOwnWay(t *testing.T) {
	const id = "job-deleted-by-ttl"
	job := func(annotations string, ttl int) string {
		return chart(withSpec(fmt.Sprintf("ttlSecondsAfterFinished: %d", ttl), withPods("Job/migrate", annotations, works)), withPods("Deployment/app", "", works))
	}
	expect(t, onInstall(t, "argocd", job("", 3600))).To(isWarning(id, "out of sync"))
	expect(t, onInstall(t, "helm4", job("", 0))).To(isUnsettled(id))
	expect(t, onInstall(t, "helm4", job("", 3600))).To(BeEmpty())
	expect(t, onInstall(t, "helm3", job("", 0))).To(BeEmpty())
	expect(t, onInstall(t, "flux", job(preInstall, 0))).To(isWarning(id, "may never notice"))
	expect(t, onInstall(t, "flux", job(preInstall, 60))).To(BeEmpty())
	expect(t, onInstall(t, "argocd", job(preInstall, 0))).To(BeEmpty())
}

func TestASidecarIsSuspectedUnlessSomethingStopsIt(t *testing.T) {
	expect(t, onInstall(t, "helm4", withPods("Job/a", preInstall, "containers: [{name: main}, {name: proxy}]"))).To(isUnsettled("sidecar-never-ends"))
	for _, pod := range []string{
		"containers: [{name: main}, {name: second}]",
		"containers: [{name: main}], initContainers: [{name: proxy, restartPolicy: Always}]",
		`containers: [{name: main, args: ["migrate; curl -XPOST localhost:9091/quitquitquit"]}, {name: proxy}]`,
	} {
		expect(t, onInstall(t, "helm4", withPods("Job/a", preInstall, pod))).To(BeEmpty(), pod)
	}
}

func TestADeadlockIsSuspectedOnlyWithASignThatThePodsNeedTheHook(t *testing.T) {
	const id = "post-hook-deadlock"
	migrations := withPods("Job/run-migrations", postInstall, works)
	gated := withPods("Deployment/app", "", works+", initContainers: [{name: wait-for-migrations}]")
	expect(t, onInstall(t, "helm4", migrations, gated)).To(isUnsettled(id))
	expect(t, onInstall(t, "helm4+nowait", migrations, gated)).To(BeEmpty())
	expect(t, onInstall(t, "helm4", migrations, withPods("Deployment/app", "", works))).To(BeEmpty())

	members := withPods("StatefulSet/db", "", "containers: [{name: db, readinessProbe: {tcpSocket: {port: 5432}}}]")
	service := object("Service/db", "", "spec: {selector: {app: db}}")
	expect(t, onInstall(t, "flux", withPods("Job/init", postInstall, dialsDatabase), members, withSpec("publishNotReadyAddresses: true", service))).To(isUnsettled(id))
	expect(t, onInstall(t, "flux", withPods("Job/init", postInstall, dialsDatabase), members, service)).To(BeEmpty())
}
