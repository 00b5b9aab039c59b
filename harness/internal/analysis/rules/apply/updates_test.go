package apply_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
)

const onServer = "helm4 flux argocd+ssa kubectl+ssa"

func deploymentOf(fields, container string) string {
	return objectOf("Deployment", "spec: {"+fields+podsOf("a", container)+"}")
}

func TestWhoRefusesAnUpdate(t *testing.T) {
	service := func(fields string) string { return objectOf("Service", "spec: {"+fields+"ports: [{port: 80}]}") }
	claim := func(size string) string { return objectOf("PersistentVolumeClaim", "spec: {"+claimOf(size)+"}") }
	const recreate, rolling = "strategy: {type: Recreate}, ", "strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, "
	for name, c := range map[string]struct{ before, after, refusers string }{
		"Recreate beside defaults":       {deploymentOf("", ""), deploymentOf(recreate, ""), onServer},
		"Recreate in place of own":       {deploymentOf(rolling, ""), deploymentOf(recreate, ""), ""},
		"another handler":                {deploymentOf("", "livenessProbe: {httpGet: {port: 1}}"), deploymentOf("", "livenessProbe: {tcpSocket: {port: 1}}"), ""},
		"a default spelled out":          {objectOf("Job", jobOf("")), objectOf("Job", jobOf("imagePullPolicy: Always")), ""},
		"a default changed":              {objectOf("Job", jobOf("")), objectOf("Job", jobOf("imagePullPolicy: IfNotPresent")), everyWayToApply},
		"a Service becomes headless":     {service(""), service("clusterIP: None, "), everyWayToApply},
		"a Service loses its node ports": {service("type: NodePort, "), service(""), ""},
		"a claim grows":                  {claim("1Gi"), claim("2Gi"), ""},
		"a claim shrinks":                {claim("2Gi"), claim("1Gi"), everyWayToApply},
		"a fault of the create too":      {deploymentOf("", ""), deploymentOf("replicas: -1, ", ""), everyWayToApply},
	} {
		NewWithT(t).Expect(refusing(t, everyWayToApply, c.before, c.after)).To(Equal(c.refusers), name)
	}
}

func TestAnUpdateIsJudgedAcrossVersionsOfItsKind(t *testing.T) {
	const scaler = `{apiVersion: autoscaling/%s, kind: HorizontalPodAutoscaler, metadata: {name: a},
		spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, %s}}`
	before := fmt.Sprintf(scaler, "v1", "targetCPUUtilizationPercentage: 50")
	after := fmt.Sprintf(scaler, "v2", "metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}]")
	NewWithT(t).Expect(refusing(t, everyWayToApply, before, after)).To(BeEmpty())
}

func TestAFieldThatAHandOverLeavesMakesTheObjectInvalid(t *testing.T) {
	before := deploymentOf("", "env: [{name: A, value: hunter2}]")
	after := deploymentOf("", "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]")
	g, found := NewWithT(t), func(engine string) []result.Finding {
		return analysistest.Plan(t, engine, result.Upgrade, after).AfterEngine("helm3", before).Predictions("invalid-manifest", "field-conflict")
	}
	g.Expect(found("argocd")).To(ConsistOf(And(says("env[A].valueFrom"), says("when `value` is not empty"), advises("kubectl patch"))))
	g.Expect(found("helm3")).To(BeEmpty())
	g.Expect(found("helm4+ssa")).To(BeEmpty())
}

func TestATransitionRuleIsToldWithBothValues(t *testing.T) {
	const chart = `
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: disks.example.com},
 spec: {group: example.com, scope: Namespaced, names: {kind: Disk, plural: disks}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object,
   x-kubernetes-validations: [{rule: self.size >= oldSelf.size, message: a disk only grows}],
   properties: {size: {type: integer}, note: {type: string},
    zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: zone is immutable}]}}}}}}}]}}
---
{apiVersion: example.com/v1, kind: Disk, metadata: {name: a}, spec: {%s}}`
	for _, engine := range []string{"helm3", "helm4", "argocd"} {
		g, found := NewWithT(t), func(spec string) []result.Finding {
			p := analysistest.Plan(t, engine, result.Upgrade, fmt.Sprintf(chart, spec)).After(fmt.Sprintf(chart, "size: 2, zone: east"))
			return p.Predictions("invalid-manifest", "immutable-field")
		}
		g.Expect(found("size: 3, zone: east")).To(BeEmpty())
		g.Expect(found("size: 3, zone: west")).To(ConsistOf(And(hasID("immutable-field"), says("spec.zone of"), says(`"east" to "west"`))))
		g.Expect(found("size: 1, zone: east, note: a")).To(ConsistOf(And(says("spec.size of"), says(`"2" to "1"`), says("a disk only grows"))))
	}
}

func TestWhatOnlyAClusterKnowsOfAClaimIsUnsettled(t *testing.T) {
	claim := func(fields string) string {
		return objectOf("PersistentVolumeClaim", "spec: {"+fields+claimOf("1Gi")+"}")
	}
	g, found := NewWithT(t), func(engine, before, after string) []result.Finding {
		return analysistest.Plan(t, engine, result.Upgrade, claim(after)).After(claim(before)).Predictions("immutable-field", "field-conflict")
	}
	g.Expect(found("helm3", "", "")).To(BeEmpty())
	g.Expect(found("helm3+force", "", "")).To(ConsistOf(And(isAt(result.Warning), says("would clear"), advises("without force"))))
	g.Expect(found("helm3", "", "storageClassName: fast, ")).To(ConsistOf(And(isAt(result.Warning), says("no default class"))))
	for _, engine := range []string{"helm3", "helm4"} {
		const blank = `volumeName: "", `
		g.Expect(found(engine, blank, blank)).To(ConsistOf(And(isAt(result.Warning), advises("leave spec.volumeName out"))), engine)
	}
}

func TestAReplaceClearsTheSelectorOfAJob(t *testing.T) {
	job := objectOf("Job", jobOf(""))
	found := analysistest.Plan(t, "helm3+force", result.Upgrade, job).After(job).Predictions("immutable-field", "invalid-manifest")
	NewWithT(t).Expect(found).To(ConsistOf(And(isAt(result.Error), says("would clear spec.selector"))))
}

func TestARealRefusalOfRecreateHasTheFixOfAPredictedOne(t *testing.T) {
	const message = `Deployment.apps "db" is invalid: spec.strategy.rollingUpdate: Forbidden: may not be specified when strategy type is 'Recreate'`
	b := failedUpgrade(t, "Deployment", "spec: {"+podsOf("a", "")+"}", "spec: {strategy: {type: Recreate}, "+podsOf("a", "")+"}", message)
	NewWithT(t).Expect(b.Findings()).To(ConsistOf(And(hasID("invalid-manifest"), advises("writes out maxSurge"))))
}
