package diagnose_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/app/diagnose"
	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/result"
)

// aged is the release shop, deployed ten days ago, with objects whose statuses a test writes itself.
// In its YAML, <5m> is the time five minutes ago.
type aged struct {
	t        *testing.T
	release  string
	rendered []string
	objects  []string
	logs     map[string]string
}

const deployedLongAgo = `action: install, claim: succeeded, began: <240h>, changed: <239h59m>, record: {object: Release/shop, namespace: prod, revision: 1, status: deployed}`

var (
	noon = time.Date(2026, time.March, 11, 12, 0, 30, 0, time.UTC)
	ago  = regexp.MustCompile(`<\w+>`)
)

func deployed(t *testing.T, rendered ...string) *aged {
	return &aged{t: t, release: deployedLongAgo, rendered: rendered}
}

func (a *aged) with(objects ...string) *aged {
	a.objects = append(a.objects, objects...)
	return a
}

func (a *aged) parse(text string) (tree map[string]any) {
	text = ago.ReplaceAllStringFunc(text, func(mark string) string {
		since, err := time.ParseDuration(strings.Trim(mark, "<>"))
		NewWithT(a.t).Expect(err).NotTo(HaveOccurred())
		return `"` + noon.Add(-since).Format(time.RFC3339) + `"`
	})
	NewWithT(a.t).Expect(yaml.Unmarshal([]byte(text), &tree)).To(Succeed(), text)
	return tree
}

func (a *aged) snapshot() *live.Snapshot {
	g := NewWithT(a.t)
	var rendered, objects []any
	for _, text := range a.rendered {
		body := a.parse(text)
		ref := fmt.Sprint(body["kind"], "/", body["metadata"].(map[string]any)["name"])
		rendered = append(rendered, map[string]any{"ref": ref, "template": "templates/all.yaml", "body": body})
	}
	for _, text := range a.objects {
		body := a.parse(text)
		metadata := body["metadata"].(map[string]any)
		metadata["namespace"], metadata["uid"] = "prod", metadata["name"]
		if metadata["creationTimestamp"] == nil {
			metadata["creationTimestamp"] = noon.Add(-240 * time.Hour)
		}
		objects = append(objects, body)
	}
	release := a.parse("{engine: helm, name: shop, namespace: prod, " + a.release + "}")
	release["manifest"] = rendered
	text, err := json.Marshal(map[string]any{
		"format": live.Format, "context": "test", "taken": noon, "releases": []any{release}, "objects": objects, "logs": a.logs,
	})
	g.Expect(err).NotTo(HaveOccurred())
	snapshot, err := load(a.t, string(text))
	g.Expect(err).NotTo(HaveOccurred())
	return snapshot
}

// step also checks that a saved file has all that the diagnosis rests on.
func (a *aged) step() result.Step {
	a.t.Helper()
	g := NewWithT(a.t)
	report, err := diagnose.Report(a.snapshot())
	g.Expect(err).NotTo(HaveOccurred())
	saved, err := diagnose.Save(a.snapshot())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Contains(string(saved), `"concluded"`)).To(BeFalse(), "the file's objects give another report")
	step := report.Runs[0].Steps[0]
	step.Timeline = nil
	return step
}

const plainPod = `containers: [{name: app, image: app}]`

// workload is web, whose pods have the given spec. Metadata and status are more fields for its live form.
func workload(kind string, replicas int, pod, metadata, status string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: web, %s}, status: {%s},
  spec: {replicas: %d, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {%s}}}}`, kind, metadata, status, replicas, pod)
}

func web(pod string) string { return workload("Deployment", 1, pod, "", "") }

const rolledOut = `conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]`

func readyWeb(pod string) string {
	return workload("Deployment", 1, pod, "", "replicas: 1, updatedReplicas: 1, readyReplicas: 1, "+rolledOut)
}

func unreadyWeb(pod string) string {
	return workload("Deployment", 1, pod, "", "replicas: 1, updatedReplicas: 1, "+rolledOut)
}

// podOf is a pod that was created and started at one moment.
func podOf(owner, name, template, created, spec, status string) string {
	kind, ownerName, _ := strings.Cut(owner, "/")
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, creationTimestamp: %s, labels: {app: web, controller-revision-hash: %s},
  ownerReferences: [{apiVersion: apps/v1, kind: %s, name: %[5]s, uid: %[5]s, controller: true}]},
  spec: {restartPolicy: %[8]s, %[6]s}, status: {startTime: %[2]s, %[7]s}}`,
		name, created, template, kind, ownerName, spec, status, map[bool]string{true: "Never", false: "Always"}[kind == "Job"])
}

// running is the status of a pod whose container has been ready since it last started.
func running(since, more string) string {
	return fmt.Sprintf(`phase: Running, conditions: [{type: Ready, status: "True", lastTransitionTime: %s}],
  containerStatuses: [{name: app, ready: true, state: {running: {startedAt: %[1]s}}, %s}]`, since, more)
}

func waiting(since, reason, more string) string {
	return fmt.Sprintf(`phase: Running, conditions: [{type: Ready, status: "False", lastTransitionTime: %s}],
  containerStatuses: [{name: app, state: {waiting: {reason: %s}}, %s}]`, since, reason, more)
}

func restarted(times int, reason, began, ended string) string {
	return fmt.Sprintf(`restartCount: %d, lastState: {terminated: {exitCode: 1, reason: %s, startedAt: %s, finishedAt: %s}}`, times, reason, began, ended)
}

func soundPod(spec string) string {
	return podOf("Deployment/web", "web-1", "a", "<240h>", spec, running("<240h>", ""))
}
