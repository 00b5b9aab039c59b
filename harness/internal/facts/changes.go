package facts

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Effect is what a step does to an object.
type Effect string

// The effects.
const (
	EffectNone    Effect = "" // the object stays in the chart, and is not written
	EffectCreate  Effect = "create"
	EffectUpdate  Effect = "update"  // a foreseen one may change no field
	EffectReplace Effect = "replace" // it is deleted, and created again
	EffectDelete  Effect = "delete"  // it may still be terminating
	EffectKeep    Effect = "keep"    // it leaves the release, and is not deleted
)

// Change is what a step does to one object.
type Change struct {
	Ref    timeline.Ref
	Effect Effect
	// Old is the object as earlier steps had it, and New as this one has it. Either is the zero Object if there is none.
	Old, New manifest.Object
	// Recreatable marks a foreseen object that is made anew where the API server would refuse to change it.
	Recreatable bool

	// Of these, one is set.
	seen     *Step
	foreseen *Prediction
	refusals func() []RefusedUpdate
}

// Changes is what a step does to the release, as the cluster showed it or as two renderings foretell it.
type Changes struct {
	Foreseen bool
	// Current has an entry for each object of the manifest, in its order.
	// Departed has one for each that the manifest no longer has. At an uninstall, all are departed.
	Current, Departed []*Change
	// Remounts lists those of an upgrade, one for each claim or template. They are derived when they are first asked for.
	Remounts func() []Remount

	byRef map[timeline.Ref]*Change
}

// Of gives the change of an object. It is an empty one for an object that neither manifest has.
func (c Changes) Of(ref timeline.Ref) *Change {
	if change, known := c.byRef[ref]; known {
		return change
	}
	return &Change{}
}

// changesIn pairs the objects of the two manifests, and has judge complete each change.
func changesIn(e Step, judge func(*Change), judgeRemount func(*Remount)) Changes {
	current, previous := e.Manifest, e.Previous
	if e.Action == result.Uninstall {
		current, previous = nil, e.Manifest
	}
	c, earlier := Changes{byRef: make(map[timeline.Ref]*Change, len(current))}, previous.ByRef()
	for _, o := range current {
		c.Current = append(c.Current, &Change{Ref: o.Ref, Old: earlier[o.Ref], New: o})
	}
	for _, change := range slices.Backward(c.Current) {
		c.byRef[change.Ref] = change
	}
	for _, o := range previous {
		if _, stays := c.byRef[o.Ref]; !stays {
			c.Departed = append(c.Departed, &Change{Ref: o.Ref, Old: o})
		}
	}
	for _, change := range slices.Backward(c.Departed) {
		c.byRef[change.Ref] = change
	}
	for _, change := range slices.Concat(c.Current, c.Departed) {
		judge(change)
	}
	c.Remounts = sync.OnceValue(func() []Remount { return remountsIn(e, judgeRemount) })
	return c
}

// Changes is what the step has done in the cluster.
func (e Step) Changes() Changes {
	return once(e, "changes", func() Changes { return changesIn(e, e.judge, e.judgeRemount) })
}

func (e *Step) judge(c *Change) {
	c.seen = e
	created, deleted := len(e.EventsOf(c.Ref, timeline.Created)) > 0, e.WasDeleted(c.Ref)
	switch {
	case deleted && created && c.New.Ref != "":
		c.Effect = EffectReplace
	case deleted:
		c.Effect = EffectDelete
	case c.New.Ref == "":
		c.Effect = EffectKeep
	case created:
		c.Effect = EffectCreate
	case len(e.EventsOf(c.Ref, timeline.Changed)) > 0:
		c.Effect = EffectUpdate
	}
}

// WasDeleted reports whether an object went in this step, or is terminating. A deletion cannot be taken back.
func (e Step) WasDeleted(ref timeline.Ref) bool {
	return e.liveIndex().objects[ref].Terminating || len(e.EventsOf(ref, timeline.Deleted)) > 0
}

// Changes is what the step would do.
func (p Prediction) Changes() Changes {
	return once(p.Step, "foreseen changes", func() Changes {
		c := changesIn(p.Step, p.judge, p.judgeRemount)
		c.Foreseen = true
		return c
	})
}

func (p *Prediction) judge(c *Change) {
	c.foreseen = p
	old, stands := p.Standing()[c.Ref]
	switch leavesTemplates := c.New.FromCRDs && c.Old.Ref != "" && !c.Old.FromCRDs && p.Semantics.CRDs != lifecycle.ManageCRDs; {
	case (c.New.Ref == "" || leavesTemplates) && p.removes(c.Old):
		c.Effect = EffectDelete
	case c.New.Ref == "":
		c.Effect = EffectKeep
	case !p.sends(c.New):
	case !stands || !p.Redeploys() || c.Ref.Name() == "":
		c.Effect = EffectCreate
	default:
		isGone := p.Order.IsHook(c.New) && deletedBeforeCreation(c.New) ||
			c.Ref.Kind() == "Job" && old.Text("spec", "ttlSecondsAfterFinished") == "0"
		c.Old, c.Effect, c.Recreatable = old, EffectUpdate, isGone || p.recreates(c.New)
		c.refusals = sync.OnceValue(c.foreseeRefusals)
		if isGone || c.Recreatable && len(c.Refusals()) > 0 {
			c.Effect = EffectReplace
		}
	}
}

// Updates lists the objects that a step would send again, over an earlier release.
func (p Prediction) Updates() []*Change {
	if !p.Redeploys() {
		return nil
	}
	return lists.Filter(p.Changes().Current, (*Change).IsSentAgain)
}

// IsSentAgain reports whether the step writes an object that was there before.
func (c *Change) IsSentAgain() bool { return c.Effect == EffectUpdate || c.Effect == EffectReplace }

// Differs reports whether both manifests have the object, with other content. It does not say that the step writes it.
func (c *Change) Differs() bool {
	return c.Old.Ref != "" && c.New.Ref != "" && c.Old.Body != c.New.Body && !maps.Equal(c.Old.Fields, c.New.Fields)
}

// Changed lists the paths that the step changes, sorted. With prefixes, it lists only those that start with one.
func (c *Change) Changed(prefixes ...string) (paths []string) {
	wanted := func(path string) bool {
		return len(prefixes) == 0 || slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	}
	if c.seen != nil {
		return lists.Filter(c.seen.ChangedFields(c.Ref), wanted)
	}
	// Renderings share the objects that they have in common.
	if !c.IsSentAgain() || c.Old.Body == c.New.Body && len(c.New.Random) == 0 {
		return nil
	}
	for path, value := range c.New.Fields {
		// Steps of an engine without lookup may share one rendering, in which a random value would seem to stay.
		if wanted(path) && (value != c.Old.Fields[path] || c.foreseen.Order.WithoutLookup && slices.Contains(c.New.Random, path)) {
			paths = append(paths, path)
		}
	}
	for path, value := range c.Old.Fields {
		if _, stays := c.New.Fields[path]; !stays && value != "" && wanted(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return c.withoutKept(paths)
}

// withoutKept leaves out the paths that the engine keeps as the live object has them, whatever the chart says.
func (c *Change) withoutKept(paths []string) []string {
	p := c.foreseen
	if len(paths) == 0 || !p.Semantics.KeepsIgnored || p.Order.IsHook(c.New) {
		return paths
	}
	live := p.Ignored(c.Old)
	kept := slices.Concat(live, p.Ignored(c.New))
	// A list whose entries have no key is patched whole, so one ignored field brings all of the live list with it.
	inClaims := func(path string) bool { return manifest.IsWithin(path, "spec.volumeClaimTemplates") }
	keepsClaims := slices.ContainsFunc(live, inClaims)
	return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(kept, path) || keepsClaims && inClaims(path) })
}

// Redrawn lists the paths with a prefix at which a new random value takes the place of an earlier one.
func (c *Change) Redrawn(prefix string) []string {
	if len(c.New.Random) == 0 {
		return nil
	}
	isNew := func(path string) bool { return c.foreseen != nil && c.Old.Fields[path] == "" }
	return slices.DeleteFunc(lists.Common(c.Changed(prefix), c.New.Random), isNew)
}

// PodTemplate starts the paths of a workload's pod template.
const PodTemplate = "spec.template."

// KeepsPods reports whether the object is a workload that has pods before and after the step.
func (c *Change) KeepsPods() bool {
	return manifest.IsWorkload(c.Ref) && ReplicasOf(c.Old) != 0 && ReplicasOf(c.New) != 0
}

// Rolls reports whether the object's pods were replaced, or else whether a change to its pod template would replace them.
func (c *Change) Rolls() bool {
	if c.seen != nil {
		return len(c.seen.EventsOf(c.Ref, timeline.Rolled)) > 0
	}
	return c.KeepsPods() && !UpdatesOnDelete(c.New) && c.New.Text("spec", "paused") != "true" && c.Ref.Kind() != "ReplicaSet"
}

// UpdatesOnDelete reports whether a workload's pods get a new template only when someone deletes them.
func UpdatesOnDelete(o manifest.Object) bool {
	return o.Text("spec", "updateStrategy", "type") == "OnDelete"
}

// WasEdited reports whether an object has been changed by hand.
func (e Step) WasEdited(ref timeline.Ref) bool {
	return slices.ContainsFunc(e.Edits, func(edit state.Edit) bool { return edit.Object == ref })
}

// Upgrades is Redeploys without a rollback, which is meant to take away what an upgrade added.
func (e Step) Upgrades() bool { return e.Redeploys() && e.Action != result.Rollback }
