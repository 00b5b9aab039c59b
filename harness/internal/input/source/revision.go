package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
)

// loadRevision reads a chart on disk as a revision of its git repository has it.
func (l *Loader) loadRevision(ctx context.Context, location, revision string) (*chart.Chart, error) {
	repository, err := gitrepo.Around(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("a revision is for a chart in a git repository, and %s is in none", location)
	}
	commit := repository.Commit(ctx, revision)
	if commit == "" {
		return nil, repository.Explain(ctx, fmt.Errorf("its git repository has no revision %s", revision))
	}
	within, err := repository.Within(location)
	if err != nil {
		return nil, err
	}
	key := Ref{Chart: within, Revision: commit}
	if l.fetched[key] != nil {
		return l.fetched[key], nil
	}
	root, err := os.MkdirTemp("", "seatrial-revision-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(root) }()
	if err := repository.Export(ctx, commit, root); err != nil {
		return nil, err
	}
	if folder := filepath.Join(root, within); !OnDisk(folder) {
		err = fmt.Errorf("it was not there yet at revision %s", revision)
	} else if err = gitrepo.CheckLinks(folder); err == nil {
		l.fetched[key], err = l.loadLocal(ctx, folder, nil)
	}
	return l.fetched[key], err
}
