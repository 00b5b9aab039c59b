package main

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestWhatCountsAsAgreement(t *testing.T) {
	finding := func(id string, severity result.Severity, object timeline.Ref) result.Finding {
		return result.Finding{ID: id, Severity: severity, Objects: []timeline.Ref{object}}
	}
	stuck := func(findings ...result.Finding) *result.Step {
		return &result.Step{Claim: result.Stuck, Reality: result.Unhealthy, Findings: findings}
	}
	truth := finding("probe-port-closed", result.Error, "Deployment/app")
	for name, c := range map[string]struct {
		told *result.Step
		want outcome
	}{
		"the same finding":            {stuck(truth, finding("retries-exhausted", result.Warning, "HelmRelease/app")), same},
		"its general rule":            {stuck(finding("probe-failing", result.Error, "Deployment/app")), general},
		"unexplained":                 {stuck(finding("unexplained", result.Error, "Deployment/app")), noCause},
		"only a note":                 {stuck(finding("probe-port-closed", result.Info, "Deployment/app")), likely},
		"no release":                  {nil, noRelease},
		"another object":              {stuck(finding("probe-port-closed", result.Error, "Deployment/other")), wrong},
		"another cause beside it":     {stuck(truth, finding("image-pull", result.Warning, "Deployment/app")), wrong},
		"a release that is said well": {&result.Step{Claim: result.Succeeded, Reality: result.Healthy}, wrong},
	} {
		NewWithT(t).Expect(compare(*stuck(truth), c.told)).To(Equal(c.want), name)
	}
}

func TestAGateLetsNoFigureWorsen(t *testing.T) {
	g, measured := NewWithT(t), gate{same: 9, steps: 10, wrong: 1}
	g.Expect(measured.check(map[outcome]int{same: 18, wrong: 1}, 20)).To(Succeed())
	g.Expect(measured.check(map[outcome]int{same: 17}, 20)).To(MatchError(ContainSubstring("17 of 20")))
	g.Expect(measured.check(map[outcome]int{same: 18, wrong: 2}, 20)).To(MatchError(ContainSubstring("2 steps")))
}
