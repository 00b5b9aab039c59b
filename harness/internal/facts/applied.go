package facts

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Applied lists the objects that the step would send to the cluster, hooks too.
func (p Prediction) Applied() manifest.Manifest {
	if p.Action == result.Redeploy && p.Semantics.SkipsUnchanged {
		return nil
	}
	return p.Where(func(o manifest.Object) bool {
		return p.Order.Phase(o, p.Action) != lifecycle.Never && (!o.FromCRDs || p.Action == result.Install || p.Semantics.CRDs != lifecycle.SkipCRDs)
	})
}

// Standing gives what earlier steps of the release have left in the cluster.
func (p Prediction) Standing() map[timeline.Ref]manifest.Object {
	return append(slices.DeleteFunc(slices.Clone(p.Previous), p.Order.IsHook), p.Leftovers...).ByRef()
}

// Update is an object that a step would send again.
type Update = *Change

// Change is what a step does to one object.
type Change struct {
	Old, New manifest.Object
	step     *Prediction
}

// Changed lists the paths that the step changes, of those that start with one of the prefixes.
func (c *Change) Changed(prefixes ...string) []string { return c.step.Changes(c, prefixes...) }

// Updates lists those of a step that deploys over an earlier release.
func (p Prediction) Updates() (updates []Update) {
	if !p.Redeploys() {
		return nil
	}
	standing := p.Standing()
	for _, object := range p.Applied() {
		if old, stands := standing[object.Ref]; stands && object.Ref.Name() != "" {
			updates = append(updates, &Change{Old: old, New: object, step: &p})
		}
	}
	return updates
}

// Changes lists the paths that an update changes, of those that start with one of the prefixes. It leaves out those that the engine keeps.
func (p Prediction) Changes(u Update, prefixes ...string) (paths []string) {
	if u.Old.Body == u.New.Body && len(u.New.Random) == 0 {
		return nil // renderings share the objects that they have in common
	}
	wanted := func(path string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	}
	for path, value := range u.New.Fields {
		// Steps of an engine without lookup may share one rendering, in which a random value would seem to stay.
		if wanted(path) && (value != u.Old.Fields[path] || p.Order.WithoutLookup && slices.Contains(u.New.Random, path)) {
			paths = append(paths, path)
		}
	}
	for path, value := range u.Old.Fields {
		if _, stays := u.New.Fields[path]; !stays && value != "" && wanted(path) {
			paths = append(paths, path)
		}
	}
	if len(paths) > 0 {
		paths = slices.DeleteFunc(paths, p.Keeps(u))
	}
	slices.Sort(paths)
	return paths
}

// Ignored lists the paths of an object that the engine leaves out when it compares.
func (p Prediction) Ignored(o manifest.Object) []string {
	if p.Semantics.Ignores == nil {
		return nil
	}
	return p.Semantics.Ignores(o, p.Namespace)
}

// Keeps gives a test of whether the engine leaves a path as the live object has it, whatever the update says.
func (p Prediction) Keeps(u Update) func(path string) bool {
	if !p.Semantics.KeepsIgnored || p.Order.IsHook(u.New) {
		return func(string) bool { return false }
	}
	live := p.Ignored(u.Old)
	kept := slices.Concat(live, p.Ignored(u.New))
	// A list whose entries have no key is patched whole, so one ignored field brings all of the live list with it.
	const claims = "spec.volumeClaimTemplates["
	keepsClaims := slices.ContainsFunc(live, func(path string) bool { return strings.HasPrefix(path, claims) })
	return func(path string) bool {
		return slices.Contains(kept, path) || keepsClaims && strings.HasPrefix(path, claims)
	}
}

// HasSyncOption reports whether an object asks for one of Argo CD's sync options, such as Prune=false, of an engine that reads them.
func (e Step) HasSyncOption(o manifest.Object, option string) bool {
	given := strings.Split(o.Fields["metadata.annotations."+manifest.SyncOptions], ",")
	return e.Order.ReadsArgoHooks && slices.ContainsFunc(given, func(one string) bool { return strings.TrimSpace(one) == option })
}

// AppliesOnServer reports whether the engine would use server-side apply for an object.
func (p Prediction) AppliesOnServer(o manifest.Object) bool {
	byDefault := p.Semantics.ServerSideApply && !p.HasSyncOption(o, "ServerSideApply=false")
	asked := p.HasSyncOption(o, "ServerSideApply=true") && !p.Semantics.Replaces
	return (byDefault || asked) && !p.HasSyncOption(o, "Replace=true")
}

// Replaces reports whether the engine would send an object whole, and not as a patch.
func (p Prediction) Replaces(o manifest.Object) bool {
	return p.Semantics.Replaces || p.HasSyncOption(o, "Replace=true")
}
