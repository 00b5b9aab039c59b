// Package consequences tells what a foreseen step would do to each object of a release.
package consequences

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// mostFields is how many changes a plan keeps of one object.
const mostFields = 50

// planner gathers a plan.
type planner struct {
	facts.Prediction
	plan result.Plan
	// told has the outcomes that findings give each object.
	told map[timeline.Ref][]result.Outcome
}

// Of makes the plan of a step. Found are the consequences that its findings tell of. The plan may quote a credential until it is redacted.
func Of(step facts.Prediction, found []result.Consequence) *result.Plan {
	p := &planner{Prediction: step, told: map[timeline.Ref][]result.Outcome{}}
	p.plan.Consequences = append([]result.Consequence{}, found...)
	for _, c := range found {
		p.told[c.Object] = append(p.told[c.Object], c.Outcome)
	}
	if !p.IsIdle() {
		p.addHooks()
		for _, c := range lists.UniqueBy(slices.Concat(p.Changes().Current, p.Changes().Departed), p.identityOf) {
			p.addChange(c)
		}
	}
	slices.SortStableFunc(p.plan.Consequences, func(a, b result.Consequence) int {
		return cmp.Or(a.Outcome.Compare(b.Outcome), rank(a)-rank(b))
	})
	return &p.plan
}

// identityOf tells a hook from the ordinary resource of its name.
func (p *planner) identityOf(c *facts.Change) string { return fmt.Sprint(c.Ref, p.Order.IsHook(c.New)) }

// rank puts first what a reviewer looks for: another image, and wider permissions. Hooks keep their order.
func rank(c result.Consequence) int {
	switch {
	case c.Outcome == result.OutcomeRun, len(c.Fields) > 0 && isImage(c.Fields[0].Path):
		return 0
	case c.Note != "":
		return 1
	}
	return 2
}

func (p *planner) add(outcome result.Outcome, object timeline.Ref, note string, fields []result.FieldChange) {
	shown := fields[:min(len(fields), mostFields)]
	p.plan.Consequences = append(p.plan.Consequences,
		result.Consequence{Outcome: outcome, Object: object, Note: note, Fields: shown, MoreFields: len(fields) - len(shown)})
}

func (p *planner) isTold(object timeline.Ref, outcome result.Outcome) bool {
	return slices.Contains(p.told[object], outcome)
}

func (p *planner) addHooks() {
	when := map[lifecycle.Phase]string{lifecycle.Pre: "before", lifecycle.Main: "beside", lifecycle.Post: "after"}
	for _, phase := range []lifecycle.Phase{lifecycle.Pre, lifecycle.Main, lifecycle.Post} {
		hooks := p.HooksIn(phase)
		slices.SortStableFunc(hooks, p.Order.Compare)
		for _, hook := range hooks {
			if !p.isTold(hook.Ref, result.OutcomeRefused) {
				p.add(result.OutcomeRun, hook.Ref, fmt.Sprintf("A hook, %s the other objects.", when[phase]), images(hook))
			}
		}
	}
}

func (p *planner) addChange(c *facts.Change) {
	switch {
	case p.Order.IsHook(c.New) || c.New.Ref == "" && p.Order.IsHook(c.Old):
	case c.Effect == facts.EffectCreate && !p.isTold(c.Ref, result.OutcomeRefused):
		note := permissions(c)
		if p.LiveRelease != nil && slices.ContainsFunc(p.LiveRelease.Manifest, func(o manifest.Object) bool { return o.Ref == c.Ref }) {
			note = "The release has it already, and the cluster does not."
		}
		p.add(result.OutcomeCreated, c.Ref, note, images(c.New))
	case c.Effect == facts.EffectDelete:
		p.addDeletion(c)
	case c.Effect == facts.EffectKeep:
		p.add(result.OutcomeLeft, c.Ref, "", nil)
	case c.IsSentAgain():
		p.addUpdate(c)
	}
}

func (p *planner) addDeletion(c *facts.Change) {
	switch {
	case len(p.told[c.Ref]) > 0:
	case manifest.IsWorkload(c.Ref) && facts.WantsPods(c.Old):
		p.add(result.OutcomeInterrupted, c.Ref, "It is deleted, and its pods stop.", nil)
	case facts.IsEntryPoint(c.Ref) && p.Retires:
		p.add(result.OutcomeInterrupted, c.Ref, "It is deleted.", nil)
	}
	p.add(result.OutcomeDeleted, c.Ref, "", nil)
}

func (p *planner) addUpdate(c *facts.Change) {
	t := c.Transition()
	changes, note := condensed(c, t.Fields)
	fields := shown(c.New, changes)
	if p.isTold(c.Ref, result.OutcomeRefused) {
		at := slices.IndexFunc(p.plan.Consequences, func(other result.Consequence) bool { return other.Object == c.Ref })
		p.plan.Consequences[at].Fields = fields[:min(len(fields), mostFields)]
		p.plan.Consequences[at].MoreFields = max(0, len(fields)-mostFields)
		return
	}
	p.addEdits(c, t.Edits)
	if t.ChangesPods && c.Rolls() {
		fields = p.addRestart(c, t, fields)
	} else if len(t.Fields) == 0 && (len(t.Labels) > 0 || t.IsReordered) && c.Effect != facts.EffectReplace {
		p.plan.Folded = append(p.plan.Folded, c.Ref)
	}
	if manifest.IsWorkload(c.Ref) && facts.WantsPods(c.Old) && !facts.WantsPods(c.New) {
		p.add(result.OutcomeInterrupted, c.Ref, "It is scaled to zero.", nil)
	}
	if c.Effect == facts.EffectReplace {
		p.add(result.OutcomeChanged, c.Ref, "It is deleted, and created again.", fields)
	} else if len(fields) > 0 || note != "" {
		p.add(result.OutcomeChanged, c.Ref, cmp.Or(note, permissions(c)), fields)
	}
}

// addRestart gives back the changes that lie outside the pod template.
func (p *planner) addRestart(c *facts.Change, t facts.Transition, fields []result.FieldChange) []result.FieldChange {
	inPods := func(change result.FieldChange) bool { return manifest.IsWithin(change.Path, "spec.template") }
	causes, note := lists.Filter(fields, inPods), ""
	isUndone := func(edit facts.LiveEdit) bool {
		return edit.Old != edit.New && manifest.IsWithin(edit.Path, "spec.template")
	}
	switch labels := lists.Filter(shown(c.New, t.Labels), inPods); {
	case len(causes) > 0:
	case slices.ContainsFunc(t.Edits, isUndone):
		note = "An edit to its pod template is undone."
	case len(labels) > 0:
		causes, note = labels, "Only version labels change in its pod template."
	default:
		note = "Only the order of a list changes in its pod template."
	}
	p.add(result.OutcomeRestarted, c.Ref, note, causes)
	if why := whyDown(c.New); why != "" {
		p.add(result.OutcomeInterrupted, c.Ref, why, nil)
	}
	return slices.DeleteFunc(fields, inPods)
}

// whyDown is empty for a workload that keeps a pod running while its pods are replaced.
func whyDown(o manifest.Object) string {
	switch {
	case o.Text("spec", "strategy", "type") == "Recreate":
		return "Its strategy is Recreate, so its pods stop before the new ones start."
	case facts.MayAllBeUnavailable(o):
		return "Its maxUnavailable lets all its pods stop before a new one is ready."
	case o.Ref.Kind() == "StatefulSet" && facts.ReplicasOf(o) == 1:
		return "Its only pod stops before the new one starts."
	}
	return ""
}

func (p *planner) addEdits(c *facts.Change, edits []facts.LiveEdit) {
	for _, alike := range lists.Group(edits, func(edit facts.LiveEdit) string { return fmt.Sprint(edit.Manager, edit.Old == edit.New) }) {
		outcome, note := result.OutcomeEditUndone, ""
		if alike[0].Old == alike[0].New {
			outcome = result.OutcomeEditKept
		}
		if alike[0].Manager != "" {
			note = "It was made by " + alike[0].Manager + "."
		}
		p.add(outcome, c.Ref, note, shown(c.New, lists.Map(alike, facts.LiveEdit.Change)))
	}
}

// permissions is empty unless a role or a binding gives more than before.
func permissions(c *facts.Change) string {
	if gained := c.Widened(); len(gained) > 0 {
		const most = 4
		parts := lists.Map(gained[:min(len(gained), most)], func(p facts.Permission) string {
			return words.List(p.Verbs) + " on " + words.Few(p.Resources)
		})
		if len(gained) > most {
			parts = append(parts, "and more")
		}
		return "It newly allows " + strings.Join(parts, "; ") + "."
	}
	if role, subjects := c.Granted(); len(subjects) > 0 {
		return fmt.Sprintf("It gives %s to %s.", role, words.Few(subjects))
	}
	return ""
}
