package gitrepo

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Changed lists the files that differ from a commit, committed or not, from the root.
// It goes into submodules. Where it cannot tell which files of one differ, it lists the submodule itself.
func (r Repository) Changed(ctx context.Context, commit string) ([]string, error) {
	tracked, err := r.git("diff", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", commit, "--").Output(ctx)
	if err != nil {
		return nil, err
	}
	untracked, err := r.git("ls-files", "--others", "--exclude-standard", "-z").Output(ctx)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, file := range slices.Concat(records(tracked), records(untracked)) {
		files = append(files, r.changedIn(ctx, commit, strings.TrimSuffix(file, "/"))...)
	}
	return files, nil
}

// changedIn gives the changed files of a submodule, and any other file as it is.
func (r Repository) changedIn(ctx context.Context, commit, file string) []string {
	submodule, checkedOut := r.submodule(file)
	if !checkedOut {
		return []string{file}
	}
	earlier, err := r.git("rev-parse", "--quiet", "--verify", commit+":"+file).Output(ctx)
	if err != nil {
		return []string{file}
	}
	files, err := submodule.Changed(ctx, earlier)
	if err != nil {
		return []string{file}
	}
	for i, within := range files {
		files[i] = path.Join(file, within)
	}
	return files
}

// records splits what git prints with -z.
func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Touches reports whether a file that Changed listed is one of these files or folders, lies in one, or is a link on the way to one.
func (r Repository) Touches(changed, paths []string) bool {
	for _, given := range paths {
		route := Follow(given)
		for _, reached := range append(route.Links, route.Target) {
			within, err := filepath.Rel(r.Root, reached)
			place := filepath.ToSlash(within)
			overlaps := func(file string) bool {
				return place == "." || strings.HasPrefix(file+"/", place+"/") || strings.HasPrefix(place, file+"/")
			}
			if err == nil && filepath.IsLocal(within) && slices.ContainsFunc(changed, overlaps) {
				return true
			}
		}
	}
	return false
}
