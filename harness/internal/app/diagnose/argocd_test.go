package diagnose_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

const (
	listedDeployment = "{group: apps, version: v1, kind: Deployment, namespace: prod, name: shop, status: Synced}"
	listedSecret     = "{version: v1, kind: Secret, namespace: prod, name: db, status: OutOfSync}"
)

func (c *cluster) application(server, status string) {
	c.Put("argocd", fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop},
  spec: {source: {chart: shop, targetRevision: 1.2.0}, destination: {server: %q, namespace: prod}}, status: {%s}}`, server, status))
}

const inCluster = "https://kubernetes.default.svc"

func operation(phase, message, resource string) string {
	return fmt.Sprintf("operationState: {phase: %s, message: %q, startedAt: %q, syncResult: {resources: [%s]}}", phase, message, time.Now().UTC().Format(time.RFC3339), resource)
}

func synced(health string) string {
	return fmt.Sprintf("sync: {status: Synced}, health: {status: %s}, resources: [%s], %s", health, listedDeployment, operation("Succeeded", "successfully synced", listedDeployment))
}

func TestAHealthyApplication(t *testing.T) {
	c := newCluster(t)
	c.application(inCluster, synced("Healthy"))
	c.create(deployment("shop"))
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, result.Healthy))
}

func TestADegradedApplicationGetsItsCause(t *testing.T) {
	c := newCluster(t)
	c.application(inCluster, synced("Degraded"))
	c.create(deployment("shop", "settings"))
	NewWithT(t).Expect(c.step()).To(answers(result.Failed, result.Unhealthy, finding("needs-missing-object", result.Error)))
}

func TestASyncThatWaitsForEver(t *testing.T) {
	c := newCluster(t)
	c.application(inCluster, "sync: {status: OutOfSync}, health: {status: Missing}, resources: ["+listedSecret+"], "+
		operation("Running", "waiting for completion of hook batch/Job/migrate", "{group: batch, version: v1, kind: Job, namespace: prod, name: migrate, hookType: PreSync, hookPhase: Running}"))
	c.create(hook)
	NewWithT(t).Expect(c.step()).To(answers(result.Stuck, result.Unhealthy,
		finding("hook-needs-later-resource", result.Error), finding("sync-never-ends", result.Warning, fixing("argocd app terminate-op argocd/shop"))))
}

func TestHealthMeansNothingWhileTheChartCannotBeFetched(t *testing.T) {
	c := newCluster(t)
	c.application(inCluster, `sync: {status: Unknown}, health: {status: Healthy}, conditions: [{type: ComparisonError, message: "error fetching chart: not found"}]`)
	NewWithT(t).Expect(c.step()).To(answers(result.Failed, result.Unhealthy, finding("source-not-ready", result.Error)))
}

func TestAnApplicationThatNobodyHasSynced(t *testing.T) {
	c := newCluster(t)
	c.application(inCluster, "sync: {status: OutOfSync}, health: {status: Missing}, resources: ["+listedSecret+"]")
	NewWithT(t).Expect(c.step().Findings).To(ConsistOf(finding("awaits-sync", result.Error)))
}

func TestAnApplicationForAnotherClusterIsNotJudgedByThisOne(t *testing.T) {
	c := newCluster(t)
	c.application("https://edge.invalid", synced("Healthy"))
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, "", finding("could-not-see", result.Inconclusive, saying("another cluster"))))
}

func TestAnApplicationsWorkloadIsComparedWithItsLastSyncForZeroReplicas(t *testing.T) {
	c := newCluster(t)
	c.application(inCluster, synced("Healthy"))
	c.create(deployment("shop"), `{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 0},
  metadata: {name: shop, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"replicas": 3}}'}}}`)
	NewWithT(t).Expect(c.step()).To(answers(result.Succeeded, result.Unhealthy, finding("scaled-to-zero", result.Error, saying("3 replicas"))))
}
