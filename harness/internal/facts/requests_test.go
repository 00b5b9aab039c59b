package facts_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

func TestHowAPortIsAsked(t *testing.T) {
	for name, c := range map[string]struct{ port, container, want string }{
		"nothing says HTTP":      {"{port: 5432, name: postgres}", "", ":/"},
		"a name that only looks": {"{port: 80, name: httpd}", "", ":/"},
		"the port's name":        {"{port: 80, name: http-web}", "", "http:/"},
		"its appProtocol":        {"{port: 80, name: http, appProtocol: https}", "", "https:/"},
		"the container's name":   {"{port: 80, targetPort: 8080}", "ports: [{name: http, containerPort: 8080}]", "http:/"},
		"a probe, by name":       {"{port: 80, targetPort: web}", "ports: [{name: web, containerPort: 8443}], startupProbe: {httpGet: {port: 8443, path: up, scheme: HTTPS}}", "https:/up"},
		"liveness first":         {"{port: 80}", "readinessProbe: {httpGet: {port: 80, path: /ready}}, livenessProbe: {httpGet: {port: 80, path: /live}}", "http:/live"},
		"another port's probe":   {"{port: 80}", "livenessProbe: {httpGet: {port: 81, path: /live}}", ":/"},
	} {
		t.Run(name, func(t *testing.T) {
			chart := `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}},
  spec: {containers: [{name: web, ` + c.container + `}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 53, protocol: UDP}, ` + c.port + `]}}
---
{apiVersion: v1, kind: Service, metadata: {name: elsewhere}, spec: {ports: [{port: 80}]}}`
			ends := facts.Of(analysistest.Step(t, result.Upgrade, chart).Evidence).Endpoints()
			NewWithT(t).Expect(lists.Map(ends, func(end facts.Endpoint) string { return end.Scheme + ":" + end.Path })).To(ConsistOf(c.want))
		})
	}
}
