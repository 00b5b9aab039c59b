package pods_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	app     timeline.Ref = "Deployment/app"
	appPod  timeline.Ref = "Pod/app-1"
	hook    timeline.Ref = "Job/migrate"
	hookPod timeline.Ref = "Pod/migrate-1"
)

// deployment renders Deployment/app with more fields for its spec, its pod and its container, each ending in a comma.
func deployment(spec, pod, container string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec: {%s template: {metadata: {labels: {app: app}}, spec: {%s containers: [{%s name: app, image: "app:1"}]}}}
`, spec, pod, container)
}

// hookJob renders Job/migrate.
func hookJob(events, container string) string {
	return fmt.Sprintf(`---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {helm.sh/hook: %q}}
spec: {template: {spec: {restartPolicy: Never, containers: [{%s name: migrate, image: "app:1"}]}}}
`, events, container)
}

func installed(t *testing.T, rendered string) *analysistest.Builder {
	return analysistest.Step(t, result.Install, rendered).Deployed()
}

func running() state.Container { return state.Container{Name: "app", Running: true} }

// exits ends a container some seconds after the latest event.
func exits(b *analysistest.Builder, pod timeline.Ref, container string, after float64, exit state.Exit) *analysistest.Builder {
	b.With(pod, func(o *state.Object) {
		for i, c := range o.Pod.Containers {
			if c.Name == container {
				o.Pod.Containers[i].Running, o.Pod.Containers[i].Exit = false, &exit
			}
		}
	})
	b.Now += after
	if exit.Code == 0 {
		return b.Event(timeline.Event{Object: pod, Container: container, Verb: timeline.Completed})
	}
	reason := fmt.Sprintf("%s, exit status %d", exit.Reason, exit.Code)
	return b.Event(timeline.Event{Object: pod, Container: container, Verb: timeline.Failed, Reason: reason, Message: exit.Message})
}

// stuck gives all the findings once the engine has given up.
func stuck(b *analysistest.Builder) []result.Finding {
	return b.Claims(result.Stuck, "context deadline exceeded").Findings()
}

// only matches a single finding, whose message has each of the texts.
func only(id string, texts ...string) types.GomegaMatcher {
	matchers := []types.GomegaMatcher{HaveField("ID", id)}
	for _, text := range texts {
		matchers = append(matchers, HaveField("Message", ContainSubstring(text)))
	}
	return ConsistOf(And(matchers...))
}

func fix(text string) types.GomegaMatcher {
	return HaveEach(HaveField("Fix", ContainSubstring(text)))
}

func severity(s result.Severity) types.GomegaMatcher { return HaveEach(HaveField("Severity", s)) }
