package pods_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	podSecurity = "refused-by-pod-security"
	privileged  = "securityContext: {privileged: true},"
	nightly     = `---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {schedule: "@daily",
  jobTemplate: {spec: {template: {spec: {hostPID: true, restartPolicy: Never, containers: [{name: a, image: a}]}}}}}}
`
)

func namespace(name, level string) string {
	return "---\n{apiVersion: v1, kind: Namespace, metadata: {name: " + name + ",\n" +
		"  labels: {pod-security.kubernetes.io/enforce: " + level + "}}}\n"
}

func under(level string, p *analysistest.Planned) []result.Finding {
	p.PodSecurity = map[string]apiserver.PodSecurity{"default": {Level: level}}
	return p.Predictions(podSecurity)
}

func TestPodSecurityIsForeseenForThePodsThatAStepMakes(t *testing.T) {
	g := NewWithT(t)
	plan := func(action result.Action, rendered string) []result.Finding {
		return under("baseline", analysistest.Plan(t, "helm4", action, rendered))
	}
	g.Expect(plan(result.Install, deployment("", "", privileged))).To(And(only(podSecurity, "privileged: container"), severity(result.Error)))
	g.Expect(plan(result.Install, nightly)).To(And(only(podSecurity, "no run of the CronJob"), severity(result.Error)))
	g.Expect(plan(result.Test, hookJob("test", privileged))).To(only(podSecurity, "Job/migrate"))
	g.Expect(plan(result.Uninstall, hookJob("pre-delete", privileged))).To(only(podSecurity, "Job/migrate"))
	controller := strings.Replace(deployment("", "", privileged), "apps/v1\nkind: Deployment", "v1\nkind: ReplicationController", 1)
	g.Expect(plan(result.Install, controller)).To(only(podSecurity))

	for name, rendered := range map[string]string{
		"it complies":       deployment("", "", ""),
		"it has no replica": deployment("replicas: 0,", "", privileged),
		"it is suspended":   strings.Replace(nightly, "schedule:", "suspend: true, schedule:", 1),
		"a hook for later":  hookJob("pre-upgrade", privileged),
		"another namespace": strings.Replace(deployment("", "", privileged), "{name: app}", "{name: app, namespace: other}", 1),
		"a custom resource": strings.Replace(deployment("", "", privileged), "apps/v1", "example.com/v1", 1),
		"a malformed pod":   deployment("", "hostPID: [],", privileged),
	} {
		g.Expect(plan(result.Install, rendered)).To(BeEmpty(), name)
	}
}

func TestTheLevelIsThatOfTheNamespaceWhenThePodIsMade(t *testing.T) {
	g := NewWithT(t)
	web := deployment("", "", privileged)
	install := func(rendered string) *analysistest.Planned {
		return analysistest.Plan(t, "helm4", result.Install, rendered)
	}
	g.Expect(under("", install(web))).To(BeEmpty())
	g.Expect(under("", install(namespace("default", "baseline")+web))).To(only(podSecurity, "baseline level"))
	g.Expect(under("", install(web).Beside(namespace("default", "baseline")))).To(only(podSecurity, "baseline level"))
	g.Expect(under("", install(namespace("other", "baseline")+web))).To(BeEmpty())
	g.Expect(under("", install(namespace("default", "strict")+web))).To(BeEmpty(), "the namespace itself is refused")
	g.Expect(under("", install(namespace("default", "baseline")+hookJob("pre-install", privileged)))).To(BeEmpty(), "the label comes later")
	g.Expect(under("baseline", install(web).Beside(namespace("default", "privileged")))).To(only(podSecurity, "baseline level"))
	g.Expect(under("baseline", install(web).Beside(namespace("default", "restricted")))).To(only(podSecurity, "restricted level"))
}

func TestPodsThatRunOutlastARaisedLevel(t *testing.T) {
	g := NewWithT(t)
	web := deployment("", "", privileged)
	upgrade := func(before, after string) []result.Finding {
		planned := analysistest.Plan(t, "helm4", result.Upgrade, namespace("default", "baseline")+after)
		return under("", planned.After(namespace("default", before)+web))
	}
	g.Expect(upgrade("privileged", web)).To(And(only(podSecurity, "They stay"), severity(result.Warning)))
	g.Expect(upgrade("privileged", deployment("", "", "args: [new], "+privileged))).To(severity(result.Error))
	g.Expect(upgrade("baseline", web)).To(severity(result.Error))
}

func TestEachCheckOfPodSecurityPointsToItsFieldAndHasAFix(t *testing.T) {
	const pod, container = "spec.template.spec", "spec.template.spec.containers[app]"
	const sound = "runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}"
	for _, c := range []struct{ level, pod, container, field, fix string }{
		{"baseline", "hostIPC: true,", "", pod + ".hostIPC", "remove hostIPC: true"},
		{"baseline", "", "ports: [{containerPort: 80, hostPort: 80}],", container + ".ports", "no hostPort"},
		{"baseline", "volumes: [{name: app, hostPath: {path: /}}],", "", pod + ".volumes[app].hostPath", "emptyDir"},
		{"baseline", "securityContext: {sysctls: [{name: kernel.msgmax, value: '1'}]},", "", pod + ".securityContext.sysctls", "sysctls"},
		{"baseline", "securityContext: {seLinuxOptions: {user: root}},", "", pod + ".securityContext.seLinuxOptions", "seLinuxOptions"},
		{"baseline", "securityContext: {windowsOptions: {hostProcess: true}},", "",
			pod + ".securityContext.windowsOptions.hostProcess", "hostProcess"},
		{"baseline", "initContainers: [{name: a, image: a, " + privileged + "}],", "",
			pod + ".initContainers[a].securityContext.privileged", "privileged"},
		{"baseline", "", "securityContext: {capabilities: {add: [NET_ADMIN]}},",
			container + ".securityContext.capabilities.add", "capabilities.add"},
		{"baseline", "", "securityContext: {appArmorProfile: {type: Unconfined}},",
			container + ".securityContext.appArmorProfile", "AppArmor"},
		{"baseline", "", "securityContext: {seccompProfile: {type: Unconfined}},",
			container + ".securityContext.seccompProfile", "RuntimeDefault"},
		{"baseline", "", "securityContext: {procMount: Unmasked},", container + ".securityContext.procMount", "procMount"},
		{"baseline", "", "livenessProbe: {tcpSocket: {host: other, port: 80}},", container, "remove host"},
		{"restricted", "", "", container + ".securityContext.allowPrivilegeEscalation", "drop: [ALL]"},
		{"restricted", "securityContext: {runAsUser: 0},", "securityContext: {" + sound + "},", pod + ".securityContext.runAsUser", "non-zero"},
		{"restricted", "volumes: [{name: a, nfs: {server: a, path: /}}],", "securityContext: {" + sound + "},", pod + ".volumes[a]", "claim"},
	} {
		found := under(c.level, analysistest.Plan(t, "helm4", result.Install, deployment("", c.pod, c.container)))
		located := HaveEach(HaveField("Locations", ContainElement(HaveField("Field", c.field))))
		NewWithT(t).Expect(found).To(And(only(podSecurity), fix(c.fix), located))
	}
}

func TestWhatARunDoesNotPutToTheServerIsJudgedByTheLibrary(t *testing.T) {
	g := NewWithT(t)
	findings := func(level string, standIn bool, rendered string) []result.Finding {
		b := installed(t, rendered)
		if b.Live.Has(app) {
			b.UnreadyPod(app, running()).With(app, func(o *state.Object) { o.Workload.Ready = 1 })
			b.With(appPod, func(o *state.Object) { o.Pod.Ready = true })
		}
		b.StandIn, b.PodSecurity = standIn, map[string]apiserver.PodSecurity{"": {Level: level}}
		return b.Claims(result.Succeeded, "").Findings()
	}
	g.Expect(findings("baseline", false, nightly)).To(only(podSecurity, "CronJob/nightly", "hostPID"))
	g.Expect(findings("privileged", false, nightly)).To(BeEmpty())

	hooked := deployment("", "", "lifecycle: {preStop: {httpGet: {host: other, port: 80}}},")
	g.Expect(findings("baseline", true, hooked)).To(only(podSecurity, "lifecycle host"))
	g.Expect(findings("baseline", false, hooked)).To(BeEmpty(), "the server has admitted the real pod")
}
