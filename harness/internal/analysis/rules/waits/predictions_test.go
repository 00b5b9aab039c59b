package waits_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/waits"
	"github.com/seatrial/seatrial/harness/result"
)

// rendered is an object. Annotations and rest are the insides of YAML flow maps.
func rendered(ref, annotations, rest string) string {
	kind, name, _ := strings.Cut(ref, "/")
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, annotations: {%s}}, %s}\n---\n", kind, name, annotations, rest)
}

// running renders a Job or a workload, whose pods have the label app: NAME.
func running(ref, annotations, pod string) string {
	_, name, _ := strings.Cut(ref, "/")
	return rendered(ref, annotations, fmt.Sprintf("spec: {template: {metadata: {labels: {app: %s}}, spec: {%s}}}", name, pod))
}

func gatedBy(account, command string) string {
	return running("Deployment/app", "", fmt.Sprintf("serviceAccountName: %q, containers: [{name: app}], initContainers: [{name: gate, command: [sh, -c, %q]}]", account, command))
}

func postgres(selector, target string) string {
	return running("Deployment/postgres", "", "containers: [{name: db, ports: [{name: sql, containerPort: 8080}]}]") +
		rendered("Service/postgres", "", fmt.Sprintf("spec: {selector: {app: %s}, ports: [{name: main, port: 5432, targetPort: %s}]}", selector, target))
}

func permissions(annotations string) string {
	return rendered("Role/jobs", annotations, "rules: [{apiGroups: [batch], resources: [jobs], verbs: [get]}]") +
		rendered("RoleBinding/jobs", annotations, "roleRef: {kind: Role, name: jobs}, subjects: [{kind: ServiceAccount, name: gate}]")
}

func foreseen(p *analysistest.Planned) []result.Finding {
	var ids []string
	for _, rule := range waits.Rules {
		ids = append(ids, rule.ID)
	}
	return p.Predictions(ids...)
}

func warns(id, phrase string) types.GomegaMatcher {
	return ConsistOf(And(HaveField("ID", id), HaveField("Severity", result.Warning), HaveField("Message", ContainSubstring(phrase))))
}

func expectOnInstall(t *testing.T, engine string, cases map[string]types.GomegaMatcher) {
	t.Helper()
	for chart, want := range cases {
		NewWithT(t).Expect(foreseen(analysistest.Plan(t, engine, result.Install, chart))).To(want, chart)
	}
}

func TestAServiceThatLeadsNowhereIsForeseen(t *testing.T) {
	dangling := postgres("database", "sql")
	expectOnInstall(t, "helm4", map[string]types.GomegaMatcher{
		postgres("postgres", "sql"):  BeEmpty(),
		postgres("postgres", "8080"): BeEmpty(),
		dangling:                     warns("service-selects-nothing", "The nearest pods are those of Deployment/postgres"),
		postgres("postgres", "pg"):   warns("service-wrong-port", "has a port of that name"),
		postgres("postgres", "8081"): warns("service-wrong-port", "Only a run"),

		rendered("Service/others", "", "spec: {selector: {app: others}}"):                                                    BeEmpty(),
		dangling + "{apiVersion: db.example.com/v1, kind: Cluster, metadata: {name: database}}":                              BeEmpty(),
		dangling + rendered("Role/operator", "", "rules: [{apiGroups: [apps], resources: [statefulsets], verbs: [create]}]"): BeEmpty(),
	})
	g := NewWithT(t)
	g.Expect(foreseen(analysistest.Plan(t, "helm4", result.Install, dangling).Beside(running("Deployment/database", "", "containers: [{name: db, ports: [{name: sql, containerPort: 1}]}]")))).To(BeEmpty())
	g.Expect(foreseen(analysistest.Plan(t, "helm4", result.Install, dangling))[0].Locations[0].Field).To(Equal("spec.selector"))
	g.Expect(foreseen(analysistest.Plan(t, "helm4", result.Install, postgres("postgres", "pg")))[0].Locations[0].Field).To(Equal("spec.ports[main].targetPort"))
}

func TestAnAddressIsCheckedAgainstTheChartsServices(t *testing.T) {
	sound := postgres("postgres", "sql")
	waitsFor := func(address string) string { return gatedBy("", "until nc -z "+address+"; do sleep 1; done") }
	told := func(url string) string {
		return running("Deployment/app", "", "containers: [{name: app, env: [{name: DATABASE_URL, value: '"+url+"'}]}]")
	}
	idle := strings.Replace(sound, "spec: {template", "spec: {replicas: 0, template", 1)
	ownPod := running("Deployment/app", "", `containers: [{name: proxy, image: proxy, ports: [{containerPort: 5432}]}], initContainers: [{name: gate, args: ["until nc -z localhost 5432"]}]`)
	expectOnInstall(t, "helm4", map[string]types.GomegaMatcher{
		sound + waitsFor("postgres 5432"):             BeEmpty(),
		sound + waitsFor("postgres.default.svc 5432"): BeEmpty(),
		sound + waitsFor("users-own-database 5432"):   BeEmpty(),
		sound + waitsFor("postgres.example 1"):        BeEmpty(),
		sound + waitsFor("postgres 8080"):             warns("service-wrong-port", "has no port 8080, only 5432"),
		sound + waitsFor("postgress 5432"):            warns("init-no-such-host", "a few letters off"),
		sound + waitsFor("postgres.prod.svc 5432"):    warns("init-no-such-host", "in the namespace default"),
		sound + told("pg://user@postgres:5432/app"):   BeEmpty(),
		sound + told("pg://user@postgres:5433/app"):   warns("service-wrong-port", "has no port 5433"),
		sound + told("pg://user@postgre:5432/app"):    warns("container-no-such-host", "a few letters off"),
		idle + waitsFor("postgres 5432"):              warns("service-not-ready", "zero replicas"),
		ownPod:                                        warns("init-refused", "its own pod"),

		waitsFor("app 80") + rendered("Service/app", "", "spec: {selector: {app: app}, ports: [{port: 80}]}"): warns("service-not-ready", "Deployment/app itself"),
	})
}

func TestAGateNeedsItsJobAndThePermissionToReadIt(t *testing.T) {
	const asks, works = "kubectl wait --for=condition=complete job/migrate", "containers: [{name: main}]"
	job, account := running("Job/migrate", "", works), rendered("ServiceAccount/gate", "", "")
	gate := gatedBy("gate", asks) + account + permissions("")
	expectOnInstall(t, "helm4", map[string]types.GomegaMatcher{
		gate + job:                       BeEmpty(),
		gatedBy("users-own", asks) + job: BeEmpty(),
		gatedBy("", asks) + job:          warns("init-forbidden", "no RoleBinding gives its ServiceAccount, default"),
		gatedBy("", asks) + job + account + permissions(""): warns("init-forbidden", "no pod runs as it"),

		running("Job/check", "", "containers: [{name: main, command: [kubectl, get, pods]}]"): warns("container-forbidden", "about pods"),

		gate: warns("init-waits-for-job", "which the chart does not create"),
		gate + running("Job/migrate", "helm.sh/hook: pre-install", works):                                             BeEmpty(),
		gate + running("Job/migrate", "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded", works): warns("init-waits-for-job", "deleted by then"),
		gate + running("Job/migrate", "helm.sh/hook: post-install", works):                                            warns("init-waits-for-job", "only after it has waited"),
		gate + running("Job/migrate", "helm.sh/hook: pre-upgrade", works):                                             warns("init-waits-for-job", "does not run"),
		gate + strings.Replace(job, "spec: {", "spec: {ttlSecondsAfterFinished: 100, ", 1):                            warns("init-waits-for-job", "on a restart"),
	})
}

func TestAHooksPermissionsMustComeBeforeIt(t *testing.T) {
	const early, tied = `helm.sh/hook: pre-install, helm.sh/hook-weight: "-1"`, "helm.sh/hook: pre-install"
	hook := running("Job/check", tied, "serviceAccountName: gate, containers: [{name: main}]") + rendered("ServiceAccount/gate", early, "")
	tokenless := strings.Replace(hook, "containers:", "automountServiceAccountToken: false, containers:", 1)
	expectOnInstall(t, "helm4", map[string]types.GomegaMatcher{
		hook:                        BeEmpty(),
		hook + permissions(early):   BeEmpty(),
		tokenless + permissions(""): BeEmpty(),
		hook + permissions(""):      warns("container-forbidden", "only after it has waited for Job/check"),
		hook + permissions(tied):    warns("container-forbidden", "RoleBinding/jobs"),
	})
	expectOnInstall(t, "argocd", map[string]types.GomegaMatcher{hook + permissions(tied): BeEmpty()})

	cleanUp := strings.ReplaceAll(hook, "pre-install", "post-delete") + permissions("")
	NewWithT(t).Expect(foreseen(analysistest.Plan(t, "helm4", result.Uninstall, cleanUp))).To(warns("container-forbidden", "has been deleted"))
}
