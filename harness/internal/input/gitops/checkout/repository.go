package checkout

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// Git is a repository as a definition names it.
type Git struct {
	// Name is that of a Flux source.
	Name string
	URL  string
	// Revision is a branch, a tag, a commit, or a range of tags. It is the default branch if empty.
	Revision string
	// IsPinned marks a Revision that is known to be no branch.
	IsPinned bool
}

// Absent is the error for a repository that is not at hand.
type Absent struct{ URL string }

func (a *Absent) Error() string {
	return fmt.Sprintf("%s is another repository: give a copy with --gitops-source URL=FOLDER, or allow a clone with --gitops-fetch", source.WithoutPassword(a.URL))
}

type (
	clone  struct{ url, revision string }
	cloned struct {
		folder string
		err    error
	}
)

var (
	schemeAndUser = regexp.MustCompile(`^([a-z+]+://)?([^/@]+@)?`)
	afterHost     = regexp.MustCompile(`^([^/:]+):((22|443)/)?`)
)

// Canonical is the same for the HTTPS and the SSH address of a repository, and holds no password.
func Canonical(url string) string {
	url = schemeAndUser.ReplaceAllString(strings.ToLower(strings.TrimSpace(url)), "")
	return strings.TrimSuffix(strings.TrimRight(afterHost.ReplaceAllString(url, "$1/"), "/"), ".git")
}

// MappedFolder gives the folder that the user has named for a source, by its name or its URL.
func (w *Workspace) MappedFolder(name, url string) (string, bool) {
	if folder, found := w.Mapped[name]; found {
		return folder, true
	}
	for key, folder := range w.Mapped {
		if Canonical(key) == Canonical(url) {
			return folder, true
		}
	}
	return "", false
}

// Repository gives the root of a repository's files. wanted is a path that the caller will look for there, or empty.
func (w *Workspace) Repository(ctx context.Context, git Git, wanted string) (string, error) {
	if folder, found := w.MappedFolder(git.Name, git.URL); found {
		return folder, nil
	}
	url := Canonical(git.URL)
	if slices.ContainsFunc(w.Remotes, func(remote string) bool { return Canonical(remote) == url }) {
		return w.own(ctx, git)
	}
	if w.resembles(url, wanted) {
		w.Note("%s is taken to be this repository. If it is not, name its folder with --gitops-source.", source.WithoutPassword(git.URL))
		return w.own(ctx, git)
	}
	if w.Fetch == nil {
		return "", &Absent{git.URL}
	}
	key := clone{git.URL, git.Revision}
	if _, tried := w.clones[key]; !tried {
		folder, err := w.Temp()
		if err == nil {
			err = w.Fetch.Loader.Clone(ctx, git.URL, git.Revision, folder)
		}
		if w.clones == nil {
			w.clones = map[clone]cloned{}
		}
		w.clones[key] = cloned{folder, err}
	}
	return w.clones[key].folder, w.clones[key].err
}

// resembles holds for a fork or a mirror, which has the same name, and for a copy with no remote that has the wanted path.
func (w *Workspace) resembles(url, wanted string) bool {
	_, err := Join(w.Root, w.Root, wanted)
	if len(w.Remotes) == 0 {
		return err == nil && (path.Clean("/"+wanted) != "/" || path.Base(url) == strings.ToLower(filepath.Base(w.Root)))
	}
	return err == nil && slices.ContainsFunc(w.Remotes, func(remote string) bool { return path.Base(Canonical(remote)) == path.Base(url) })
}
