package scenariofile

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAMistakeInAStepOnTheClusterIsToldBeforeItStarts(t *testing.T) {
	for step, want := range map[string]string{
		`patch: {object: Deployment/app}`:               "with, the patch itself, is missing",
		`patch: {object: app, with: {a: 1}}`:            `"app" must be a kind and a name`,
		`scale: {object: Deployment/app}`:               "replicas is missing",
		`scale: {object: Deployment/app, replicas: -1}`: "replicas cannot be negative",
		`delete: {object: Pod/app-*}`:                   "must name one object",
		`delete:`:                                       "object is missing",
		`restart: {object: Deploymnt/app}`:              `did you mean "Deployment"?`,
		`hold:`:                                         "for, the time to hold, is missing",
		`apply:`:                                        "what to apply",
		`apply: {values: {a: 1}}`:                       "the chart for these settings is missing",
		`apply: {files: [absent.yaml]}`:                 "absent.yaml",
		`apply: {manifests: [{kind: Secret}]}`:          "manifest 1: each object needs apiVersion, kind and metadata.name",
		`{hold: {for: 1s}, expect: {claim: succeeded}}`: "hold has no claim",
		`{delete: {object: Pod/p}, except: {flux: {reality: healthy}}}`: "delete ends with its write and has no reality",
	} {
		NewWithT(t).Expect(parse(sound+"  - "+step)).Error().To(MatchError(And(HavePrefix("s.yaml:15: "), ContainSubstring(want))), step)
	}
}

func TestAScenarioNeedsARelease(t *testing.T) {
	NewWithT(t).Expect(parse("{apiVersion: seatrial/v1, name: a, chart: app, steps: [hold: {for: 1s}]}")).
		Error().To(MatchError("s.yaml:1: an install step is missing"))
}
