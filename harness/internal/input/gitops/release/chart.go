package release

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// OnDisk is a chart's folder or archive, at a path from the root of a source.
func OnDisk(w *checkout.Workspace, root, written string) (Chart, error) {
	place, err := checkout.Join(root, root, written)
	if err != nil {
		return Chart{}, fmt.Errorf("chart: %w", err)
	}
	if !checkout.IsChart(place) && !checkout.IsFile(place) {
		return Chart{}, fmt.Errorf("chart: %s has no Chart.yaml", w.Show(place))
	}
	shown := place
	if checkout.IsChart(place) {
		w.Use(filepath.Join(place, "Chart.yaml"))
		shown = filepath.Dir(w.Origin(filepath.Join(place, "Chart.yaml")))
	}
	return Chart{Ref: source.Ref{Chart: place}, Shown: w.Show(shown), Revision: w.RevisionOf(place)}, nil
}

// Remote is a chart in a Helm repository or a registry.
func Remote(ref source.Ref) Chart {
	shown := source.WithoutPassword(ref.Chart)
	if ref.Repo != "" {
		shown = strings.TrimSuffix(source.WithoutPassword(ref.Repo), "/") + "/" + ref.Chart
	}
	return Chart{Ref: ref, Shown: strings.TrimSpace(shown + " " + cmp.Or(ref.Tag, ref.Version))}
}

// Elsewhere is a chart in a Git repository that is not at hand.
func Elsewhere(git checkout.Git, written string, absent error) Chart {
	return Chart{Absent: absent, Shown: strings.TrimSpace(checkout.Canonical(git.URL) + "/" + strings.TrimPrefix(written, "./") + " " + git.Revision)}
}

// IsOnDisk reports whether the chart is a folder or an archive on this machine.
func (c Chart) IsOnDisk() bool { return c.Ref.Repo == "" && filepath.IsAbs(c.Ref.Chart) }
