package run_test

import (
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
)

func TestNoEngineGetsAChartThatHelmWouldFollowTooFar(t *testing.T) {
	defer script.StayOffline()()
	for want, file := range map[string][2]string{
		"seatrial is offline":   {"values.schema.json", `{"$ref": "https://files.invalid/schema.json"}`},
		"rendering was stopped": {"templates/a.yaml", `{{ if .Release.IsUpgrade }}{{ until 9000000000 }}{{ end }}`},
	} {
		g := NewWithT(t)
		files := fstest.MapFS{"app/Chart.yaml": {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0}")}, "app/" + file[0]: {Data: []byte(file[1])}}
		parsed, err := scenariofile.Parse("demo.yaml", []byte("{apiVersion: seatrial/v1, name: demo, chart: app, steps: [install: {}, upgrade: {}]}"), files)
		g.Expect(err).NotTo(HaveOccurred())
		planned, err := script.New(script.Files{Scenario: parsed[0]})
		g.Expect(err).NotTo(HaveOccurred())
		r := &run.Run{Cluster: kube.ClusterInfo{Kubernetes: "v1.34.3"}, Script: planned, EngineID: engine.ID{Family: engine.Helm4}}
		g.Expect(r.Prerender(t.Context())).To(MatchError(ContainSubstring(want)))
	}
}
