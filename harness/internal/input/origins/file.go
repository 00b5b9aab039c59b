package origins

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// File is YAML that is read and parsed at most once. It is safe for concurrent use.
type File struct {
	place     result.ValueLocation
	documents func() []*yaml.Node
}

// NewFile takes the place of a value in the file, apart from its key and its line.
func NewFile(place result.ValueLocation, read func() []byte) *File {
	return &File{place, sync.OnceValue(func() []*yaml.Node { return parse(read()) })}
}

// parse gives the documents before the first mistake, which is for whoever reads the values to tell.
func parse(data []byte) (documents []*yaml.Node) {
	text, err := yamlfile.UTF8("", data)
	if err != nil || yamlfile.CheckAliases("", text) != nil {
		return nil
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return documents
		}
		documents = append(documents, document.Content...)
	}
}

// Layer is that of a values file. Keys lead to the values of the subchart whose file it is.
func (f *File) Layer(tree map[string]any, keys ...string) Layer {
	return Layer{Tree: tree, Place: f.place, Passages: func() []Passage { return f.Whole(keys...) }}
}

// Whole takes each document for values.
func (f *File) Whole(keys ...string) []Passage {
	return lists.Map(f.documents(), func(document *yaml.Node) Passage {
		return Passage{file: f, root: document, under: chart.AddressOf(keys...), claim: certain}
	})
}

// LayerAt is that of the values which a key holds on a line of the file.
func (f *File) LayerAt(tree map[string]any, line int) Layer {
	layer := Layer{Tree: tree, Place: f.place}
	layer.Place.Line = line
	layer.Passages = func() (found []Passage) {
		for _, document := range f.documents() {
			found = append(found, f.embedded(document, 0, certain)...)
		}
		return lists.Filter(found, func(p Passage) bool { return p.keyLine == line })
	}
	return layer
}

// Of lists where the file may give values to the object of a kind and a name: in the object itself, a patch, a ConfigMap, or as a whole.
func (f *File) Of(kind, name string) (found []Passage) {
	for _, document := range f.documents() {
		strength := possible
		switch own := yamlfile.TextOf(document, "kind"); {
		case own == "":
			found = append(found, Passage{file: f, root: document, claim: possible})
		case own == kind && yamlfile.TextOf(yamlfile.EntryOf(document, "metadata").Value, "name") == name:
			strength = certain
		case own == kind:
			strength = unlikely
		}
		found = append(found, f.embedded(document, 0, strength)...)
	}
	return found
}

// valuesKeys are those under which the config, Flux, Argo CD and Kustomize take a chart's values.
var valuesKeys = []string{"values", "valuesObject", "valuesInline"}

// embedded looks below a node, and into each block of text that is YAML itself.
func (f *File) embedded(node *yaml.Node, offset int, strength claim) (found []Passage) {
	if node.Style == yaml.LiteralStyle && strings.Contains(node.Value, ":") {
		for _, document := range parse([]byte(node.Value)) {
			if document.Kind != yaml.ScalarNode {
				found = append(found, Passage{file: f, root: document, offset: offset + node.Line, claim: strength})
				found = append(found, f.embedded(document, offset+node.Line, strength)...)
			}
		}
	}
	for i, child := range node.Content {
		var key *yaml.Node
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1]
		}
		passage := Passage{file: f, root: child, offset: offset, claim: strength}
		switch {
		case key != nil && slices.Contains(valuesKeys, key.Value) && yamlfile.Resolved(child).Kind == yaml.MappingNode:
			passage.keyLine = offset + key.Line
			found = append(found, passage)
		case key != nil && key.Value == "parameters" && child.Kind == yaml.SequenceNode:
			passage.isParameters = true
			found = append(found, passage)
		default:
			found = append(found, f.embedded(child, offset, strength)...)
		}
	}
	return found
}
