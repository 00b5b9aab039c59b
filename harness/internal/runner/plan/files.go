package plan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/chart/source"
	"github.com/seatrial/seatrial/harness/scenario"
)

// remote spares the checks of a scenario, and its plan, from each fetching the same chart.
var remote = struct {
	sync.Mutex
	*source.Loader
}{Loader: source.NewLoader(source.Options{})}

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
		return source.Ref{Chart: deploy.Chart}
	}
	return source.Ref{Chart: f.Chart, Repo: f.Repo, Version: f.ChartVersion}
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
	if f.FS != nil {
		return chart.LoadFS(f.FS, f.locate(ref.Chart))
	}
	remote.Lock()
	defer remote.Unlock()
	return remote.LoadNear(context.Background(), filepath.Dir(f.File), ref)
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
	return os.ReadFile(f.locate(location))
}

func (f Files) locate(location string) string {
	if f.FS != nil {
		return path.Join(path.Dir(f.File), location)
	}
	return source.Near(filepath.Dir(f.File), location)
}
