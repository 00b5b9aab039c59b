package checkout

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
)

// Pins holds this repository's files at the tags and commits that definitions name. The workspaces of several commits may share it.
type Pins struct {
	Git gitrepo.Repository
	// folders is by revision, and empty for one that follows a branch.
	folders map[string]cloned
}

// looksPinned matches a commit, or a tag as people usually name one.
var looksPinned = regexp.MustCompile(`^([0-9a-f]{7,40}|refs/tags/.+|v?\d+\.\d+(\.\d+)?([-+].+)?)$`)

// own gives the root of this repository's files at a revision. A branch stands for the working tree, which is on its way there.
func (w *Workspace) own(ctx context.Context, git Git) (string, error) {
	p := w.Pins
	if p == nil {
		return w.Root, nil
	}
	if _, tried := p.folders[git.Revision]; !tried {
		if p.folders == nil {
			p.folders = map[string]cloned{}
		}
		folder, err := w.exportPin(ctx, git)
		p.folders[git.Revision] = cloned{folder, err}
	}
	pin := p.folders[git.Revision]
	return cmp.Or(pin.folder, w.Root), pin.err
}

func (w *Workspace) exportPin(ctx context.Context, git Git) (folder string, err error) {
	commit, isBranch := w.Pins.Git.Pinned(ctx, git.Revision)
	switch {
	case commit == "" && !isBranch && (git.IsPinned || looksPinned.MatchString(git.Revision)):
		return "", Untested(fmt.Sprintf("it is pinned to %s, which this clone lacks: fetch its tags and its history", git.Revision))
	case commit == "":
		return "", nil
	}
	if folder, err = w.Temp(); err != nil {
		return "", err
	}
	return folder, w.Pins.Git.Export(ctx, commit, folder)
}

// unpinned is the working tree's name for a file of a pinned revision. It leaves any other as it is.
func (w *Workspace) unpinned(file string) (_, revision string) {
	if w.Pins != nil {
		for revision, pin := range w.Pins.folders {
			if pin.folder != "" && Within(pin.folder, file) {
				return w.Root + strings.TrimPrefix(file, pin.folder), revision
			}
		}
	}
	return file, ""
}

// RevisionOf is the tag or the commit that a file was read at. It is empty for one of the working tree.
func (w *Workspace) RevisionOf(file string) string {
	_, revision := w.unpinned(file)
	return revision
}
