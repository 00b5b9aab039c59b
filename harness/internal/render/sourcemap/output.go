package sourcemap

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// output is what one file rendered, and which line wrote each part of it.
type output struct {
	file  *source
	text  string
	spans []span
	// objects parses the text.
	objects func() []*rendered
	// named has those by kind and name.
	named func() map[timeline.Ref][]*rendered
}

// span is the text from an offset to the next span. Its stack starts in the file itself, and has a place for each include.
type span struct {
	offset int
	stack  []origin
}

// newOutput takes the markers out of what an instrumented file rendered.
func newOutput(file *source, marked string, places []origin) *output {
	o := &output{file: file}
	var text strings.Builder
	var callers []origin
	var current origin
	for {
		plain, rest, found := strings.Cut(marked, markerStart)
		if text.WriteString(plain); !found {
			break
		}
		var marker string
		marker, marked, _ = strings.Cut(rest, markerEnd)
		number, err := strconv.Atoi(marker)
		switch {
		case marker == enter:
			callers = append(callers, current)
		case marker == leave && len(callers) > 0:
			current, callers = callers[len(callers)-1], callers[:len(callers)-1]
		case err == nil && number >= 0 && number < len(places):
			current = places[number]
		default:
			return nil // the chart writes such characters itself
		}
		o.spans = append(o.spans, span{text.Len(), append(slices.Clone(callers), current)})
	}
	return o.of(text.String())
}

func staticOutput(file *source) *output { return (&output{file: file}).of(file.Text) }

func (o *output) of(text string) *output {
	o.text, o.objects = text, sync.OnceValue(o.parse)
	o.named = sync.OnceValue(func() map[timeline.Ref][]*rendered {
		named := map[timeline.Ref][]*rendered{}
		for _, object := range o.objects() {
			ref := timeline.NewRef(object.kind, object.name)
			named[ref] = append(named[ref], object)
		}
		return named
	})
	return o
}

// stackAt gives the lines that wrote a character.
func (o *output) stackAt(offset int) []origin {
	if o.file.Static {
		return []origin{{file: o.file, line: o.file.lineAt(offset)}}
	}
	after, _ := slices.BinarySearchFunc(o.spans, offset+1, func(s span, offset int) int { return s.offset - offset })
	if after == 0 {
		return nil
	}
	return o.spans[after-1].stack
}

// document is one YAML document of an output.
type document struct {
	start int
	text  string
}

func (o *output) documents() (all []document) {
	const separator = "---"
	start, at := 0, 0
	for line := range strings.Lines(o.text) {
		if strings.HasPrefix(line, separator) {
			all, start = append(all, document{start, o.text[start:at]}), at+len(separator)
		}
		at += len(line)
	}
	return append(all, document{start, o.text[start:]})
}

// offset turns a YAML parser's line and column, which count characters from 1, into an offset in the output.
func (d document) offset(line, column int) int {
	for i, char := range d.text {
		switch {
		case line == 1 && column == 1:
			return d.start + i
		case line == 1:
			column--
		case strings.ContainsRune("\n\r\u0085\u2028\u2029", char) && !strings.HasPrefix(d.text[i:], "\r\n"):
			line--
		}
	}
	_, last := utf8.DecodeLastRuneInString(d.text)
	return d.start + len(d.text) - last
}

// rendered is an object of an output.
type rendered struct {
	output                *output
	document              document
	node                  *yamlnode.Node
	kind, name, namespace string
	fields                func() manifest.Fields
}

func (r *rendered) stackOf(node *yamlnode.Node) []origin {
	return r.output.stackAt(r.document.offset(node.Line, node.Column))
}

// parse leaves out a document that is not YAML.
func (o *output) parse() (objects []*rendered) {
	for _, d := range o.documents() {
		var root yamlnode.Node
		if yamlnode.Unmarshal([]byte(d.text), &root) != nil || len(root.Content) == 0 || root.Content[0].Kind != yamlnode.MappingNode {
			continue
		}
		body := sync.OnceValue(func() (body map[string]any) {
			_ = yaml.Unmarshal([]byte(d.text), &body) // without fields, it agrees with no object
			return body
		})
		items := yamlfile.Resolved(yamlfile.EntryOf(root.Content[0], "items").Value)
		if items == nil || items.Kind != yamlnode.SequenceNode {
			objects = append(objects, o.object(d, root.Content[0], body))
			continue
		}
		for i, item := range items.Content {
			objects = append(objects, o.object(d, item, func() (entry map[string]any) {
				if entries, _ := body()["items"].([]any); i < len(entries) {
					entry, _ = entries[i].(map[string]any)
				}
				return entry
			}))
		}
	}
	return objects
}

func (o *output) object(d document, node *yamlnode.Node, body func() map[string]any) *rendered {
	metadata := yamlfile.EntryOf(node, "metadata").Value
	return &rendered{
		output: o, document: d, node: node,
		kind: yamlfile.TextOf(node, "kind"), name: yamlfile.TextOf(metadata, "name"), namespace: yamlfile.TextOf(metadata, "namespace"),
		fields: sync.OnceValue(func() manifest.Fields { return manifest.FieldsOf(body()) }),
	}
}
