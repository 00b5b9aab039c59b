// Package fixes holds a tested example of each fix that changes a chart: a small faulty chart, and the same with the fix followed.
//
// An example is examples/FINDING.txtar, or FINDING.VARIANT.txtar. Its comment is a Header in YAML. Each of its files is written as a
// diff: a line starts with "-" if only the faulty chart has it, with "+" if only the fixed one has it, and else with a space.
//
// If shared.txtar has a file of the same base name, the diff is laid over that, in hunks that a line "@@" parts. A hunk goes where
// the shared file has its fixed lines, or else its faulty ones, or else its unmarked ones. There, "=" adds a line to both charts,
// and "!" takes one of the shared file from both.
//
// A file's name may start with "-" or "+" too. After that, "earlier/" gives the file only to the release that is installed first,
// and "later/" only to those that follow.
package fixes

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"
)

//go:embed shared.txtar examples
var data embed.FS

// Header says what an example shows, and how it is linted.
type Header struct {
	// About tells the change in a sentence.
	About string `json:"about"`
	// Follows quotes the words of the finding's fix that the change follows.
	Follows string `json:"follows"`
	// With names the templates of shared.txtar that both charts have as they are, without ".yaml".
	With []string `json:"with"`
	// Padding names a file of both charts that the tests fill with more than a release can store.
	Padding string `json:"padding"`
	// Costs lists the findings of the upgrade from the faulty chart to the fixed one.
	Costs []string `json:"costs"`
	// Remains lists those that the fixed chart still has, until the part of the fix that lies outside the chart is done.
	Remains []string `json:"remains"`

	// Steps and Engine are needed to show the finding, beside install, upgrade and uninstall on the four default engines.
	Steps  []string `json:"steps"`
	Engine string   `json:"engine"`
	// PodSecurity and InstalledBy are lint's flags of those names.
	PodSecurity string `json:"podSecurity"`
	InstalledBy string `json:"installedBy"`
	// Observed marks a fault that only a cluster shows, though its rule predicts others.
	Observed bool `json:"observed"`
	// Unshown says why neither lint nor an install shows the fault. Only the fixed chart is then tested.
	Unshown string `json:"unshown"`
}

// Example is one fix, followed literally.
type Example struct {
	Header
	// Name is that of its file.
	Name, Finding string
	Faulty, Fixed Chart
}

// Chart has the text of each file but Chart.yaml, by the name that its example gives it.
type Chart map[string]string

const (
	earlier = "earlier/"
	later   = "later/"
)

// Release gives the chart's files in a release, counted from 1. Each release has another version, and its pods another image.
func (c Chart) Release(number int) map[string]string {
	own, other := later, earlier
	if number == 1 {
		own, other = earlier, later
	}
	files := map[string]string{"Chart.yaml": fmt.Sprintf("{apiVersion: v2, name: example, version: %d.0.0, appVersion: v%[1]d}\n", number)}
	for name, text := range c {
		if !strings.HasPrefix(name, other) {
			files[strings.TrimPrefix(name, own)] = text
		}
	}
	return files
}

// Diff is the change from the faulty chart to the fixed one, as a unified diff.
func (e Example) Diff() string {
	both := maps.Clone(e.Faulty)
	maps.Copy(both, e.Fixed)
	var diff strings.Builder
	for _, name := range slices.Sorted(maps.Keys(both)) {
		label := strings.TrimPrefix(name, later)
		if file, isEarlier := strings.CutPrefix(name, earlier); isEarlier {
			label = file + " (one release before)"
		}
		diff.WriteString(udiff.Unified(label, label, e.Faulty[name], e.Fixed[name]))
	}
	return diff.String()
}

// Of lists the examples of a finding. One whose fix changes no chart has none.
func Of(finding string) ([]Example, error) {
	all, err := All()
	return slices.DeleteFunc(all, func(e Example) bool { return e.Finding != finding }), err
}

// All lists every example. That of a finding's general fix comes before its variants.
func All() ([]Example, error) {
	archive, err := read("shared.txtar")
	if err != nil {
		return nil, err
	}
	shared := map[string]string{}
	for _, file := range archive.Files {
		shared[file.Name] = string(file.Data)
	}
	entries, err := fs.ReadDir(data, "examples")
	if err != nil {
		return nil, err
	}
	all := make([]Example, len(entries))
	for i, entry := range entries {
		if all[i], err = load(entry.Name(), shared); err != nil {
			return nil, fmt.Errorf("example %s: %w", entry.Name(), err)
		}
	}
	slices.SortFunc(all, func(a, b Example) int { return strings.Compare(a.Name, b.Name) })
	return all, nil
}

func read(name string) (*txtar.Archive, error) {
	text, err := data.ReadFile(name)
	return txtar.Parse(text), err
}

func load(file string, shared map[string]string) (Example, error) {
	e := Example{Name: strings.TrimSuffix(file, ".txtar"), Faulty: Chart{}, Fixed: Chart{}}
	e.Finding, _, _ = strings.Cut(e.Name, ".")
	archive, err := read("examples/" + file)
	if err != nil {
		return e, err
	}
	if err := yaml.UnmarshalStrict(archive.Comment, &e.Header); err != nil {
		return e, err
	}
	for _, name := range e.With {
		archive.Files = append(archive.Files, txtar.File{Name: "templates/" + name + ".yaml"})
	}
	for _, file := range archive.Files {
		name := strings.TrimLeft(file.Name, "+-")
		faulty, fixed, err := patch(shared[path.Base(name)], string(file.Data))
		if err != nil {
			return e, fmt.Errorf("%s: %w", name, err)
		}
		if file.Name[0] != '+' {
			e.Faulty[name] = faulty
		}
		if file.Name[0] != '-' {
			e.Fixed[name] = fixed
		}
	}
	return e, nil
}
