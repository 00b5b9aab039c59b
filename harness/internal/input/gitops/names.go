package gitops

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// name gives each release its definition's name, and adds what it takes to tell it from the others. entries holds each one's entry point.
// Names have no /, which the * of --only would not match.
func name(releases []*release.Release, entries map[*release.Release]string) {
	var folders []string
	for _, r := range releases {
		r.Name = strings.TrimSpace(cmp.Or(r.Definition.GetName(), filepath.Base(r.Definition.File)) + " " + r.Part)
		r.Key = strings.Join([]string{entries[r], r.Definition.ID(), r.Part}, " ")
		// A file that fails is no cluster, and must not change the names of those that are.
		if r.Definition.GetKind() != "" && !slices.Contains(folders, entries[r]) {
			folders = append(folders, entries[r])
		}
	}
	// If clusters share names, every release gets its cluster's, so that one pattern selects a cluster.
	if slices.ContainsFunc(releases, func(r *release.Release) bool {
		return !r.IsUntested() && slices.ContainsFunc(releases, func(other *release.Release) bool {
			return other.Name == r.Name && entries[other] != entries[r]
		})
	}) {
		labels := distinguish(folders)
		for _, r := range releases {
			r.Name += " " + cmp.Or(labels[entries[r]], path.Base(entries[r]))
		}
	}
	for _, detail := range []func(*release.Release) string{
		func(r *release.Release) string { return r.Definition.GetKind() },
		func(r *release.Release) string { return r.Definition.GetNamespace() },
		func(r *release.Release) string { return r.Namespace },
	} {
		for _, twins := range lists.Group(releases, func(r *release.Release) string { return r.Name }) {
			if slices.ContainsFunc(twins, func(r *release.Release) bool { return detail(r) != detail(twins[0]) }) {
				for _, r := range twins {
					r.Name = strings.TrimSpace(r.Name + " " + detail(r))
				}
			}
		}
	}
	for _, twins := range lists.Group(releases, func(r *release.Release) string { return r.Name }) {
		for i, r := range twins[1:] {
			r.Name += fmt.Sprintf(" %d", i+2)
		}
	}
	for _, twins := range lists.Group(releases, func(r *release.Release) string { return r.Key }) {
		for i, r := range twins[1:] {
			r.Key += fmt.Sprintf(" %d", i+2)
		}
	}
	slices.SortStableFunc(releases, func(a, b *release.Release) int { return strings.Compare(a.Name, b.Name) })
}

// distinguish labels folders by the parts of their paths that not all of them have.
func distinguish(folders []string) map[string]string {
	labels := map[string]string{}
	for _, folder := range folders {
		own := slices.DeleteFunc(strings.Split(folder, "/"), func(part string) bool {
			return part == "flux-system" || !slices.ContainsFunc(folders, func(other string) bool { return !slices.Contains(strings.Split(other, "/"), part) })
		})
		if labels[folder] = strings.Join(own, "-"); len(own) == 0 {
			labels[folder] = path.Base(folder)
		}
	}
	return labels
}
