package gitops

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
)

func mentionsPodSecurity(text []byte) bool {
	return bytes.Contains(text, []byte("pod-security.kubernetes.io/enforce"))
}

// addStrayNamespace gives a release the Namespace that someone applies by hand, if its entry point applies none of that name.
func (x *index) addStrayNamespace(r *release.Release, from *entry) {
	isOwn := func(o checkout.Object) bool { return o.Is("", "Namespace") && o.GetName() == r.Namespace }
	if r.Problem != nil || slices.ContainsFunc(r.Neighbors.OfKind("Namespace"), isOwn) {
		return
	}
	matches := func(o checkout.Object) bool { return isOwn(o) && x.isStray(o.File) }
	if namespace, found := x.unapplied(from)(r.Namespace, matches, r.Definition.File, false); found {
		r.StrayNamespaces = append(r.StrayNamespaces, namespace)
	}
}

// isStray holds for a file that no kustomization or definition leads to. Any other may be meant for another cluster.
func (x *index) isStray(file string) bool {
	for _, files := range x.closures {
		if slices.Contains(files, file) {
			return false
		}
	}
	folder := &entry{folder: filepath.Dir(file)}
	return !slices.ContainsFunc(x.entries, func(e *entry) bool { return slices.Contains(e.reads, file) || x.points(e, folder) })
}
