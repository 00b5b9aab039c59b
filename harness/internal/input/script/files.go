package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/scenario"
)

// remote spares the checks of a scenario, and its script, from each fetching the same chart.
var remote = loaders{online: source.NewLoader(source.Options{}), offline: source.NewLoader(source.Options{Offline: true})}

type loaders struct {
	sync.Mutex
	online, offline *source.Loader
	// offlineCallers counts the calls of StayOffline that have not been undone.
	offlineCallers atomic.Int32
}

// StayOffline keeps the charts of all scenarios, and their schemas, from any request beyond loopback until undo is called.
func StayOffline() (undo func()) {
	remote.offlineCallers.Add(1)
	return func() { remote.offlineCallers.Add(-1) }
}

// Files finds what a scenario names.
type Files struct {
	*scenario.Scenario
	// Loaded holds charts that have been read already.
	Loaded map[source.Ref]*chart.Chart
	// Raised, if set, is the scenario's chart with the version that its steps name.
	Raised *chart.Chart
}

// ChartOf is the chart of an install or an upgrade.
func (f Files) ChartOf(deploy *scenario.Deploy) source.Ref {
	if deploy.Chart != "" {
		return source.Ref{Chart: deploy.Chart, Version: deploy.ChartVersion, Revision: deploy.Revision}
	}
	return source.Ref{Chart: f.Chart, Repo: f.Repo, Version: cmp.Or(deploy.ChartVersion, f.ChartVersion), Revision: deploy.Revision}
}

// Load reads a chart, and gives it another version if one is named.
func (f Files) Load(ref source.Ref, version string) (*chart.Chart, error) {
	loaded, err := f.load(ref)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &MissingChart{Written: ref.Chart, Path: f.locate(ref.Chart)}
	case err != nil:
		return nil, fmt.Errorf("chart %s: %w", ref.Chart, err)
	case version != "" && f.Raised != nil:
		return f.Raised, nil
	case version != "":
		return loaded.WithVersion(version)
	}
	return loaded, nil
}

func (f Files) load(ref source.Ref) (*chart.Chart, error) {
	if loaded := f.Loaded[ref]; loaded != nil {
		return loaded, nil
	}
	remote.Lock()
	defer remote.Unlock()
	loader := remote.online
	if remote.offlineCallers.Load() > 0 {
		loader = remote.offline
	}
	if f.FS == nil {
		return loader.LoadNear(context.Background(), filepath.Dir(f.File), ref)
	}
	if ref.Revision != "" {
		return nil, errors.New("a revision is for a chart in a git repository, and this scenario's files are not on disk")
	}
	loaded, err := chart.LoadFS(f.FS, f.locate(ref.Chart))
	if err == nil {
		loaded.Confine(chart.Reach{Transport: loader.Transport()})
	}
	return loaded, err
}

// MissingChart is the error for a chart that is not where a scenario says.
type MissingChart struct{ Written, Path string }

func (m *MissingChart) Error() string {
	return fmt.Sprintf("chart %s: there is nothing at %s", m.Written, m.Path)
}

func (f Files) read(location string) ([]byte, error) {
	if f.FS != nil {
		return fs.ReadFile(f.FS, f.locate(location))
	}
	return gitrepo.ReadFile(f.locate(location))
}

func (f Files) locate(location string) string {
	if f.FS != nil {
		return path.Join(path.Dir(f.File), location)
	}
	return source.Near(filepath.Dir(f.File), location)
}

// history is a release's revisions so far.
type history []Step

func (h *history) next(s Files, written scenario.Step) (step Step, err error) {
	switch deploy := cmp.Or(written.Install, written.Upgrade, written.Interrupt); {
	case deploy != nil:
		step, err = s.deployment(deploy)
	case written.Rollback != nil:
		step = (*h)[len(*h)-2]
	default:
		step = (*h)[len(*h)-1]
	}
	if written.Test == nil && written.Uninstall == nil {
		*h = append(*h, step)
	}
	if step.Revision = len(*h); written.Uninstall != nil {
		*h = nil
	}
	return step, err
}

func (f Files) deployment(deploy *scenario.Deploy) (step Step, err error) {
	if step.Chart, err = f.Load(f.ChartOf(deploy), deploy.Version); err == nil {
		step.Values, err = f.Values(deploy.Values)
	}
	return step, err
}
