package explore

import (
	"path"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// charts tells the author's templates from those of other people's subcharts. Files go by Helm's names for them.
type charts struct {
	parts     map[string]chart.Part
	subcharts []flow.Subchart
}

// holder is the innermost chart that holds a file.
func (c charts) holder(file string) (_ chart.Part, rest string) {
	for folder := path.Dir(file); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if part, found := c.parts[folder]; found {
			return part, strings.TrimPrefix(file, folder+"/")
		}
	}
	return chart.Part{}, file
}

func (c charts) owns(file string) bool {
	part, _ := c.holder(file)
	return part.Owned
}

// lends reports whether a file may work for the author's templates: it is one of them, or holds only named templates.
func (c charts) lends(file string) bool {
	return c.owns(file) || strings.HasPrefix(path.Base(file), "_")
}

// isTheirs holds for a value of another author's subchart.
func (c charts) isTheirs(value flow.Path) bool {
	return slices.ContainsFunc(c.subcharts, func(sub flow.Subchart) bool { return value.Within(sub.Path) && !c.owns(sub.Folder+"/") })
}

// isOwnUse holds for a use of a value that the author answers for. Another's subchart answers for its named templates.
func (c charts) isOwnUse(value flow.Path, use flow.Use) bool {
	return c.owns(use.At.File) || c.lends(use.At.File) && !c.isTheirs(value)
}

// locate names a file from the chart's root.
func (c charts) locate(file string) (_ string, packed bool) {
	part, rest := c.holder(file)
	return path.Join(part.Folder, rest), part.Packed
}

// switchedBy lists the subcharts that a value turns on or off, of those that the author's Chart.yaml files name.
func (c charts) switchedBy(value flow.Path) (folders []string) {
	for _, sub := range c.subcharts {
		if !sub.Library && c.owns(sub.Folder) && slices.Contains(slices.Concat(sub.Conditions, sub.Tags), value) {
			folders = append(folders, sub.Folder)
		}
	}
	return folders
}
