package checkout

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// IsMistake reports whether an error names a fault in a file, and not something that seatrial lacks.
func IsMistake(err error) bool {
	_, isLocated := errors.AsType[yamlfile.Problem](err)
	return isLocated || LeadsOut(err)
}

// Check names the mistakes of an object that seatrial reads, each as a yamlfile.Problem at the line that made it.
func (w *Workspace) Check(o Object) error { return w.located(o, schema.Check(o.Object)) }

// CheckKustomization does so for a kustomization file. isStrict is as in package schema.
func (w *Workspace) CheckKustomization(file string, isStrict bool) error {
	return w.checkFile(file, func(document any) []schema.Mistake { return schema.CheckKustomizationFile(document, isStrict) })
}

// CheckSource does so for a file that overrides an Application's source.
func (w *Workspace) CheckSource(file string) error { return w.checkFile(file, schema.CheckSourceFile) }

func (w *Workspace) checkFile(file string, check func(document any) []schema.Mistake) error {
	documents, err := w.documents(file)
	if err != nil || len(documents) == 0 {
		return err
	}
	return w.located(Object{File: file}, check(documents[0]))
}

func (w *Workspace) located(o Object, mistakes []schema.Mistake) error {
	// One line that is indented wrongly makes a mistake of each below it.
	const most = 5
	return errors.Join(lists.Map(mistakes[:min(len(mistakes), most)], func(m schema.Mistake) error { return w.locate(o, m) })...)
}

// locate looks in the object's own file, and then among those that may have patched it.
func (w *Workspace) locate(o Object, mistake schema.Mistake) yamlfile.Problem {
	best, bestScore := yamlfile.Problem{File: w.Show(o.File), Err: mistake.Err}, -1
	const inPatchText, complete = 4, 8
	for _, file := range slices.Concat([]string{o.File}, o.Inputs, o.Trail) {
		text := w.Raw(file)
		if file != o.File && (len(mistake.Path) == 0 || mistake.IsAbsence() || !bytes.Contains(text, []byte(mistake.Path[len(mistake.Path)-1]))) {
			continue
		}
		documents, _ := yamlfile.Parse(w.Show(file), text) // a template has none
		for _, document := range documents {
			score := likeness(document, o)
			kind, _ := document.Lookup(yamlfile.Path{"kind"})
			if holds(document, mistake) && (kind == o.GetKind() || file == o.File) {
				score += complete
			} else if file != o.File {
				continue
			}
			if score > bestScore {
				best, bestScore = document.Problem(mistake.Path, mistake.Err), score
			}
		}
		if bestScore < inPatchText {
			if line := lineInText(text, mistake); line > 0 {
				best, bestScore = yamlfile.Problem{File: w.Show(file), Line: line, Err: mistake.Err}, inPatchText
			}
		}
	}
	return best
}

// likeness is at most 3. Kustomize may have renamed the object.
func likeness(document yamlfile.Document, o Object) (score int) {
	if name, _ := document.Lookup(yamlfile.Path{"metadata", "name"}); name == o.GetName() {
		score += 2
	}
	if kind, _ := document.Lookup(yamlfile.Path{"kind"}); kind == o.GetKind() {
		score++
	}
	return score
}

func holds(document yamlfile.Document, mistake schema.Mistake) bool {
	text, found := document.Lookup(mistake.Path)
	switch value := mistake.Value.(type) {
	case string:
		return found && (mistake.IsKey || text == value)
	case map[string]any, []any:
		return found && (mistake.IsKey || text == "")
	}
	return found
}

// lineInText finds a mistake in an inline patch, a List or a template. It gives 0 if it does not.
func lineInText(text []byte, mistake schema.Mistake) int {
	if len(mistake.Path) == 0 {
		return 0
	}
	pattern := `(^|[\s{,"'/])` + regexp.QuoteMeta(mistake.Path[len(mistake.Path)-1]) + `["']?([:/,}]|\s*$)`
	switch value := mistake.Value.(type) {
	case string, float64, bool:
		if !mistake.IsKey {
			pattern += `\s*["']?` + regexp.QuoteMeta(fmt.Sprint(value))
		}
	default:
		if !mistake.IsKey {
			return 0
		}
	}
	return LineOf(text, pattern)
}

// LineOf gives the number of the first line that a regular expression matches, comments aside, or 0.
func LineOf(text []byte, pattern string) (number int) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return 0
	}
	for line := range bytes.Lines(text) {
		if number++; compiled.Match(line) && !bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) {
			return number
		}
	}
	return 0
}
