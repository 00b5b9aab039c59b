package gitops

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/flux"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// IsElsewhere holds for a definition that is unresolved because its files are not in this repository.
func IsElsewhere(r *release.Release) bool {
	_, isAbsent := errors.AsType[*checkout.Absent](r.Problem)
	return isAbsent || errors.Is(r.Problem, flux.ErrNotDownloaded)
}

// HasStray reports whether one of the files seems to belong to a release, and to none that was resolved.
// A definition that is unresolved may then lead to it.
func (f *Found) HasStray(w *checkout.Workspace, files []string) bool {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		isValues := checkout.IsYAML(file) && strings.Contains(filepath.Base(file), "values")
		return f.Used[file] || !isInChart(w.Root, file) && !isValues && !w.MayDefine(file)
	})
	seen := map[string]bool{}
	for _, r := range slices.Concat(f.Releases, f.Others) {
		if folder := r.Chart.Ref.Chart; len(files) > 0 && r.Problem == nil && r.Chart.IsOnDisk() && !seen[folder] {
			seen[folder] = true
			for _, input := range source.Inputs(folder) {
				files = slices.DeleteFunc(files, func(file string) bool { return checkout.Within(input, file) })
			}
		}
	}
	return len(files) > 0
}
