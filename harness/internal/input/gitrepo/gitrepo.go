// Package gitrepo asks git about the repository around a folder. It changes nothing there.
package gitrepo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// Repository is a work tree.
type Repository struct{ Root string }

// Around finds the repository that holds a folder or a file.
func Around(ctx context.Context, folder string) (Repository, error) {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	root, err := Repository{folder}.git("rev-parse", "--show-toplevel").Output(ctx)
	if err != nil {
		return Repository{}, fmt.Errorf("%s is in no git repository: %w", folder, err)
	}
	return Repository{root}, nil
}

// Superproject is the repository of the working directory, if this one is among its submodules.
func (r Repository) Superproject(ctx context.Context) (Repository, bool) {
	here, err := Around(ctx, ".")
	isBelow := err == nil && strings.HasPrefix(r.Root, here.Root+string(filepath.Separator))
	return here, isBelow && BoundaryOf(r.Root) == BoundaryOf(here.Root)
}

func (r Repository) git(args ...string) command.Command {
	return command.Command{Name: "git", Args: args, Dir: r.Root, Env: []string{"GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1"}}
}

// Commit resolves a revision. It is empty if there is no such commit.
func (r Repository) Commit(ctx context.Context, revision string) string {
	commit, _ := r.git("rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}").Output(ctx)
	return commit
}

// Base is where HEAD parted from a branch.
type Base struct{ Branch, Commit string }

func (b Base) String() string {
	return fmt.Sprintf("%.12s, the merge base with %s", b.Commit, b.Branch)
}

// MergeBase prefers the remote's copy of the branch. With no branch given, it takes the remote's default, main or master.
func (r Repository) MergeBase(ctx context.Context, remote, branch string) (Base, error) {
	candidates := []string{remote + "/" + branch, branch}
	if branch == "" {
		candidates = []string{remote + "/HEAD", remote + "/main", remote + "/master", "main", "master"}
	}
	problem := fmt.Errorf("there is no branch %s; name one with --target-branch", strings.Join(candidates, " or "))
	if at := slices.IndexFunc(candidates, func(name string) bool { return r.Commit(ctx, name) != "" }); at >= 0 {
		commit, err := r.git("merge-base", r.Commit(ctx, candidates[at]), "HEAD").Output(ctx)
		if err == nil {
			return Base{candidates[at], commit}, nil
		}
		problem = fmt.Errorf("HEAD has no commit in common with %s", candidates[at])
	}
	return Base{}, r.Explain(ctx, problem)
}

// Explain adds to an error about missing history that the clone is shallow, if it is.
func (r Repository) Explain(ctx context.Context, problem error) error {
	if shallow, _ := r.git("rev-parse", "--is-shallow-repository").Output(ctx); shallow != "true" {
		return problem
	}
	return fmt.Errorf("this is a shallow clone, which lacks the history to compare with (%w). "+
		"Fetch it with git fetch --unshallow, or give actions/checkout fetch-depth: 0", problem)
}

// Ignores reports whether git ignores a file of a folder and does not track it, as it does the results of a build.
func Ignores(ctx context.Context, folder, file string) bool {
	check := Repository{folder}.git("check-ignore", "--quiet", "--", file)
	check.Env = nil // it takes no setting for pathspecs
	return check.Run(ctx) == nil
}

// Within is a folder's path from the root, with slashes.
func (r Repository) Within(folder string) (string, error) {
	whole, err := filepath.Abs(folder)
	if err == nil {
		whole, err = filepath.EvalSymlinks(whole)
	}
	if err != nil {
		return "", err
	}
	within, err := filepath.Rel(r.Root, whole)
	return filepath.ToSlash(within), err
}
