package origins

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// Passage is a part of a file that may hold values.
type Passage struct {
	file *File
	root *yaml.Node
	// under is the address of the root among the top chart's values.
	under chart.Address
	// offset is added to the lines of a passage that was parsed out of a block of text.
	offset int
	// keyLine is that of the key which holds it, if one does.
	keyLine int
	// isParameters marks a list of names and values, as an Application has.
	isParameters bool
	claim        claim
}

// claim is how sure it is that a passage belongs to the release. Any but a certain one must have the very value.
type claim int

const (
	unlikely claim = iota
	possible
	certain
)

// written is a value in a passage. An item of a list has no key.
type written struct {
	in         Passage
	key, value *yaml.Node
}

func (p Passage) find(address chart.Address) (written, bool) {
	if p.isParameters {
		return p.findParameter(address.String())
	}
	if !address.Within(p.under) {
		return written{}, false
	}
	at := written{in: p, value: p.root}
	for _, hop := range address[len(p.under):] {
		switch parent := yamlfile.Resolved(at.value); {
		case !hop.IsItem:
			entry := yamlfile.EntryOf(parent, hop.Key)
			at.key, at.value = entry.Key, entry.Value
		case parent.Kind == yaml.SequenceNode && hop.Index < len(parent.Content):
			at.key, at.value = nil, parent.Content[hop.Index]
		default:
			at.value = nil
		}
		if at.value == nil {
			return written{}, false
		}
	}
	return at, true
}

func (p Passage) findParameter(key string) (written, bool) {
	for _, item := range slices.Backward(p.root.Content) {
		rest, isWithin := strings.CutPrefix(yamlfile.TextOf(item, "name"), key)
		if value := yamlfile.EntryOf(item, "value").Value; isWithin && value != nil && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return written{p, yamlfile.EntryOf(item, "name").Key, value}, true
		}
	}
	return written{}, false
}

// agrees reports whether the passage has some part of the value as it is.
func (p Passage) agrees(address chart.Address, value any) bool {
	for below, leaf := range chart.Descendants(value) {
		if chart.IsCollection(leaf) {
			continue
		}
		var decoded any
		found, isThere := p.find(address.Then(below...))
		if isThere && found.value.Decode(&decoded) == nil && chart.Text(decoded) == chart.Text(leaf) {
			return true
		}
	}
	return false
}

func hasAnchor(node *yaml.Node) bool {
	return node.Anchor != "" || slices.ContainsFunc(node.Content, hasAnchor)
}

// addressesOf lists those at which a key's node stands below another, with aliases followed. The parser's limits bound that.
func addressesOf(key, below *yaml.Node, at chart.Address) (found []chart.Address) {
	for _, entry := range yamlfile.Entries(below) {
		address := at.Then(chart.Hop{Key: entry.Key.Value})
		if entry.Key == key {
			found = append(found, address)
		} else {
			found = append(found, addressesOf(key, entry.Value, address)...)
		}
	}
	if list := yamlfile.Resolved(below); list.Kind == yaml.SequenceNode {
		for i, item := range list.Content {
			found = append(found, addressesOf(key, item, at.Then(chart.Hop{Index: i, IsItem: true}))...)
		}
	}
	return found
}
