// Package interpret runs a chart's templates with Helm's functions, and notes what each one read and which arms it took.
//
// Helm's engine parses every template for every rendering, and tells nothing of a run. This one gives the same text, or fails.
// It also fails at the few things that it does not know, so a caller asks Helm what a failure means.
package interpret

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"text/template/parse"

	"github.com/seatrial/seatrial/harness/internal/memo"
)

// File is a parsed file of templates.
type File struct {
	// Name is Helm's, such as shop/charts/db/templates/secret.yaml. It is empty for a text that tpl runs.
	Name string

	text  string
	trees map[string]*tree
	// helm is the first major version that parses the text. It is 0 if none does.
	helm int
}

// tree is the body of a file, or of a named template.
type tree struct {
	file *File
	root *parse.ListNode
}

// Parse reads a file. One that does not parse fails every program that holds it.
func Parse(name, text string) *File {
	file := &File{Name: name, text: text, trees: map[string]*tree{}}
	for _, helm := range []int{3, 4} {
		parsed, err := parse.Parse(name, text, "", "", helmFunctions()[helm], builtInNames)
		if err != nil {
			continue
		}
		for name, body := range parsed {
			file.trees[name] = &tree{file, body.Root}
		}
		file.helm = helm
		break
	}
	return file
}

// IsPartial reports whether Helm only lends a file's named templates, and does not run it.
func IsPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

func (f *File) parsesIn(helm int) bool { return f.helm != 0 && f.helm <= helm }

func (f *File) placeAt(offset parse.Pos) Place {
	return Place{File: f.Name, Offset: int(offset), Line: 1 + strings.Count(f.text[:offset], "\n")}
}

// defineIn adds the file's templates to those of the files before it. An empty one replaces no other.
func (f *File) defineIn(templates map[string]*tree) {
	for name, body := range f.trees {
		if templates[name] == nil || !parse.IsEmptyTree(body.root) {
			templates[name] = body
		}
	}
}

// Program is the files of a chart and of its subcharts. It is safe for concurrent use.
type Program struct {
	files     []*File
	templates map[string]*tree
	// scopes has a path for each chart's scope, from which those of all reads start.
	scopes *valuePath
	paths  atomic.Int32
	// texts are those that tpl has run.
	texts *memo.Recent[string, *File]
}

// Link puts files together as Helm does: those of subcharts first, and the last definition of a name stands.
func Link(files []*File) *Program {
	const keptTexts = 4096
	p := &Program{files: slices.Clone(files), templates: map[string]*tree{}, scopes: new(valuePath), texts: memo.NewRecent[string, *File](keptTexts)}
	slices.SortFunc(p.files, func(a, b *File) int {
		return cmp.Or(strings.Count(b.Name, "/")-strings.Count(a.Name, "/"), strings.Compare(b.Name, a.Name))
	})
	for _, file := range p.files {
		file.defineIn(p.templates)
	}
	return p
}

// Files are in the order in which Helm runs them.
func (p *Program) Files() []*File { return p.files }

// ParsesIn reports whether a major version of Helm takes all of the files.
func (p *Program) ParsesIn(helm int) bool {
	return !slices.ContainsFunc(p.files, func(file *File) bool { return !file.parsesIn(helm) })
}
