package request

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// ChartsHolding puts in the place of each file the chart that holds it, as a pre-commit hook needs. Strays are the files that no chart holds.
// Every other argument stays as it is, and so does a chart's archive, unless it is a dependency of a chart around it.
func ChartsHolding(arguments []string) (charts, strays []string) {
	for _, argument := range arguments {
		location := argument
		if info, err := os.Stat(argument); err == nil && !info.IsDir() {
			location = holder(argument)
		}
		if location == "" {
			strays = append(strays, argument)
		} else if !slices.Contains(charts, location) {
			charts = append(charts, location)
		}
	}
	return charts, strays
}

func holder(file string) string {
	if isArchive(file) && !isDependency(file) && !chart.HoldsNoChart(file) {
		return file
	}
	return chartAround(file)
}

func isArchive(file string) bool {
	return strings.HasSuffix(file, ".tgz") || strings.HasSuffix(file, ".tar.gz")
}

// isDependency holds for a file or a folder in a chart's charts/.
func isDependency(location string) bool {
	whole, err := filepath.Abs(location)
	folder := filepath.Dir(whole)
	return err == nil && filepath.Base(folder) == "charts" && isChart(filepath.Dir(folder))
}

// chartAround prefers a parent to its subchart, which may not render alone.
func chartAround(file string) string {
	for folder := filepath.Dir(file); ; folder = filepath.Join(folder, "..") {
		whole, err := filepath.Abs(folder)
		switch {
		case isChart(folder) && !isDependency(folder):
			return folder
		case err != nil || whole == filepath.Dir(whole):
			return ""
		}
	}
}
