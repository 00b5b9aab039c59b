package upgrade_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	readiness = "readinessProbe: {tcpSocket: {port: 8080}},"
	sleeps    = "lifecycle: {preStop: {exec: {command: [sh, -c, sleep 5]}}},"
	withClaim = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}],"
	served    = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {strategy: {}, template: {metadata: {labels: {app: web}},
  spec: {containers: [{` + readiness + sleeps + ` name: web, volumeMounts: [{name: data, mountPath: /data}]}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}}`
)

func edited(chart string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(chart)
}

// rolled is an upgrade in which a new pod is ready, requests fail so many seconds later, and the old pod ends then.
func rolled(t *testing.T, before, after string, later float64) *analysistest.Builder {
	b := analysistest.Step(t, result.Upgrade, after).Previously(before)
	b.Live = append(b.Live, state.Object{Ref: "Pod/old", Owner: "Deployment/web"}, state.Object{Ref: "Pod/new", Owner: "Deployment/web"})
	b.Event(timeline.Event{Object: "Deployment/web", Verb: timeline.Rolled}).Event(timeline.Event{Object: "Pod/new", Verb: timeline.Ready})
	b.Now += later
	b.Requests = []result.Requests{{Service: "Service/web", Port: 80, Sent: 90, Failed: 4, Outages: []result.Outage{{From: b.Now, Reason: "connection refused"}}}}
	return b.Deleted("Pod/old")
}

func TestTheCauseOfDroppedRequests(t *testing.T) {
	recreated := edited(served, "strategy: {}", "strategy: {type: Recreate}")
	for name, c := range map[string]struct {
		before, after string
		later         float64
		severity      result.Severity
		says          string
	}{
		"no probe":          {served, edited(served, readiness, ""), 0, result.Warning, "no readiness probe"},
		"no sleep before":   {edited(served, sleeps, ""), served, 0, result.Warning, "before its endpoint is removed"},
		"a sleep cut short": {edited(served, "containers:", "terminationGracePeriodSeconds: 1, containers:"), served, 0, result.Warning, "before its endpoint is removed"},
		"an early probe":    {served, served, 0, result.Warning, "passes too early"},
		"a starved proxy":   {served, served, 5, result.Info, "kube-proxy took even longer"},
		"Recreate":          {served, recreated, 0, result.Warning, "Recreate"},
		"a database":        {served, edited(recreated, "containers:", withClaim+" containers:"), 0, result.Info, "Recreate"},
		"maxUnavailable":    {served, edited(served, "strategy: {}", "strategy: {rollingUpdate: {maxUnavailable: 100%}}"), 0, result.Warning, "maxUnavailable"},
		"a new targetPort":  {served, edited(served, "8080", "9090"), 0, result.Warning, "from 8080 to 9090"},
		"a new port":        {served, edited(served, "port: 80,", "port: 81,"), 0, result.Warning, "has 81 in its place"},
	} {
		t.Run(name, func(t *testing.T) {
			found := rolled(t, c.before, c.after, c.later).Claims(result.Succeeded, "").Findings("requests-dropped")
			NewWithT(t).Expect(found).To(ConsistOf(And(HaveField("Severity", c.severity), HaveField("Message", ContainSubstring(c.says)))))
		})
	}
}

func TestAnsweredRequestsAreNoFinding(t *testing.T) {
	b := rolled(t, served, edited(served, readiness, ""), 0)
	b.Requests = []result.Requests{{Service: "Service/web", Port: 80, Sent: 90}, {Service: "Service/web", Port: 81, NotMeasured: "it is headless"}}
	NewWithT(t).Expect(b.Claims(result.Succeeded, "").Findings("requests-dropped")).To(BeEmpty())
}

func TestTheCauseOfLostData(t *testing.T) {
	stored := edited(served, "containers:", withClaim+" containers:")
	const init = "initContainers: [{name: copy, volumeMounts: [{name: old, mountPath: /old}]}], volumes: [{name: old, persistentVolumeClaim: {claimName: data}}, "
	copies := edited(stored, "claimName: data", "claimName: next", "volumes: [", init)
	for name, c := range map[string]struct {
		after, movedTo string
		standIn        bool
		severity       result.Severity
		says           string
	}{
		"no mount":            {edited(stored, "{name: data, mountPath: /data}", ""), "", false, result.Error, "Nothing is mounted there"},
		"an emptyDir":         {edited(stored, "persistentVolumeClaim: {claimName: data}", "emptyDir: {}"), "", false, result.Error, "no longer PersistentVolumeClaim/data"},
		"a subPath":           {edited(stored, "/data}", "/data, subPath: v2}"), "", true, result.Error, `from "" to "v2"`},
		"another path":        {edited(stored, "/data}", "/var/db}"), "/var/db", false, result.Warning, "now mounted at /var/db"},
		"deleted files":       {stored, "", false, result.Error, "has deleted the files"},
		"a copy that failed":  {copies, "", false, result.Error, "no longer PersistentVolumeClaim/data"},
		"a copy not yet made": {copies, "", true, result.Info, "A stand-in copies nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			g, b := NewWithT(t), analysistest.Step(t, result.Upgrade, c.after).Previously(stored).Claims(result.Succeeded, "")
			b.StandIn = c.standIn
			b.Volumes = []result.Volume{{Workload: "Deployment/web", Pod: "Pod/web-1", Path: "/data", Claim: "PersistentVolumeClaim/data", MovedTo: c.movedTo}}
			g.Expect(b.Findings("data-lost")).To(ConsistOf(And(HaveField("Severity", c.severity), HaveField("Message", ContainSubstring(c.says)))))
			b.Volumes[0].Kept = true
			g.Expect(b.Findings("data-lost")).To(BeEmpty())
		})
	}
}

func TestADeletedClaimWhoseDataIsMissedIsOneError(t *testing.T) {
	const claim = "\n---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}"
	stored := edited(served, "containers:", withClaim+" containers:") + claim
	b := analysistest.Step(t, result.Upgrade, edited(stored, "ame: data}", "ame: next}")).Previously(stored)
	b.Created("PersistentVolumeClaim/next").Deleted("PersistentVolumeClaim/data").Claims(result.Succeeded, "")
	b.Volumes = []result.Volume{{Workload: "Deployment/web", Pod: "Pod/web-1", Path: "/data", Claim: "PersistentVolumeClaim/data"}}
	NewWithT(t).Expect(b.Findings("data-lost", "claim-deleted")).To(ConsistOf(And(HaveField("ID", "claim-deleted"), HaveField("Severity", result.Error))))
}
