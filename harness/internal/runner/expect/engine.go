package expect

import (
	"fmt"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/runner/plan"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// For is what a step expects of an engine, named as the scenario lists it.
func For(step scenario.Step, engine string) scenario.Expectation {
	if own, found := step.Except[engine]; found {
		return own
	}
	if step.Expect != nil {
		return *step.Expect
	}
	switch action := plan.Actions(step)[0]; {
	case action.ByEngine():
		return scenario.Expectation{Claim: string(result.Succeeded), Reality: string(result.Healthy)}
	case action.IsEdit():
		return scenario.Expectation{}
	default:
		return scenario.Expectation{Reality: string(result.Healthy)}
	}
}

// NoteVersion adds to each miss that the expectation was written for other versions of the engine, if it was.
func NoteVersion(misses []result.Miss, want scenario.Expectation, engineVersion string) []result.Miss {
	versions, err := semver.NewConstraint(want.EngineVersion)
	version, versionErr := semver.NewVersion(engineVersion)
	if want.EngineVersion == "" || err != nil || versionErr != nil || versions.Check(version) {
		return misses
	}
	for i := range misses {
		misses[i].Expected += fmt.Sprintf(" (of engine versions %s; this is %s)", want.EngineVersion, engineVersion)
	}
	return misses
}
