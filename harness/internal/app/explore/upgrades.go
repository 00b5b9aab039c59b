package explore

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/result"
)

// upgrade is a set that changes one value in the upgrade, and a name for each thing that this does to the objects.
type upgrade struct {
	start   *start
	changes set
	effects []string
}

// tryUpgrades turns each switch on and off in an upgrade, and changes each setting. Renderings show what each would do,
// and only one that does something new is linted. It has a set to itself, since a second change could replace the pods.
func (s *search) tryUpgrades(sets int) {
	hasUpgrade := slices.ContainsFunc(s.starts[0].runs[0].Steps, func(step result.Step) bool { return step.Action == result.Upgrade })
	if !hasUpgrade || s.prepared.ChangesValuesInUpgrade() {
		return
	}
	switches := lists.Filter(s.singles, func(j *job) bool { return j.isSwitch })
	var chosen []upgrade
	seen := map[string]bool{}
	for _, u := range slices.Concat(sideBySide(slices.Concat(switches, s.settingJobs()), s.upgradesOf)...) {
		if slices.ContainsFunc(u.effects, func(effect string) bool { return !seen[effect] }) {
			chosen = append(chosen, u)
		}
		for _, effect := range u.effects {
			seen[effect] = true
		}
	}
	if len(chosen) > sets {
		chosen, s.outOfBudget = chosen[:sets], true
	}
	for _, out := range sideBySide(chosen, func(u upgrade) outcome {
		return outcome{start: u.start, linted: []lintedSet{s.lintAll(u.start, u.changes, true)}}
	}) {
		s.takeIn(out)
	}
	s.explain()
}

// settingJobs has one for each value that is printed in a ConfigMap, a Secret or a selector.
func (s *search) settingJobs() (jobs []*job) {
	home := s.starts[0].world
	for _, value := range s.flow.Values {
		name := strings.ToLower(string(value.Path))
		isLabels := strings.HasSuffix(name, "labels") && !strings.Contains(name, "selector") && !strings.Contains(name, "matchlabels")
		uses := lists.Filter(value.Uses, func(use flow.Use) bool {
			// Whoever changes a name knows that it renames. Nobody expects that of one more label.
			return s.charts.isOwnUse(value.Path, use) && (isConfig(use.Field.Kind) || use.Field.Path.Within("spec.selector") && isLabels)
		})
		templates := lists.Filter(value.Templates, s.charts.owns)
		if len(uses) == 0 || len(templates) == 0 {
			continue
		}
		worlds := s.assignEach(home, value.Path, s.samples.Other(value.Path, home.at(value.Path))...)
		for _, w := range worlds[:min(len(worlds), 1)] {
			if found := s.useJobs(w, uses, templates); len(found) > 0 {
				found[0].value = value.Path
				jobs = append(jobs, found[0])
			}
		}
	}
	return jobs
}

func isConfig(kind string) bool { return kind == "ConfigMap" || kind == "Secret" }

// upgradesOf goes to a job's value, and for a switch also back from it.
func (s *search) upgradesOf(j *job) []upgrade {
	isOwn := func(c change) bool { return c.subject == ofValue && c.path == j.value }
	own, found := lists.First(j.changes, isOwn)
	if !found || s.ctx.Err() != nil || s.leadsToDeadEnd(j.changes) || s.isAvoided(j.changes) {
		return nil
	}
	with := j.start.fixes.with(j.changes...)
	changed := s.objects(j.start, with)
	if changed == nil {
		with, _ = s.mend(j.start, j.changes, new(outcome))
		changed = s.objects(j.start, with)
	}
	without := slices.DeleteFunc(slices.Clone(with), isOwn)
	unchanged := s.objects(j.start, without)
	if changed == nil || unchanged == nil {
		return nil
	}
	there := upgrade{j.start, without.with(newChange(ofUpgrade, own.path, own.value)), effects(unchanged, changed)}
	if !j.isSwitch {
		return []upgrade{there}
	}
	return []upgrade{there, {j.start, with.with(newChange(ofUpgrade, own.path, j.start.world.at(own.path))), effects(changed, unchanged)}}
}

// effects names what could be refused, lost or left stale on the way from some objects to others.
func effects(before, after manifest.Manifest) (names []string) {
	now := after.ByRef()
	var configs, steady []manifest.Object
	for _, old := range before {
		current, stays := now[old.Ref]
		switch kind := old.Ref.Kind(); {
		case !stays:
			if slices.Contains([]string{"PersistentVolumeClaim", "StatefulSet", "CustomResourceDefinition", "Namespace"}, kind) {
				names = append(names, fmt.Sprint(old.Ref, " goes"))
			}
		case old.Digest() == current.Digest():
			steady = append(steady, old)
		default:
			fields := changedFields(old.Body.Object, current.Body.Object)
			if !slices.Contains(fields, "template") {
				steady = append(steady, old)
			} else if kind != "Job" {
				fields = slices.DeleteFunc(fields, func(field string) bool { return field == "template" })
			}
			if isConfig(kind) && len(fields) > 0 {
				configs = append(configs, old)
			}
			names = append(names, lists.Map(fields, func(field string) string { return fmt.Sprint(old.Ref, " ", field) })...)
		}
	}
	for _, config := range configs {
		for _, workload := range steady {
			if manifest.IsWorkload(workload.Ref) && slices.Contains(workload.Needs, config.Ref) && len(facts.Checksums(workload)) > 0 {
				names = append(names, fmt.Sprint(config.Ref, " changes beside ", workload.Ref))
			}
		}
	}
	return names
}

// changedFields goes by the keys of the spec, or by those at the top of an object that has none. Any metadata may change.
func changedFields(old, current map[string]any) []string {
	if spec, hasSpec := old["spec"].(map[string]any); hasSpec {
		old = spec
		current, _ = current["spec"].(map[string]any)
	}
	keys := lists.Unique(slices.Sorted(maps.Keys(old)), slices.Sorted(maps.Keys(current)))
	return lists.Filter(keys, func(key string) bool { return key != "metadata" && !reflect.DeepEqual(old[key], current[key]) })
}

// keepUpgradeFindings leaves only what a changed value does in the upgrade. Other sets have shown the rest with fewer flags.
func (s *search) keepUpgradeFindings(run *result.Run, from *start, changes set) {
	for i, step := range run.Steps {
		run.Steps[i].Findings = nil
		for _, f := range step.Findings {
			if f, isKept := s.ofChangedValue(f, from, changes); isKept && step.Action == result.Upgrade {
				run.Steps[i].Findings = append(run.Steps[i].Findings, f)
			}
		}
	}
}

// ofChangedValue weighs a finding of the upgrade.
// Whoever turns persistence off may mean to lose the claim, so only what nobody could mean stays an error.
func (s *search) ofChangedValue(f result.Finding, from *start, changes set) (_ result.Finding, isKept bool) {
	switch f.ID {
	case "config-not-rolled":
		// Of a workload with no checksum at all, lint has told already.
		workload := s.objects(from, changes).ByRef()[f.Objects[0]]
		return f, len(facts.Checksums(workload)) > 0
	case "immutable-field", "object-lost", "claim-deleted", "volume-replaced", "crd-deleted":
		isSetting := func(c change) bool {
			_, isBool := c.value.(bool)
			value := s.flow.Value(c.path)
			return c.subject == ofUpgrade && !isBool && c.value != nil && !isCollection(c.value) && (value == nil || len(value.Constants) == 0)
		}
		if slices.ContainsFunc(changes, isSetting) {
			return f, false // whoever changes a name or a size asks for what follows
		}
		isSelector := len(f.Locations) > 0 && manifest.IsWithin(f.Locations[0].Field, "spec.selector")
		if f.Severity == result.Error && !isSelector && (len(f.Objects) == 0 || f.Objects[0].Kind() != "Job") {
			f.Severity = result.Warning
		}
		return f, true
	}
	return f, false
}
