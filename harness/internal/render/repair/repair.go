// Package repair looks for a small edit that makes a failing template render. It offers only what it has rendered.
package repair

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render/sourcemap"
)

// The limits are counts, so that the result is the same on any machine.
const (
	mostRenderings = 400
	mostEdits      = 8
)

// Edit is a change to one line.
type Edit struct {
	// Path is the file's, from the chart's root.
	Path string
	Line int
	// What ends the sentence "On that line, ...", and Why is a sentence. Neither quotes more of the line than the syntax of an action.
	What, Why string

	file, text string
}

// Find gives the edits that end an error of rendering, or none. The objects of the mended template must pass isSound.
func Find(sources *sourcemap.Map, message string, isSound func(manifest.Manifest) bool) []Edit {
	part, found := sources.Failing(message)
	if !found {
		return nil
	}
	s := &search{chart: part, isSound: isSound}
	// A template may fail only after another has set a value for it.
	_, err := s.render(nil)
	if err == nil {
		return nil
	}
	edits := s.mend(nil, err)
	for i := len(edits) - 1; i >= 0 && len(edits) > 1; i-- {
		if fewer := slices.Delete(slices.Clone(edits), i, i+1); s.cures(fewer) {
			edits = fewer
		}
	}
	return edits
}

type search struct {
	// chart has the failing template first.
	chart      sourcemap.Chart
	isSound    func(manifest.Manifest) bool
	renderings int
}

// mend prefers one more edit that cures. Else it follows those that get further, since a mistake is often made on several lines.
func (s *search) mend(made []Edit, failure error) []Edit {
	type step struct {
		edits   []Edit
		failure error
	}
	var further []step
	for _, edit := range s.candidates(made, failure) {
		if s.renderings >= mostRenderings {
			return nil
		}
		edits := append(slices.Clone(made), edit)
		objects, err := s.render(edits)
		if err == nil && s.isSound(objects) {
			return edits
		} else if err != nil && len(edits) < mostEdits && getsFurther(failure, err) {
			further = append(further, step{edits, err})
		}
	}
	for _, next := range further {
		if edits := s.mend(next.edits, next.failure); edits != nil {
			return edits
		}
	}
	return nil
}

func (s *search) cures(edits []Edit) bool {
	objects, err := s.render(edits)
	return err == nil && s.isSound(objects)
}

func (s *search) edited(edits []Edit) sourcemap.Chart {
	c := s.chart
	c.Files = lists.Map(c.Files, func(file sourcemap.File) sourcemap.File {
		for _, edit := range lists.Filter(edits, func(e Edit) bool { return e.file == file.Name }) {
			lines := strings.Split(file.Text, "\n")
			lines[edit.Line-1] = edit.text
			file.Text = strings.Join(lines, "\n")
		}
		return file
	})
	return c
}

func (s *search) render(edits []Edit) (manifest.Manifest, error) {
	s.renderings++
	texts, name := map[string]string{}, s.chart.Files[0].Name
	for _, file := range s.edited(edits).Files {
		texts[file.Name] = file.Text
	}
	outputs, err := s.chart.Execute(texts)
	if err != nil || strings.HasSuffix(name, "NOTES.txt") {
		return nil, err
	}
	return manifest.ParseFile(outputs[name], name)
}

// candidates edits each line only once. A YAML error is often noticed a line or two from its cause.
func (s *search) candidates(made []Edit, failure error) (edits []Edit) {
	c := s.edited(made)
	blamed := sourcemap.New(func() (sourcemap.Chart, error) { return c, nil }).Blame(failure.Error())
	slices.Reverse(blamed)
	rewrites, offsets := actionRewrites, []int{0}
	if yamlLine.MatchString(failure.Error()) {
		rewrites, offsets = layoutRewrites, []int{0, 1, -1, -2, 2, -3}
	}
	for _, rewrite := range rewrites {
		for _, offset := range offsets {
			for _, place := range blamed {
				file, _ := lists.First(c.Files, func(f sourcemap.File) bool { return f.Name == place.File })
				at := line{chart: c, all: strings.Split(file.Text, "\n"), index: place.Number - 1 + offset}
				isMade := slices.ContainsFunc(made, func(e Edit) bool { return e.file == file.Name && e.Line == at.index+1 })
				if isMade || file.Packed || at.index < 0 || at.index >= len(at.all) {
					continue
				}
				for _, edit := range rewrite(at) {
					if edit.Path, edit.file, edit.Line = file.Path, file.Name, at.index+1; edit.text != at.text() {
						edits = append(edits, edit)
					}
				}
			}
		}
	}
	return lists.Unique(edits)
}

var (
	yamlLine  = regexp.MustCompile(`yaml: (?:line (\d+))?`)
	stackLine = regexp.MustCompile(`/templates/[^\s:]+:\d+`)
)

// getsFurther allows for an edit that adds a line to the output.
func getsFurther(before, after error) bool {
	old, now := yamlLine.FindStringSubmatch(before.Error()), yamlLine.FindStringSubmatch(after.Error())
	if old == nil {
		return !slices.Equal(stackLine.FindAllString(before.Error(), -1), stackLine.FindAllString(after.Error(), -1))
	} else if now == nil {
		return false
	}
	from, _ := strconv.Atoi(old[1])
	to, _ := strconv.Atoi(now[1])
	return to > from+1
}

// line is one of a template's.
type line struct {
	chart sourcemap.Chart
	all   []string
	index int
}

func (l line) text() string { return strings.TrimRight(l.all[l.index], " \t\r") }

// rewrite gives the edits of one kind that a line could take.
type rewrite func(line) []Edit

// replacing is the rewrite that replaces each match of a pattern.
func replacing(pattern, with, what, why string) rewrite {
	return func(l line) []Edit {
		return []Edit{{text: regexp.MustCompile(pattern).ReplaceAllString(l.text(), with), What: what, Why: why}}
	}
}

var lookupCall = regexp.MustCompile(`([\s({])lookup(\s)`)

// StopsOnLookup reports whether a template gets past an error of rendering once lookup finds something.
func StopsOnLookup(sources *sourcemap.Map, message string) bool {
	part, found := sources.Failing(message)
	if !found {
		return false
	}
	s := &search{chart: part}
	_, before := s.render(nil)
	s.chart.Files = lists.Map(part.Files, func(file sourcemap.File) sourcemap.File {
		// This makes a map with entries of its four arguments.
		file.Text = lookupCall.ReplaceAllString(file.Text, "${1}dict$2")
		return file
	})
	_, after := s.render(nil)
	return before != nil && (after == nil || cause(after) != cause(before))
}

// cause is the end of an error, which has no line or column.
func cause(err error) string { return err.Error()[strings.LastIndex(err.Error(), ": ")+1:] }
