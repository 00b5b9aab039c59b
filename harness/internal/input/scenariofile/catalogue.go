package scenariofile

import (
	"io/fs"
	"strings"

	"github.com/seatrial/seatrial/charts"
	"github.com/seatrial/seatrial/fixtures"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Catalogue reads the built-in scenarios.
func Catalogue() ([]*scenario.Scenario, error) {
	files, err := fs.Glob(fixtures.FS(), "*.yaml")
	if err != nil {
		return nil, err
	}
	var all []*scenario.Scenario
	for _, file := range files {
		data, err := fs.ReadFile(fixtures.FS(), file)
		if err != nil {
			return nil, err
		}
		scenarios, err := Parse("fixtures/"+file, data, checkout{})
		if err != nil {
			return nil, err
		}
		all = append(all, scenarios...)
	}
	return distinct(all)
}

// checkout puts the embedded folders side by side, as they are in the repository.
type checkout struct{}

func (checkout) Open(name string) (fs.File, error) {
	if rest, found := strings.CutPrefix(name, "charts/"); found {
		return charts.FS().Open(rest)
	}
	if rest, found := strings.CutPrefix(name, "fixtures/"); found {
		return fixtures.FS().Open(rest)
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}
