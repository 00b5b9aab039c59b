package waits_test

import (
	"fmt"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// chart has a database behind a Service, and an application whose pod spec is left to the test.
const chart = `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: db}, spec: {template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, args: [--admin, "9000"]}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: db}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {template: {metadata: {labels: {app: app}}, spec: {%s}}}}
`

// cluster is an install of chart. Service/db is 10.96.0.7, and sends port 5432 to the ready pod's 8080.
type cluster struct{ *analysistest.Builder }

func install(t *testing.T, appSpec string, more ...string) cluster {
	rendered := fmt.Sprintf(chart, appSpec)
	for _, object := range more {
		rendered += "---\n" + object + "\n"
	}
	c := cluster{analysistest.Step(t, result.Install, rendered).Deployed()}
	c.With("Service/db", func(o *state.Object) {
		o.Service = &state.Service{
			Namespace: "run", Selector: map[string]string{"app": "db"}, ClusterIPs: []string{"10.96.0.7"}, Ports: []state.ServicePort{{Port: 5432, Target: "8080"}},
		}
	})
	c.Live = append(c.Live, state.Object{Ref: "Pod/db-1", Owner: "Deployment/db", Pod: &state.Pod{
		Ready: true, Namespace: "run", IP: "10.244.0.5", Labels: map[string]string{"app": "db", "pod-template-hash": "5f7"}, Ports: []state.Port{{Name: "sql", Number: 8080}},
	}})
	return c
}

// script is a pod spec whose init container runs a shell script.
func script(text string) string {
	return "initContainers: [{name: wait, command: [sh, -c, " + strconv.Quote(text) + "]}]"
}

// unready gives a workload or a Job its pod, in which one container has said something.
func (c cluster) unready(owner timeline.Ref, container state.Container, log string) cluster {
	pod := timeline.NewRef("Pod", owner.Name()+"-1")
	c.UnreadyPod(owner, container).With(pod, func(o *state.Object) {
		o.Pod.Namespace, o.Pod.IP, o.Pod.Labels = "run", "10.244.0.9", map[string]string{"app": owner.Name()}
	})
	if log != "" {
		c.Logged(pod, container.Name, log)
	}
	return c
}

func (c cluster) initSays(log string) cluster {
	return c.unready("Deployment/app", state.Container{Name: "wait", Init: true, Running: true}, log)
}

func (c cluster) crashesWith(log string) cluster {
	return c.unready("Deployment/app", state.Container{Name: "app", Exit: &state.Exit{Code: 1}}, log)
}

func (c cluster) runsAndSays(log string) cluster {
	c.unready("Deployment/app", state.Container{Name: "app", Running: true}, log).Warned("Pod/app-1", "app", "Unhealthy", "Readiness probe failed: 503")
	return c
}

func (c cluster) service(change func(*state.Service)) cluster {
	c.With("Service/db", func(o *state.Object) { change(o.Service) })
	return c
}

func (c cluster) selecting(selector map[string]string) cluster {
	return c.service(func(s *state.Service) { s.Selector = selector })
}

func (c cluster) dangling() cluster { return c.selecting(map[string]string{"app": "database"}) }

func (c cluster) targeting(port string) cluster {
	return c.service(func(s *state.Service) { s.Ports[0].Target = port })
}

// causes ends the step as stuck, and gives its errors.
func (c cluster) causes() (errors []result.Finding) {
	for _, f := range c.Claims(result.Stuck, "").Findings() {
		if f.Severity == result.Error {
			errors = append(errors, f)
		}
	}
	return errors
}

// wentWell ends the step in success, and gives all its findings.
func (c cluster) wentWell() []result.Finding { return c.Claims(result.Succeeded, "").Findings() }

// finding matches one whose message or fix has each of the phrases.
func finding(id string, phrases ...string) types.GomegaMatcher {
	matchers := []types.GomegaMatcher{HaveField("ID", id)}
	for _, phrase := range phrases {
		matchers = append(matchers, Or(HaveField("Message", ContainSubstring(phrase)), HaveField("Fix", ContainSubstring(phrase))))
	}
	return And(matchers...)
}

func only(id string, phrases ...string) types.GomegaMatcher {
	return ConsistOf(finding(id, phrases...))
}
