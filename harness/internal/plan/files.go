package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/scenario"
)

// LoadChart reads a chart that a scenario names.
func LoadChart(s *scenario.Scenario, location string) (loaded *chart.Chart, err error) {
	where := locate(s, location)
	if s.FS != nil {
		loaded, err = chart.LoadFS(s.FS, where)
	} else {
		loaded, err = chart.Load(where)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &MissingChart{Written: location, Path: where}
	case err != nil:
		return nil, fmt.Errorf("chart %s: %w", location, err)
	}
	return loaded, nil
}

// MissingChart is the error for a chart that is not where a scenario says.
type MissingChart struct{ Written, Path string }

func (m *MissingChart) Error() string {
	return fmt.Sprintf("chart %s: there is nothing at %s", m.Written, m.Path)
}

func readFile(s *scenario.Scenario, location string) ([]byte, error) {
	if s.FS != nil {
		return fs.ReadFile(s.FS, locate(s, location))
	}
	return os.ReadFile(locate(s, location))
}

func locate(s *scenario.Scenario, location string) string {
	switch where := filepath.FromSlash(location); {
	case s.FS != nil:
		return path.Join(path.Dir(s.File), location)
	case filepath.IsAbs(where):
		return where
	default:
		return filepath.Join(filepath.Dir(s.File), where)
	}
}
