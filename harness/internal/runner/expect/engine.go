package expect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/expectation"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// For is what a step expects of an engine, named as the scenario lists it, if its version is not known.
func For(step scenario.Step, listed string) scenario.Expectation { return ForVersion(step, listed, "") }

// ForVersion is For of an engine that runs in that version, so that a key of except may select it by a range.
func ForVersion(step scenario.Step, listed, version string) scenario.Expectation {
	want := written(step, listed, version)
	// A step that fails would meet most other expectations, such as notRolled, by doing nothing.
	if want.Claim == "" && !foreseesTrouble(want) && slices.ContainsFunc(script.Actions(step), result.Action.ByEngine) {
		want.Claim = string(result.Succeeded)
	}
	return want
}

func foreseesTrouble(want scenario.Expectation) bool {
	return want.Status != "" || want.StuckBy != "" || want.Reality == string(result.Unhealthy) || len(want.Findings)+len(want.Mentions) > 0
}

// written is the expectation that the scenario gives, or else the action's default.
func written(step scenario.Step, listed, version string) scenario.Expectation {
	id := engine.ParseID(listed)
	var keys []string
	if id.Version != "" {
		keys, version = []string{listed}, cmp.Or(version, id.Version)
	}
	for _, key := range slices.Sorted(maps.Keys(step.Except)) {
		if versions, err := expectation.ParseRange(key); err == nil && versions.Covers(id) && versions.Has(version) {
			keys = append(keys, key)
		}
	}
	for _, key := range append(keys, id.Unversioned().String()) {
		if own, found := step.Except[key]; found {
			return own
		}
	}
	if step.Expect != nil {
		return *step.Expect
	}
	switch action := script.Actions(step)[0]; {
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
