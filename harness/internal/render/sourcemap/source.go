package sourcemap

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template/parse"
)

// File is a template, or a file of a crds/ folder.
type File struct {
	// Name is Helm's name for it. That starts with the chart's name, and has a subchart's alias.
	Name string
	// Path is where its author finds it, from the chart's root.
	Path string
	// Chart is the start of Name that names the chart or subchart.
	Chart string
	Text  string
	// Static marks a file that is not executed.
	Static bool
	// Packed marks a file that came in an archive, so that the chart's folder has nothing at Path.
	Packed bool
}

// source is a file, with what has been worked out about it.
type source struct {
	File
	// lineStarts has the offset of each line.
	lineStarts func() []int
	// trees has its body, under its Name, and its named templates. It is empty if the file does not parse.
	trees func() map[string]*parse.Tree
	// defines reports whether it may hold a named template.
	defines func() bool
	// mayWriteSecret errs on the side of yes.
	mayWriteSecret func() bool
}

var defineAction = regexp.MustCompile(`\{\{-?\s*(define|block)\b`)

func hasDefinition(text string) bool {
	return (strings.Contains(text, "define") || strings.Contains(text, "block")) && defineAction.MatchString(text)
}

func newSource(file File) *source {
	file.Text = strings.TrimPrefix(file.Text, "\ufeff")
	return &source{
		File: file,
		lineStarts: sync.OnceValue(func() (starts []int) {
			at := 0
			for line := range strings.Lines(file.Text) {
				starts = append(starts, at)
				at += len(line)
			}
			return starts
		}),
		trees: sync.OnceValue(func() map[string]*parse.Tree {
			trees, tree := map[string]*parse.Tree{}, parse.New(file.Name)
			tree.Mode = parse.SkipFuncCheck
			if _, err := tree.Parse(file.Text, "", "", trees); err != nil {
				return nil
			}
			return trees
		}),
		defines: sync.OnceValue(func() bool { return !file.Static && hasDefinition(file.Text) }),
		mayWriteSecret: sync.OnceValue(func() bool {
			return strings.Contains(strings.ToLower(path.Base(file.Name)), "secret") || secretKind.MatchString(file.Text)
		}),
	}
}

func (s *source) lineAt(offset int) int {
	before, _ := slices.BinarySearch(s.lineStarts(), offset+1)
	return before
}

// maxText is the most characters of a line that a location quotes.
const maxText = 400

// lineText is empty for a line that the file lacks. It is also empty for a very long one, as redaction would miss a value that is cut short.
func (s *source) lineText(line int) string {
	starts := s.lineStarts()
	if line < 1 || line > len(starts) {
		return ""
	}
	text, _, _ := strings.Cut(s.Text[starts[line-1]:], "\n")
	if len(text) > maxText {
		return ""
	}
	return strings.TrimRight(text, " \t\r")
}

func (s *source) isPartial() bool { return strings.HasPrefix(path.Base(s.Name), "_") }

// definition is a file's body, or one of its named templates.
type definition struct {
	file *source
	tree *parse.Tree
}

// definitions finds the named templates. Of two with one name it takes the one that Helm does: the nearer to the root, then the first by file name.
func definitions(files map[string]*source) map[string]definition {
	defined := map[string]definition{}
	for _, file := range slices.SortedFunc(maps.Values(files), func(a, b *source) int {
		return cmp.Or(cmp.Compare(strings.Count(a.Name, "/"), strings.Count(b.Name, "/")), cmp.Compare(a.Name, b.Name))
	}) {
		if !file.defines() {
			continue
		}
		for name, tree := range file.trees() {
			if _, taken := defined[name]; !taken && name != file.Name && !parse.IsEmptyTree(tree.Root) {
				defined[name] = definition{file, tree}
			}
		}
	}
	return defined
}
