package check

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestAStandInNeitherConfirmsNorDisprovesWhatDependsOnAProgram(t *testing.T) {
	about := func(id string, severity result.Severity) []result.Finding {
		return []result.Finding{{ID: id, Severity: severity, Objects: []timeline.Ref{"Job/a"}}}
	}
	for name, c := range map[string]struct {
		id    string
		found []result.Finding
		want  *bool
	}{
		"a deadlock that does not happen":     {"post-hook-deadlock", nil, nil},
		"a deadlock that seems to":            {"post-hook-deadlock", about("post-hook-deadlock", result.Warning), nil},
		"an object that a placeholder gave":   {"needs-missing-object", about("needs-real-program", result.Inconclusive), nil},
		"an order of hooks, which is as real": {"hook-needs-later-resource", about("hook-needs-later-resource", result.Error), new(true)},
		"an upgrade, which is as real":        {"immutable-field", nil, new(false)},
	} {
		found := &result.Report{Runs: []result.Run{{StandIn: true, Steps: []result.Step{{Status: result.Judged, Findings: c.found}}}}}
		Confirm(found, &result.Report{Runs: []result.Run{{Steps: []result.Step{{Findings: about(c.id, result.Warning)}}}}})
		NewWithT(t).Expect(found.Runs[0].Steps[0].Predictions).To(ConsistOf(HaveField("Confirmed", Equal(c.want))), name)
	}
}

func TestConfirmSaysWhichPredictionsWereBorneOut(t *testing.T) {
	about := func(id string, object timeline.Ref) []result.Finding {
		return []result.Finding{{ID: id, Objects: []timeline.Ref{object}}}
	}
	judged := func(findings []result.Finding) result.Step {
		return result.Step{Status: result.Judged, Findings: findings, Rendered: []timeline.Ref{"Secret/a", "Secret/b"}}
	}
	const id = "secret-regenerated"
	predicted := &result.Report{Runs: []result.Run{{Steps: []result.Step{{Findings: about(id, "Secret/a")}, {}}}}}
	for name, c := range map[string]struct {
		steps []result.Step
		want  *bool
	}{
		"in its step":       {[]result.Step{judged(about(id, "Secret/a")), judged(nil)}, new(true)},
		"in a later step":   {[]result.Step{judged(nil), judged(about(id, "Secret/a"))}, new(true)},
		"another object":    {[]result.Step{judged(about(id, "Secret/b")), judged(nil)}, new(false)},
		"another cause":     {[]result.Step{judged(about("missing-key", "Secret/a")), judged(nil)}, new(false)},
		"stuck on another":  {[]result.Step{{Status: result.Judged, Claim: result.Stuck, Findings: about("missing-key", "Secret/b")}, {Status: result.Skipped}}, nil},
		"a step not judged": {[]result.Step{{Status: result.Skipped}, {Status: result.Skipped}}, nil},
	} {
		found := &result.Report{Runs: []result.Run{{Steps: c.steps}}}
		Confirm(found, predicted)
		NewWithT(t).Expect(found.Runs[0].Steps[0].Predictions).To(ConsistOf(HaveField("Confirmed", Equal(c.want))), name)
	}
}
