package evidence

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Applied lists the objects that the step would send to the cluster, hooks too.
func (p Prediction) Applied() manifest.Manifest {
	if p.Action == result.Redeploy && p.Semantics.SkipsUnchanged {
		return nil
	}
	return p.Where(func(o manifest.Object) bool {
		return p.Order.Phase(o, p.Action) != manifest.Never && (!o.FromCRDs || p.Action == result.Install || p.Semantics.CRDs != manifest.SkipCRDs)
	})
}

// Standing gives what earlier steps of the release have left in the cluster.
func (p Prediction) Standing() map[timeline.Ref]manifest.Object {
	return append(slices.DeleteFunc(slices.Clone(p.Previous), p.Order.IsHook), p.Leftovers...).ByRef()
}

// Update is an object that a step would send again.
type Update struct{ Old, New manifest.Object }

// Updates lists those of a step that deploys over an earlier release.
func (p Prediction) Updates() (updates []Update) {
	if !p.Redeploys() {
		return nil
	}
	standing := p.Standing()
	for _, object := range p.Applied() {
		if old, stands := standing[object.Ref]; stands && object.Ref.Name() != "" {
			updates = append(updates, Update{Old: old, New: object})
		}
	}
	return updates
}

// Changes lists the paths that an update changes, of those that start with one of the prefixes.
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
	slices.Sort(paths)
	return paths
}

// HasSyncOption reports whether an object asks for one of Argo CD's sync options, such as Prune=false, of an engine that reads them.
func (e Evidence) HasSyncOption(o manifest.Object, option string) bool {
	given := strings.Split(o.Fields["metadata.annotations.argocd.argoproj.io/sync-options"], ",")
	return e.Order.ReadsArgoHooks && slices.ContainsFunc(given, func(one string) bool { return strings.TrimSpace(one) == option })
}

// AppliesOnServer reports whether the engine would use server-side apply for an object.
func (p Prediction) AppliesOnServer(o manifest.Object) bool {
	byDefault := p.Semantics.ServerSideApply && !p.HasSyncOption(o, "ServerSideApply=false")
	return (byDefault || p.HasSyncOption(o, "ServerSideApply=true")) && !p.HasSyncOption(o, "Replace=true")
}
