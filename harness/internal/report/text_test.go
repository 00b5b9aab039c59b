package report

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func sample() *result.Report {
	cause := result.Finding{ID: "probe-failing", Severity: result.Error, Message: strings.Repeat("It fails. ", 12), Evidence: []string{"\x1b[2Jlog"}, Fix: "mend it."}
	step := func(claim result.Claim, reality result.Reality, findings ...result.Finding) []result.Step {
		return []result.Step{{Action: result.Install, Status: result.Judged, Claim: claim, Reality: reality, Findings: findings, Rendered: []timeline.Ref{"Pod/a"}}}
	}
	missed := step(result.Succeeded, result.Healthy)
	missed[0].Misses = []result.Miss{{Key: "claim", Expected: "stuck", Actual: "succeeded"}}
	return &result.Report{SchemaVersion: 1, Kubernetes: "v1.34.3", Runs: []result.Run{
		{Scenario: "s", Engine: "argocd", Error: "it is down", Steps: []result.Step{{Action: result.Install, Status: result.Errored}}},
		{Scenario: "s", Engine: "helm3", EngineVersion: "v3", Steps: step(result.Succeeded, result.Unhealthy, cause)},
		{Scenario: "s", Engine: "flux-model", EngineNote: "It is a model", Steps: step(result.Stuck, result.Unhealthy, cause)},
		{Scenario: "s", Engine: "flux-model+legacy", EngineNote: "It is a model", Steps: missed},
	}}
}

func TestText(t *testing.T) {
	var out strings.Builder
	NewWithT(t).Expect(Text(&out, sample())).To(Succeed())
	NewWithT(t).Expect(out.String()).To(Equal(`✗ s  install  probe-failing (error)
  On helm3: false success; flux-model: stuck.
  It fails. It fails. It fails. It fails. It fails. It fails. It fails. It
    fails. It fails. It fails. It fails. It fails.
  Seen:  [2Jlog
  Fix: mend it.

ERROR  s on argocd
  it is down

MISSED  s on flux-model+legacy, step 1 (install)
  claim
    expected: stuck
    actual:   succeeded

Kubernetes v1.34.3; helm3 v3
It is a model.

             helm3          flux-model  argocd
s
  install    false success  stuck       error
    +legacy                 ok ✗

4 runs: 2 as expected, 1 missed, 1 with an error.
`))
}

// Programs read these names, so none may change or go.
func TestJSONKeepsItsContract(t *testing.T) {
	var out strings.Builder
	NewWithT(t).Expect(JSON(&out, &result.Report{SchemaVersion: result.SchemaVersion, Runs: []result.Run{{
		Scenario: "s", Engine: "helm4", EngineVersion: "v4", Error: "e",
		Steps: []result.Step{{
			Action: result.Install, Status: result.Judged, Claim: result.Stuck, StuckBy: result.Proved, Reality: result.Unhealthy, Seconds: 4.2,
			Findings: []result.Finding{{ID: "i", Severity: result.Error, Objects: []timeline.Ref{"Job/j"}, Message: "m", Fix: "f"}},
		}},
	}}})).To(Succeed())
	NewWithT(t).Expect(out.String()).To(MatchJSON(`{"schemaVersion": 1, "runs": [{"scenario": "s", "engine": "helm4", "engineVersion": "v4", "error": "e",
		"steps": [{"action": "install", "status": "judged", "claim": "stuck", "stuckBy": "proved", "reality": "unhealthy", "seconds": 4.2,
			"findings": [{"id": "i", "severity": "error", "objects": ["Job/j"], "message": "m", "fix": "f"}]}]}]}`))
}
