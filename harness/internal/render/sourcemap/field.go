package sourcemap

import (
	"slices"
	"strconv"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
)

// findField follows a path of manifest.Fields as far as the object has it.
// It gives the last key or list entry on the way, or nil, and what is left of the path.
func findField(object *yamlnode.Node, path string) (at *yamlnode.Node, rest string) {
	at, rest = follow(object, "."+path)
	// Fields has a Secret's stringData as data, and the API server lets stringData win.
	if key, isData := strings.CutPrefix(path, "data"); isData && (key == "" && at == nil || strings.HasPrefix(key, ".")) {
		if other, left := follow(object, ".stringData"+key); other != nil && (left == "" || at == nil) {
			return other, left
		}
	}
	return at, rest
}

// follow tries every key that fits, as keys may hold dots. Of repeated keys and names it takes the last, which is the one that counts.
func follow(node *yamlnode.Node, path string) (at *yamlnode.Node, rest string) {
	rest = path
	try := func(step string, start, value *yamlnode.Node) {
		left, fits := strings.CutPrefix(path, step)
		if !fits || left != "" && left[0] != '.' && left[0] != '[' {
			return
		}
		if deeper, less := follow(value, left); deeper != nil {
			start, left = deeper, less
		}
		if len(left) <= len(rest) {
			at, rest = start, left
		}
	}
	if node = resolved(node); path == "" {
		return nil, ""
	}
	for _, e := range entries(node) {
		try("."+e.key.Value, e.key, e.value)
	}
	if node.Kind == yamlnode.SequenceNode {
		for i, item := range node.Content {
			try("["+strconv.Itoa(i)+"]", item, item)
		}
		for _, item := range node.Content {
			try("["+scalar(item, "name")+"]", item, item)
		}
	}
	return at, rest
}

type entry struct{ key, value *yamlnode.Node }

// entries lists a mapping's entries, after those that it merges with <<. It is empty for any other node.
// Within has the mappings that are merging it, since one may merge itself.
func entries(node *yamlnode.Node, within ...*yamlnode.Node) []entry {
	if node = resolved(node); node == nil || node.Kind != yamlnode.MappingNode || slices.Contains(within, node) {
		return nil
	}
	var merged, own []entry
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag != "!!merge" {
			own = append(own, entry{pair[0], pair[1]})
			continue
		}
		sources := pair[1:]
		if pair[1].Kind == yamlnode.SequenceNode {
			sources = pair[1].Content
		}
		for _, from := range slices.Backward(sources) {
			merged = append(merged, entries(from, append(within, node)...)...)
		}
	}
	return append(merged, own...)
}

func resolved(node *yamlnode.Node) *yamlnode.Node {
	if node != nil && node.Alias != nil {
		return node.Alias
	}
	return node
}

func child(node *yamlnode.Node, key string) *yamlnode.Node {
	for _, e := range slices.Backward(entries(node)) {
		if e.key.Value == key {
			return resolved(e.value)
		}
	}
	return nil
}

func scalar(node *yamlnode.Node, key string) string {
	if value := child(node, key); value != nil {
		return value.Value
	}
	return ""
}
