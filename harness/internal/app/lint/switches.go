package lint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/causekey"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// How many settings are tried for one finding. The reader of a plan has little else to go by, and so waits longer.
const (
	mostTries       = 8
	mostTriesInPlan = 40
)

// NameSwitches adds to a finding's fix a switch of the chart's own that avoids it. It finds one by linting with the switch thrown,
// so it names none for a finding that lint does not predict. The report is a plan, a lint or a check of the request.
// One with no warning or error costs nothing.
func NameSwitches(ctx context.Context, prepared *request.Prepared, found *result.Report) {
	s := switchFinder{prepared: prepared, known: map[string][]*setting{}, sketches: map[string]result.Run{}, wakings: map[string]string{}}
	for _, run := range found.Runs {
		for _, step := range run.Steps {
			for i, f := range step.Findings {
				if fix := s.dormant(run, step, f); fix != "" {
					step.Findings[i].Fix = fix
				} else if s.deserves(step, f) {
					step.Findings[i].Fix = s.advice(s.find(ctx, run, f), f.Fix)
				}
			}
		}
	}
}

type switchFinder struct {
	prepared *request.Prepared
	// known has what a search found for each cause in each chart. Other releases of the chart try only that.
	known map[string][]*setting
	// sketches has each trial with each setting that was tried, since findings share their switches.
	sketches map[string]result.Run
	// wakings has what dormant says of each missing object.
	wakings map[string]string
}

// setting is a switch with another value than it has: the opposite of a boolean, or a word that the templates compare it with.
type setting struct {
	keys  []string
	value flow.Constant
}

func (s *setting) String() string {
	return fmt.Sprintf("set %s to %v", chart.AddressOf(s.keys...), s.value)
}

// deserves holds for a warning or an error about an object. In a plan, it must stand among the consequences of an upgrade.
func (s switchFinder) deserves(step result.Step, f result.Finding) bool {
	if !f.Counts() || len(f.Objects) == 0 || f.With != nil {
		return false
	}
	if !s.prepared.Request.Plans {
		// What ends a random value is a value of the user's, and no switch.
		return (f.Severity == result.Error || f.Severity == result.Warning) && !causekey.IsShared(f.Cause)
	}
	stands := func(c result.Consequence) bool { return c.Finding == f.ID }
	return step.Plan != nil && step.Action == result.Upgrade && slices.ContainsFunc(step.Plan.Consequences, stands)
}

// advice puts the switch first for the reader of a plan, who cannot change the chart.
func (s switchFinder) advice(found *setting, fix string) string {
	switch {
	case found == nil:
		return fix
	case s.prepared.Request.Plans:
		return fmt.Sprintf("%s, which avoids this. Or %s", found, fix)
	}
	return fmt.Sprintf("%s Or, if it suits the release, %s: that avoids this with no change to the chart.", fix, found)
}

// find gives a setting that avoids the finding on every engine of the run's scenario, or nil.
func (s switchFinder) find(ctx context.Context, run result.Run, f result.Finding) *setting {
	cause := fmt.Sprintln(run.Chart, f.ID, f.Template, f.Objects[0].Kind())
	candidates, isKnown := s.known[cause]
	if isKnown && len(candidates) == 0 {
		return nil
	}
	trials := lists.Filter(s.prepared.Trials, func(t request.Trial) bool { return t.Script.Name == run.Scenario && t.Obstacle() == nil })
	// The engine that has the finding rules most settings out, so it goes first.
	own := slices.IndexFunc(trials, func(t request.Trial) bool { return has(s.sketch(t, nil), f) })
	if own < 0 {
		return nil
	}
	trials[0], trials[own] = trials[own], trials[0]
	if !isKnown {
		candidates, s.known[cause] = s.worthTrying(s.candidates(trials[0], f)), nil
	}
	for _, candidate := range candidates {
		fails := func(t request.Trial) bool {
			return ctx.Err() != nil || !avoids(s.sketch(t, candidate), s.sketch(t, nil), f)
		}
		if !slices.ContainsFunc(trials, fails) {
			s.known[cause] = []*setting{candidate}
			return candidate
		}
	}
	return nil
}

func (s switchFinder) worthTrying(all []*setting) []*setting {
	if s.prepared.Request.Plans {
		return all[:min(len(all), mostTriesInPlan)]
	}
	all = slices.DeleteFunc(all, (*setting).dropsFeature)
	return all[:min(len(all), mostTries)]
}

// dropsFeature holds for a setting that would end a fault of a probe or a container by doing without it. A hook may become a plain Job.
func (s *setting) dropsFeature() bool {
	return s.value == false && s.keys[len(s.keys)-1] == "enabled" && !strings.Contains(strings.ToLower(strings.Join(s.keys, ".")), "hook")
}

// candidates lists the other settings of the switches that the finding's templates read. Those that only a helper reads come last.
func (s switchFinder) candidates(t request.Trial, f result.Finding) []*setting {
	renderer := s.prepared.Upgrading(t)
	values, err := renderer.MergedValues()
	if err != nil {
		return nil
	}
	templates := []string{renderer.Chart.Name + "/" + f.Template}
	for _, location := range f.Locations {
		templates = append(templates, renderer.Chart.Name+"/"+location.File)
	}
	var direct, indirect []*setting
	for _, value := range flow.Of(renderer.Chart).Values {
		if slices.ContainsFunc(value.Uses, func(use flow.Use) bool { return slices.Contains(templates, use.At.File) }) {
			direct = append(direct, otherSettings(value, values)...)
		} else if len(lists.Common(value.Templates, templates)) > 0 {
			indirect = append(indirect, otherSettings(value, values)...)
		}
	}
	return append(direct, indirect...)
}

// otherSettings is empty for a value that is no switch.
func otherSettings(value *flow.Value, values map[string]any) (others []*setting) {
	keys := lists.Map(value.Path.Steps(), func(step flow.Step) string { return step.Key })
	given, _ := chart.AddressOf(keys...).In(values)
	switch given := given.(type) {
	case bool:
		return []*setting{{keys, !given}}
	case string:
		for _, constant := range value.Constants {
			if word, _ := constant.(string); word != "" && word != given && !redact.NamesCredential(keys[len(keys)-1]) {
				others = append(others, &setting{keys, word})
			}
		}
	}
	return others
}

// sketch lints a trial with a setting, if that is not nil. A release that is installed already gets it only from the upgrade on.
// The run has no steps if the setting is refused.
func (s switchFinder) sketch(t request.Trial, with *setting) result.Run {
	key := fmt.Sprintln(t.Script.Name, t.Choice.ID, with)
	if run, isKnown := s.sketches[key]; isKnown {
		return run
	}
	if with == nil {
		s.sketches[key] = Sketch(t.Trial, s.prepared.Options, s.prepared.Cluster)
		return s.sketches[key]
	}
	variation := request.Variation{Values: []request.Assignment{request.Assign(with.keys, with.value)}}
	if _, isFresh := t.Release(); !isFresh || s.prepared.Request.Plans || s.prepared.ChangesValuesInUpgrade() {
		variation = request.Variation{Upgrade: variation.Values}
	}
	var run result.Run
	if varied, err := s.prepared.Vary(t, variation); err == nil {
		run = Sketch(varied.Trials[0].Trial, varied.Options, varied.Cluster)
	}
	s.sketches[key] = run
	return run
}

// isLike goes by the template and the kind where it can, since a run and a setting may each give an object another name.
func isLike(one result.Finding) func(result.Finding) bool {
	return func(other result.Finding) bool {
		sameKinds := slices.Equal(lists.Map(one.Objects, timeline.Ref.Kind), lists.Map(other.Objects, timeline.Ref.Kind))
		return other.ID == one.ID && other.Template == one.Template && sameKinds
	}
}

// findingsOf leaves out those of an earlier chart's install.
func findingsOf(run result.Run) (all []result.Finding) {
	for _, step := range run.Steps {
		all = append(all, lists.Filter(step.Findings, func(f result.Finding) bool { return !f.Earlier })...)
	}
	return all
}

func has(run result.Run, f result.Finding) bool {
	return slices.ContainsFunc(findingsOf(run), isLike(f))
}

// avoids holds if a run is without a finding of the original, has no new one, and gives up nothing that the original has.
func avoids(run, original result.Run, f result.Finding) bool {
	isNew := func(other result.Finding) bool { return other.Severity != result.Info && !has(original, other) }
	if len(run.Steps) != len(original.Steps) || has(run, f) || slices.ContainsFunc(findingsOf(run), isNew) {
		return false
	}
	for i, step := range run.Steps {
		if givesUp(step, original.Steps[i], f) {
			return false
		}
	}
	return true
}

// givesUp holds if a step does with less than the original. To turn off what has the fault is no cure.
func givesUp(step, original result.Step, f result.Finding) bool {
	if original.Plan == nil {
		return slices.ContainsFunc(original.Rendered, func(ref timeline.Ref) bool {
			return countKind(step.Rendered, ref.Kind()) < countKind(original.Rendered, ref.Kind())
		})
	}
	isGone := slices.Contains(original.Rendered, f.Objects[0]) && !slices.Contains(step.Rendered, f.Objects[0])
	return step.Plan == nil || isGone || len(lists.Common(going(step.Plan), going(original.Plan))) < len(going(step.Plan))
}

func countKind(refs []timeline.Ref, kind string) int {
	return len(lists.Filter(refs, func(ref timeline.Ref) bool { return ref.Kind() == kind }))
}

func going(plan *result.Plan) []timeline.Ref {
	own := lists.Filter(plan.Consequences, func(c result.Consequence) bool {
		return c.Outcome == result.OutcomeDeleted || c.Outcome == result.OutcomeLeft
	})
	return lists.Map(own, func(c result.Consequence) timeline.Ref { return c.Object })
}
