package request

import (
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// The lines that choose a release's chart, and those that give it its name and place.
var (
	choosesChart = regexp.MustCompile(`\b(version|targetRevision|tag|digest|semver|commit|chart|path|url|repoURL)"?:`)
	renames      = regexp.MustCompile(`\b(releaseName|targetNamespace|storageNamespace|namespace|chart)"?:`)
)

func definitionOf(r *release.Release) timeline.Ref {
	return timeline.NewRef(r.Definition.GetKind(), r.Definition.GetName())
}

// changedLine finds a new line of some sort among the files behind a release. It is nil if there is none.
// Many releases may share a file, so only the definition's own is taken unless the line has the chart's version.
func (p *past) changedLine(w *checkout.Workspace, r *release.Release, sort *regexp.Regexp) *result.ValueLocation {
	d, version := r.Definition, r.Chart.Ref.Tag+r.Chart.Ref.Version+r.Chart.Revision
	var found *result.ValueLocation
	for _, file := range lists.Unique([]string{d.File}, d.Inputs, d.Trail, r.Chart.SourceFiles) {
		for number, line := range p.newLines(file) {
			place := placeOf(w, file)
			place.Line, place.Object, place.Changed = number, definitionOf(r), true
			switch {
			case !sort.MatchString(line):
			case version != "" && strings.Contains(line, version) && sort == choosesChart:
				return &place
			case found == nil && file == d.File:
				found = &place
			}
		}
	}
	if found != nil || sort != choosesChart || !r.Chart.IsOnDisk() {
		return found
	}
	// An umbrella chart chooses its subchart by an indented line.
	metadata := filepath.Join(r.Chart.Ref.Chart, "Chart.yaml")
	for number, line := range p.newLines(metadata) {
		if strings.IndexAny(line, " -") == 0 && sort.MatchString(line) {
			place := placeOf(w, metadata)
			place.Line, place.Object, place.Changed = number, definitionOf(r), true
			return &place
		}
	}
	return nil
}

// newLines gives the lines of a file that differ from the commit, by their numbers.
func (p *past) newLines(file string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if !checkout.Within(p.root, file) || !p.changedFiles[file] {
			return
		}
		now, _ := os.ReadFile(file) // it has been read before
		then, _ := os.ReadFile(filepath.Join(p.earlierRoot, strings.TrimPrefix(file, p.root)))
		diff, _ := udiff.ToUnifiedDiff("", "", string(then), udiff.Lines(string(then), string(now)), 0) // the edits are its own
		for _, hunk := range diff.Hunks {
			number := hunk.ToLine
			for _, line := range hunk.Lines {
				if line.Kind == udiff.Insert && !yield(number, line.Content) {
					return
				} else if line.Kind != udiff.Delete {
					number++
				}
			}
		}
	}
}

// present is the working tree's name for a file of the commit.
func (p *past) present(file string) string {
	if within, isThere := strings.CutPrefix(file, p.earlierRoot); isThere {
		return p.root + within
	}
	return file
}

// placeOfObject is where the repository defines an object beside a release: at its first line that has changed, if one has.
func (d *defined) placeOfObject(o checkout.Object, ref timeline.Ref) result.ValueLocation {
	file := o.File
	if d.past != nil {
		file = d.past.present(file)
	}
	place := placeOf(d.workspace, file)
	place.Object, place.Changed = ref, file != o.File
	if d.past != nil {
		for number := range d.past.newLines(file) {
			place.Line, place.Changed = number, true
			break
		}
	}
	return place
}
