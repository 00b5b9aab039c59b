package diagnose_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	helmrelease "helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/result"
)

func broken(findings ...OmegaMatcher) OmegaMatcher {
	return answers(result.Succeeded, result.Unhealthy, findings...)
}

func sound(findings ...OmegaMatcher) OmegaMatcher {
	return answers(result.Succeeded, result.Healthy, findings...)
}

func TestRestartsCountOnlyWhileTheyGoOn(t *testing.T) {
	for name, c := range map[string]struct {
		status string
		want   OmegaMatcher
	}{
		"out of memory every two hours": {running("<1h>", restarted(100, "OOMKilled", "<3h>", "<1h>")), broken(finding("out-of-memory", result.Error))},
		"often, and calm for now": {
			running("<5h>", restarted(50, "Error", "<6h>", "<5h>")), sound(finding("keeps-restarting", result.Warning, saying("restarted 50 times"))),
		},
		"out of memory once":      {running("<2h>", restarted(1, "OOMKilled", "<240h>", "<2h>")), sound(finding("keeps-restarting", result.Warning, saying("memory")))},
		"only at its start":       {running("<239h55m>", restarted(5, "Error", "<239h56m1s>", "<239h56m>")), sound()},
		"once, after a bad start": {running("<1h>", restarted(4, "Error", "<239h>", "<1h>")), sound()},
		"with its node":           {running("<10m>", restarted(60, "Unknown", "<3h>", "<11m>")), sound()},
	} {
		step := deployed(t, web(plainPod)).with(readyWeb(plainPod), podOf("Deployment/web", "web-1", "a", "<240h>", plainPod, c.status)).step()
		NewWithT(t).Expect(step).To(c.want, name)
	}
}

func TestOnlyADeploymentThatNeverWorkedIsAFalseSuccess(t *testing.T) {
	crashing := func(created string, restarts int) result.Step {
		status := waiting("<3m>", "CrashLoopBackOff", restarted(restarts, "Error", "<3m2s>", "<3m>"))
		return deployed(t, web(plainPod)).with(unreadyWeb(plainPod), podOf("Deployment/web", "web-1", "a", created, plainPod, status)).step()
	}
	g, crash := NewWithT(t), finding("container-crashing", result.Error)
	g.Expect(crashing("<240h>", 2850)).To(broken(crash, finding("false-success", result.Error)), "every five minutes from the start")
	g.Expect(crashing("<240h>", 12)).To(broken(crash), "the same pod, for the last hour")
	g.Expect(crashing("<1h>", 16)).To(broken(crash), "a later pod")
}

func TestEvictionsAreAnErrorIfTheyRecur(t *testing.T) {
	const message = `Usage of EmptyDir volume \"cache\" exceeds the limit \"1Gi\".`
	evicted := func(name, template, at string) string {
		return podOf("Deployment/web", name, template, at, plainPod, `phase: Failed, reason: Evicted, message: "`+message+`"`)
	}
	step := func(pods ...string) result.Step {
		return deployed(t, web(plainPod)).with(readyWeb(plainPod), soundPod(plainPod)).with(pods...).step()
	}
	g := NewWithT(t)
	g.Expect(step(evicted("web-2", "a", "<3h>"), evicted("web-3", "a", "<1h>"))).To(broken(finding("pod-evicted", result.Error, saying("volume cache"))))
	g.Expect(step(evicted("web-2", "a", "<3h>"))).To(sound(finding("pod-evicted", result.Warning)))
	g.Expect(step(evicted("web-2", "a", "<100h>"))).To(sound(finding("pod-evicted", result.Info)))
	g.Expect(step(evicted("web-2", "earlier", "<3h>"))).To(sound())
}

func TestAStatefulSetsEvictedPodIsKnownByItsWarning(t *testing.T) {
	step := deployed(t, workload("StatefulSet", 1, plainPod, "", "")).with(
		workload("StatefulSet", 1, plainPod, "", "replicas: 1, updatedReplicas: 1, readyReplicas: 1"),
		podOf("StatefulSet/web", "web-0", "a", "<9m>", plainPod, running("<9m>", "")),
		`{apiVersion: v1, kind: Event, metadata: {name: web-0.1}, type: Warning, reason: Evicted, firstTimestamp: <10m>,
  message: "The node was low on resource: memory. Container app was using 2Gi, request is 0.",
  involvedObject: {apiVersion: v1, kind: Pod, namespace: prod, name: web-0, uid: gone}}`).step()
	NewWithT(t).Expect(step).To(sound(finding("pod-evicted", result.Warning, fixing("resources.requests.memory"))))
}

func cronJob(schedule, pod, status string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: backup}, status: {%s},
  spec: {schedule: "%s", concurrencyPolicy: Forbid, jobTemplate: {spec: {template: {spec: {restartPolicy: Never, %s}}}}}}`, status, schedule, pod)
}

func cronRun(created, status string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: backup-1, creationTimestamp: %s,
  ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: backup, uid: backup, controller: true}]},
  spec: {template: {spec: {restartPolicy: Never, %s}}}, status: {%s}}`, created, plainPod, status)
}

func TestACronJobIsJudgedByItsLatestRun(t *testing.T) {
	step := func(pod, succeeded string) result.Step {
		a := deployed(t, cronJob("0 9 * * *", pod, "")).with(
			cronJob("0 9 * * *", pod, "lastScheduleTime: <3h>, lastSuccessfulTime: "+succeeded),
			cronRun("<3h>", `conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, lastTransitionTime: <3h>}]`),
			podOf("Job/backup-1", "backup-1-x", "a", "<3h>", plainPod,
				`phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 3, startedAt: <3h>, finishedAt: <3h>}}}]`))
		a.logs = map[string]string{"prod/backup-1-x/app/0": "upload denied"}
		return a.step()
	}
	g := NewWithT(t)
	g.Expect(step(plainPod, "<75h>")).To(broken(finding("cronjob-failing", result.Error,
		saying("last succeeded 3 days ago"), HaveField("Evidence", ContainElement(ContainSubstring("upload denied"))))))
	g.Expect(step(plainPod, "<1h>")).To(sound(), "a later run has succeeded")
	g.Expect(step(`containers: [{name: app, image: mended}]`, "<75h>")).To(sound(), "the template has changed since")
}

func TestARunThatHangsHoldsUpItsCronJob(t *testing.T) {
	step := func(schedule string) result.Step {
		return deployed(t, cronJob(schedule, plainPod, "")).with(cronJob(schedule, plainPod, "lastScheduleTime: <3h>"), cronRun("<3h>", "active: 1")).step()
	}
	g := NewWithT(t)
	g.Expect(step("0 * * * *")).To(broken(finding("cronjob-failing", result.Error, fixing("kubectl delete job/backup-1 -n prod"))))
	g.Expect(step("0 9 * * *")).To(sound())
	g.Expect(step("0 0 31 2 *")).To(sound())
}

func TestZeroReplicasAreAnErrorUnlessTheyAreMeant(t *testing.T) {
	const scaler = `{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: queue}, spec: {scaleTargetRef: {name: web}}}`
	g, stopped := NewWithT(t), workload("Deployment", 0, plainPod, "", "")
	g.Expect(deployed(t, workload("Deployment", 2, plainPod, "", "")).with(stopped).step()).
		To(broken(finding("scaled-to-zero", result.Error, fixing("kubectl scale deployment/web -n prod --replicas 2"))))
	g.Expect(deployed(t, stopped).with(stopped).step()).To(sound())
	g.Expect(diagnose.Report(deployed(t, web(plainPod), scaler).with(stopped, scaler).snapshot())).
		To(HaveField("Runs", ConsistOf(HaveField("Steps", ConsistOf(sound())))))
}

// edited is web as a manager has left it, who holds the fields of its container.
func edited(manager, pod, fields string) string {
	return workload("Deployment", 1, pod, fmt.Sprintf(`managedFields: [{manager: %s, operation: Update, apiVersion: apps/v1, time: <2h>, fieldsType: FieldsV1,
  fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"app"}': {%s}}}}}}}]`, manager, fields),
		"replicas: 1, updatedReplicas: 1, readyReplicas: 1")
}

const patchedPod = `containers: [{name: app, image: "app:hotfix"}]`

func TestAnEditIsToldWithItsToolAndBothValues(t *testing.T) {
	step := func(manager, pod, fields string) result.Step {
		return deployed(t, web(plainPod)).with(edited(manager, pod, fields), soundPod(pod)).step()
	}
	g := NewWithT(t)
	g.Expect(step("kubectl-edit", patchedPod, `"f:image": {}`)).To(sound(finding("edited-by-hand", result.Warning,
		saying("with kubectl-edit, 2 hours ago"), saying("containers[app].image is app:hotfix, and the release has app"))))
	g.Expect(step("image-updater", patchedPod, `"f:image": {}`)).To(sound(finding("edited-by-hand", result.Info)))
	g.Expect(step("kubectl-edit", plainPod, `"f:image": {}`)).To(sound(), "it was put back")
	g.Expect(step("kubectl-set", `containers: [{name: app, image: app, env: [{name: X, value: unheard-of}]}]`, `"f:env": {'k:{"name":"X"}': {"f:value": {}}}`)).
		To(sound(finding("edited-by-hand", result.Warning, saying("env[X].value was added"), Not(saying("unheard-of")))))
}

func TestFailOnSetsWhatCountsAsBroken(t *testing.T) {
	g := NewWithT(t)
	for bar, passes := range map[result.Severity]bool{result.Error: true, result.Warning: false} {
		snapshot := deployed(t, web(plainPod)).with(edited("kubectl-edit", patchedPod, `"f:image": {}`), soundPod(patchedPod)).snapshot()
		report, err := diagnose.ReportFailingOn(snapshot, bar)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(report.FailOn).To(Equal(bar))
		g.Expect(report.Runs[0].Passed()).To(Equal(passes))
	}
}

func TestAReleaseThatWasRepairedIsNotStuck(t *testing.T) {
	a := deployed(t, web(plainPod)).with(edited("kubectl-set", patchedPod, `"f:image": {}`), soundPod(patchedPod))
	a.release = `action: upgrade, claim: stuck, began: <3h5m>, changed: <3h>, record: {object: Release/shop, namespace: prod, revision: 2, status: failed}`
	NewWithT(t).Expect(a.step()).To(answers(result.Failed, result.Healthy, finding("repaired-by-hand", result.Warning), finding("edited-by-hand", result.Warning)))
}

func TestWhatTheNextPodWillLackIsAnError(t *testing.T) {
	uses := func(more string) string {
		return `containers: [{name: app, image: app, env: [{name: A, valueFrom: {secretKeyRef: {name: vault, key: token` + more + `}}}]}]`
	}
	step := func(pod string, objects ...string) result.Step {
		return deployed(t, web(pod)).with(readyWeb(pod), soundPod(pod)).with(objects...).step()
	}
	g, vault := NewWithT(t), `{apiVersion: v1, kind: Secret, metadata: {name: vault}, data: {token: eA==}}`
	g.Expect(step(uses(""))).To(broken(finding("next-start-fails", result.Error, saying("Secret/vault, which does not exist"))))
	g.Expect(step(uses(""), strings.Replace(vault, "token", "other", 1))).To(broken(finding("next-start-fails", result.Error, saying("the key token"))))
	g.Expect(step(uses(""), vault)).To(sound())
	g.Expect(step(uses(", optional: true"))).To(sound())
}

func TestWhatCouldNotBeListedIsNotCalledGone(t *testing.T) {
	c := newCluster(t)
	c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`)
	c.install("shop", deployment("shop", "settings"))
	c.forbid("configmaps")
	NewWithT(t).Expect(c.step()).To(sound())
}

func TestADeletedObjectIsNamedAndIsNoFalseSuccess(t *testing.T) {
	const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`
	const pod = `containers: [{name: app, image: app, envFrom: [{configMapRef: {name: settings}}]}]`
	NewWithT(t).Expect(deployed(t, web(pod), settings).with(readyWeb(pod), soundPod(pod)).step()).
		To(broken(finding("object-gone", result.Error, saying("Deployment/web uses it"))))
	const disk = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}`
	pending := podOf("Deployment/web", "web-1", "a", "<1h>", mountingPod,
		`phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: 'persistentvolumeclaim "data" not found'}]`)
	NewWithT(t).Expect(deployed(t, web(mountingPod), disk).with(unreadyWeb(mountingPod), pending).step()).
		To(broken(finding("object-gone", result.Error, saying("Deployment/web cannot start a pod"))))
}

func TestAnUnreadyWorkloadIsNotHiddenByAnotherError(t *testing.T) {
	const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}`
	pod := podOf("Deployment/web", "web-1", "a", "<1h>", plainPod, `phase: Pending`)
	NewWithT(t).Expect(deployed(t, web(plainPod), settings).with(unreadyWeb(plainPod), pod).step()).
		To(broken(finding("object-gone", result.Error), finding("unexplained", result.Error, saying("Deployment/web"))))
}

const mountingPod = plainPod + `, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]`

func claim(mode, metadata string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, %s},
  spec: {accessModes: [%s], volumeName: disk}, status: {phase: Bound}}`, metadata, mode)
}

func TestAClaimThatIsBeingDeletedSaysHowToKeepTheData(t *testing.T) {
	step := deployed(t, web(mountingPod)).with(readyWeb(mountingPod), soundPod(mountingPod),
		claim("ReadWriteOnce", "deletionTimestamp: <1h>, finalizers: [kubernetes.io/pvc-protection]")).step()
	NewWithT(t).Expect(step).To(broken(finding("being-deleted", result.Error, fixing("Retain"))))
}

func TestThePodThatHoldsAClaimIsNamed(t *testing.T) {
	holder := `{apiVersion: v1, kind: Pod, metadata: {name: debug}, spec: {` + mountingPod + `}, status: {` + running("<2h>", "") + `}}`
	for mode, message := range map[string]string{
		"ReadWriteOncePod": "0/1 nodes are available: 1 node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use",
		"ReadWriteOnce":    `Multi-Attach error for volume "disk" Volume is already used by pod(s) debug`,
	} {
		step := deployed(t, web(mountingPod)).with(unreadyWeb(mountingPod), claim(mode, ""), holder,
			podOf("Deployment/web", "web-1", "a", "<1h>", mountingPod, "phase: Pending"),
			`{apiVersion: v1, kind: Event, metadata: {name: web-1.1}, type: Warning, reason: Failed, firstTimestamp: <1h>, message: '`+message+`',
  involvedObject: {apiVersion: v1, kind: Pod, namespace: prod, name: web-1, uid: web-1}}`).step()
		NewWithT(t).Expect(step).To(broken(finding("claim-held", result.Error, saying("Pod/debug holds it"), saying("is "+mode+","))))
	}
}

func TestAStatefulSetBehindItsOldPodIsNotBlamedForThatPodsImage(t *testing.T) {
	step := func(template string) result.Step {
		return deployed(t, workload("StatefulSet", 2, plainPod, "", "")).with(
			workload("StatefulSet", 2, plainPod, "", "replicas: 2, updatedReplicas: 1, readyReplicas: 1, updateRevision: "+template),
			podOf("StatefulSet/web", "web-0", "good", "<241h>", plainPod, running("<241h>", "")),
			podOf("StatefulSet/web", "web-1", "bad", "<241h>", plainPod, waiting("<241h>", "ErrImagePull", ""))).step()
	}
	g := NewWithT(t)
	g.Expect(step("good").Findings).To(HaveExactElements(
		finding("statefulset-stuck-on-old-pod", result.Error, fixing("kubectl delete pod web-1 -n prod")),
		finding("false-success", result.Error)))
	g.Expect(step("bad")).To(broken(finding("image-pull", result.Error), finding("false-success", result.Error)))
}

func TestAStoredAPIThatIsGoneBlocksTheNextUpgrade(t *testing.T) {
	c := newCluster(t)
	c.store(revision("shop", 1, helmrelease.StatusDeployed, "Install complete", strings.Replace(deployment("shop"), "apps/v1", "apps/v1beta2", 1)))
	c.create(deployment("shop"))
	NewWithT(t).Expect(c.step()).To(sound(finding("stored-api-removed", result.Error, saying("apps/v1beta2"))))
}

func TestATerminatingNamespaceIsToldThoughHelmsRecordIsGone(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	c.Put("", `{apiVersion: v1, kind: Namespace, metadata: {name: prod, finalizers: [example.com/hold]}}`)
	g.Expect(c.Client.Typed.CoreV1().Namespaces().Delete(t.Context(), "prod", metav1.DeleteOptions{})).To(Succeed())
	g.Expect(c.step()).To(answers("", result.Unhealthy, finding("namespace-terminating", result.Error)))
	g.Expect(c.report("", "")).To(And(HaveField("Runs", BeEmpty()), HaveField("Notes", ContainElement(HavePrefix("Namespace prod is terminating")))))
}

func TestPodsThatRunOnTheEarlierRevisionsSettingsAreTold(t *testing.T) {
	const pod = `containers: [{name: app, image: app, envFrom: [{configMapRef: {name: settings}}]}]`
	step := func(manager, written, more string) result.Step {
		const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, %s}, data: {level: debug}}`
		a := deployed(t, web(pod), fmt.Sprintf(settings, "")).with(readyWeb(pod), soundPod(pod), fmt.Sprintf(settings, `managedFields: [{manager: `+manager+
			`, operation: Update, apiVersion: v1, time: `+written+`, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:level": {}}}}]`+
			map[string]string{"kubectl-create": ", creationTimestamp: " + written}[manager]))
		a.release += more
		return a.step()
	}
	g, stale := NewWithT(t), finding("stale-settings", result.Warning, saying("data.level"), fixing("kubectl rollout restart deployment/web -n prod"))
	g.Expect(step("helm", "<2h>", ", reconfigured: {ConfigMap/settings: [data.level]}")).To(sound(stale))
	g.Expect(step("helm", "<2h>", "")).To(sound(), "it changed only a label")
	g.Expect(step("kubectl-edit", "<2h>", "")).To(sound(stale))
	g.Expect(step("kubectl-edit", "<241h>", "")).To(sound())
	g.Expect(step("kubectl-create", "<2h>", "")).To(sound(), "it was made anew")
}

func TestAnAccountThatOnlyTheLiveTemplateNamesIsTheCause(t *testing.T) {
	step := deployed(t, web(plainPod)).with(workload("Deployment", 1, plainPod+", serviceAccountName: old", "", rolledOut)).step()
	NewWithT(t).Expect(step).To(broken(finding("next-start-fails", result.Error, saying("ServiceAccount/old"), fixing("serviceAccountName"))))
}

func TestAPullSecretThatIsGoneIsNamed(t *testing.T) {
	const pod = plainPod + ", imagePullSecrets: [{name: registry}]"
	step := deployed(t, web(pod)).with(unreadyWeb(pod), podOf("Deployment/web", "web-1", "a", "<1h>", pod, waiting("<1h>", "ErrImagePull", ""))).step()
	NewWithT(t).Expect(step).To(broken(finding("image-pull", result.Error), finding("next-start-fails", result.Warning, saying("Secret/registry"))))
}

func TestAServiceThatCutsOffItsWorkloadIsAnError(t *testing.T) {
	step := func(name string) result.Step {
		service := `{apiVersion: v1, kind: Service, metadata: {name: ` + name + `}, spec: {selector: {app: web, role: standby}, ports: [{port: 80}]}}`
		return deployed(t, web(plainPod), service).with(readyWeb(plainPod), soundPod(plainPod), service).step()
	}
	g := NewWithT(t)
	g.Expect(step("web")).To(broken(finding("service-selects-nothing", result.Error)))
	g.Expect(step("web-standby")).To(sound(finding("service-selects-nothing", result.Warning)))
}

func TestWorkloadsWithoutHelmsRecordAreFoundByName(t *testing.T) {
	c := newCluster(t)
	c.create(deployment("shop"))
	NewWithT(t).Expect(c.step()).To(answers("", "", finding("record-lost", result.Error), finding("could-not-see", result.Inconclusive)))
}

func TestASecretThatTheUpgradeChangedUnderFailingPodsIsNamed(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	redrawn := strings.Replace(secret, password, "another-password", 1)
	c.store(
		revision("shop", 1, helmrelease.StatusSuperseded, "Install complete", secret),
		revision("shop", 2, helmrelease.StatusDeployed, "Upgrade complete", redrawn, usingSecret))
	c.create(redrawn, usingSecret)
	g.Expect(c.step().Findings).To(ContainElement(finding("secret-changed", result.Warning, saying("data.password"))))
	g.Expect(c.step().Findings).NotTo(ContainElement(HaveField("ID", "config-not-rolled")))
	g.Expect(asJSON(t, c.report("shop", "prod"))).NotTo(Or(ContainSubstring(password), ContainSubstring("another-password")))
}

const usingSecret = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}, annotations: {kubetest/ready-after: 24h}},
  spec: {containers: [{name: app, image: app, envFrom: [{secretRef: {name: db}}]}]}}}}`

func TestACertificateIsJudgedByWhatIsLeftOfItsLife(t *testing.T) {
	const day = 24 * time.Hour
	step := func(life, left time.Duration) result.Step {
		public, private, _ := ed25519.GenerateKey(nil)
		template := &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: noon.Add(left - life), NotAfter: noon.Add(left)}
		der, err := x509.CreateCertificate(nil, template, template, public, private)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		text := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
		tls := `{apiVersion: v1, kind: Secret, metadata: {name: tls}, data: {tls.crt: ` + text + `}}`
		saved, err := diagnose.Save(deployed(t, tls).with(tls).snapshot())
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		snapshot, err := load(t, string(saved))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		report, err := diagnose.Report(snapshot)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		return report.Runs[0].Steps[0]
	}
	g := NewWithT(t)
	g.Expect(step(365*day, -3*day)).To(broken(finding("certificate-expired", result.Error, saying("expired 3 days ago"))))
	g.Expect(step(365*day, 3*day)).To(sound(finding("certificate-expired", result.Warning)))
	g.Expect(step(day, day/2)).To(sound())
}
