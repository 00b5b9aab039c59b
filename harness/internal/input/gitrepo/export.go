package gitrepo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Export writes a commit's files into an empty folder, which becomes a Boundary. All of them, since a chart may depend on or link to any other.
// A submodule's folder stays empty unless its commit is on this machine.
func (r Repository) Export(ctx context.Context, commit, into string) error {
	marker := filepath.Join(into, gitFolder)
	if err := os.MkdirAll(marker, 0o700); err != nil {
		return err
	}
	return r.export(ctx, commit, into, filepath.Join(marker, "index"))
}

// StayOffline keeps every later Export of this process from fetching what a partial clone or Git LFS lacks. Such an Export fails.
func StayOffline() error {
	// Skipping LFS's filter would leave pointers even for the files that are here.
	settings := strings.TrimSpace(os.Getenv("GIT_CONFIG_PARAMETERS") + " 'lfs.url=file:///seatrial-is-offline'")
	return errors.Join(os.Setenv("GIT_NO_LAZY_FETCH", "1"), os.Setenv("GIT_CONFIG_PARAMETERS", settings))
}

// export goes through an index of its own: git archive would leave out what is marked export-ignore.
func (r Repository) export(ctx context.Context, commit, into, index string) error {
	var staged string
	for _, args := range [][]string{{"read-tree", commit}, {"checkout-index", "--all", "--prefix", into + "/"}, {"ls-files", "--stage", "-z"}} {
		step := r.git(args...)
		step.Env = append(step.Env, "GIT_INDEX_FILE="+index)
		var err error
		if staged, err = step.Output(ctx); err != nil {
			return err
		}
	}
	for _, entry := range records(staged) {
		pinned, isSubmodule := strings.CutPrefix(entry, "160000 ")
		if !isSubmodule {
			continue
		}
		pinned, folder, _ := strings.Cut(pinned, " 0\t")
		if submodule, checkedOut := r.submodule(folder); checkedOut && submodule.Commit(ctx, pinned) != "" {
			if err := submodule.export(ctx, pinned, filepath.Join(into, folder), index); err != nil {
				return err
			}
		}
	}
	return nil
}

// InAbsentSubmodule reports whether a path of an Export lies in a submodule that stayed empty. Git makes no other empty folder.
func InAbsentSubmodule(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if entries, err := os.ReadDir(path); err == nil {
			return len(entries) == 0
		}
	}
	return false
}

// submodule finds the one that is checked out in a folder, named from the root.
func (r Repository) submodule(folder string) (_ Repository, checkedOut bool) {
	root := filepath.Join(r.Root, folder)
	_, err := os.Lstat(filepath.Join(root, gitFolder))
	return Repository{root}, err == nil && len(Follow(root).Links) == 0
}
