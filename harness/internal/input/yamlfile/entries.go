package yamlfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Entry is a key of a mapping, and its value.
type Entry struct{ Key, Value *yaml.Node }

// Entries lists those of a mapping as it was parsed, after those that it merges with <<. Of one key, the last counts.
// It is empty for any other node.
func Entries(node *yaml.Node) []Entry { return entries(node, nil) }

// entries takes the mappings that are merging this one, since one may merge itself.
func entries(node *yaml.Node, within []*yaml.Node) []Entry {
	if node = Resolved(node); node == nil || node.Kind != yaml.MappingNode || slices.Contains(within, node) {
		return nil
	}
	var merged, own []Entry
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag != "!!merge" {
			own = append(own, Entry{pair[0], pair[1]})
			continue
		}
		sources := pair[1:]
		if pair[1].Kind == yaml.SequenceNode {
			sources = pair[1].Content
		}
		for _, from := range slices.Backward(sources) {
			merged = append(merged, entries(from, append(within, node))...)
		}
	}
	return append(merged, own...)
}

// EntryOf is zero if the node has no such key.
func EntryOf(node *yaml.Node, key string) Entry {
	for _, e := range slices.Backward(Entries(node)) {
		if e.Key.Value == key {
			return e
		}
	}
	return Entry{}
}

// TextOf is the text that a mapping has under a key, or empty.
func TextOf(node *yaml.Node, key string) string {
	if value := Resolved(EntryOf(node, key).Value); value != nil {
		return value.Value
	}
	return ""
}

// Resolved is what an alias stands for, or any other node itself.
func Resolved(node *yaml.Node) *yaml.Node {
	if node != nil && node.Alias != nil {
		return node.Alias
	}
	return node
}
