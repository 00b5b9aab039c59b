// Package scaffold is seatrial init: it writes down what the runs of a check did, as scenarios that expect it.
package scaffold

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules/upgrade"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Scenarios are for a file in the given folder. Engines that got the same values share one.
// They hold no credential: private lists the files that do, and that they name.
func Scenarios(prepared *request.Prepared, report *result.Report, folder string) (all []*scenario.Scenario, private []string, err error) {
	runnable := lists.Filter(prepared.Trials, func(t request.Trial) bool { return t.Obstacle() == nil })
	for _, t := range lists.UniqueBy(runnable, func(t request.Trial) string { return t.Group }) {
		var runs []result.Run
		for i, other := range prepared.Trials {
			if run := report.Runs[i]; other.Group == t.Group && run.Steps[0].Status != result.Skipped {
				runs = append(runs, run)
			}
		}
		if len(runs) == 0 {
			continue
		}
		s, moved, err := prepared.Scenario(t, folder)
		if err != nil {
			return nil, nil, err
		}
		if slices.ContainsFunc(all, func(other *scenario.Scenario) bool { return other.Name == s.Name }) {
			s.Name += "-" + script.Label(runs[0].Engine, 30)
		}
		observe(s, runs, stableNames(t.Script, t.Choice.ID, prepared.Cluster))
		all, private = append(all, s), append(private, moved...)
	}
	slices.Sort(private)
	return all, slices.Compact(private), nil
}

// stableNames tells which objects have the same name in every run: not those named by chance or after the namespace.
func stableNames(p *script.Script, own engine.ID, cluster render.Cluster) func(step int, ref timeline.Ref) bool {
	renderings := make([][2]manifest.Manifest, len(p.Steps))
	for i, step := range p.Steps {
		for j, namespace := range []string{"one", "another"} {
			if step.Action.ByEngine() {
				release := p.ReleaseOf(step, cmp.Or(p.Namespace, namespace))
				renderings[i][j], _ = registry.Renderer(step.EngineOr(own), release, cluster).Draw(0)
			}
		}
	}
	return func(step int, ref timeline.Ref) bool {
		return slices.Contains(renderings[step][0].Refs(), ref) && slices.Contains(renderings[step][1].Refs(), ref)
	}
}

// observe keeps the steps that every engine took, and expects of each what most did.
func observe(s *scenario.Scenario, runs []result.Run, stable func(int, timeline.Ref) bool) {
	for _, run := range runs {
		name, asFlux := run.Engine, engine.ParseID(run.Engine).As(engine.Flux).String()
		if engine.ParseID(name).Family == engine.FluxModel && !slices.ContainsFunc(runs, func(other result.Run) bool { return other.Engine == asFlux }) {
			name = asFlux
		}
		s.Engines = append(s.Engines, name)
	}
	written := s.Steps
	s.Steps = nil
	for i, step := range written {
		if slices.ContainsFunc(runs, func(run result.Run) bool { return run.Steps[i].Status == result.Skipped }) {
			continue
		}
		isStable := func(ref timeline.Ref) bool { return stable(i, ref) }
		seen := lists.Map(runs, func(run result.Run) scenario.Expectation { return expectation(run.Steps[i], isStable) })
		others := func(one scenario.Expectation) int {
			return len(slices.DeleteFunc(slices.Clone(seen), func(other scenario.Expectation) bool { return reflect.DeepEqual(one, other) }))
		}
		step.Expect = new(slices.MinFunc(seen, func(a, b scenario.Expectation) int { return others(a) - others(b) }))
		for at, own := range seen {
			if reflect.DeepEqual(own, *step.Expect) {
				continue
			}
			if step.Except == nil {
				step.Except = map[string]scenario.Expectation{}
			}
			step.Except[s.Engines[at]] = own
		}
		s.Steps = append(s.Steps, step)
	}
}

// expectation holds only what is the same in every run.
func expectation(step result.Step, stable func(timeline.Ref) bool) scenario.Expectation {
	if step.Status == result.Unsupported {
		return scenario.Expectation{Status: string(step.Status)}
	}
	if step.Name != "" && step.Action == result.Exec {
		return scenario.Expectation{Status: string(step.Status)}
	}
	want := scenario.Expectation{Claim: string(step.Claim), Reality: string(step.Reality), Findings: []string{}}
	// Whether a request fails is often a matter of milliseconds.
	grave := lists.Filter(step.Findings, func(f result.Finding) bool { return f.Severity != result.Info && f.ID != upgrade.RequestsDropped })
	want.Findings = append(want.Findings, lists.Unique(lists.Map(grave, func(f result.Finding) string { return f.ID }))...)
	if step.Claim != result.Succeeded {
		return want
	}
	objects := slices.DeleteFunc(slices.Clone(step.Rendered), func(ref timeline.Ref) bool { return !stable(ref) })
	for _, ref := range objects {
		switch redeploys := step.Action != result.Install && lifecycle.Deploys(step.Action); {
		case manifest.RunsToEnd(ref):
			if step.Timeline.Ran(ref) {
				want.Ran = lists.Unique(want.Ran, []string{lasting(ref)})
			}
		case redeploys && ref.Kind() == "Secret" && !step.Timeline.Has(ref, timeline.Changed):
			want.Unchanged = lists.Unique(want.Unchanged, []string{lasting(ref)})
		case !redeploys || !manifest.IsWorkload(ref):
		case step.Timeline.Has(ref, timeline.Rolled):
			want.Rolled = append(want.Rolled, string(ref))
		default:
			want.NotRolled = append(want.NotRolled, string(ref))
		}
	}
	if step.Action == result.Install {
		want.Order = hookOrder(step.Timeline, objects)
	}
	return want
}

// changing matches the end of a name that holds a hash, a version or a revision.
var changing = regexp.MustCompile(`(?:[-.](?:v?[0-9]+|[0-9a-f]{5,}|[a-z]*[0-9][a-z0-9]{3,}))+$`)

// lasting puts a wildcard for what the next change to the chart would alter in a name.
func lasting(ref timeline.Ref) string {
	return changing.ReplaceAllStringFunc(string(ref), func(end string) string { return end[:1] + "*" })
}

// hookOrder puts one workload between one hook of each phase. Hooks of the same phase may run side by side, so no more is certain.
func hookOrder(events timeline.Timeline, objects []timeline.Ref) []string {
	at := slices.IndexFunc(objects, manifest.IsWorkload)
	if at < 0 {
		return nil
	}
	created := events.Index(objects[at], timeline.Created)
	var before, after string
	for _, ref := range objects {
		switch ended := events.Index(ref, timeline.Completed); {
		case ended < 0 || events[ended].Hook == "":
		case ended < created:
			before = cmp.Or(before, lasting(ref)+" completed")
		case strings.Contains(strings.ToLower(events[ended].Hook), "post"):
			after = cmp.Or(after, lasting(ref)+" created")
		}
	}
	if before+after == "" {
		return nil
	}
	return slices.DeleteFunc([]string{before, string(objects[at]) + " created", after}, func(event string) bool { return event == "" })
}
