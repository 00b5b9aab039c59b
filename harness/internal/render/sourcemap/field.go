package sourcemap

import (
	"strconv"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"

	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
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
	if node = yamlfile.Resolved(node); path == "" {
		return nil, ""
	}
	for _, e := range yamlfile.Entries(node) {
		try("."+e.Key.Value, e.Key, e.Value)
	}
	if node.Kind == yamlnode.SequenceNode {
		for i, item := range node.Content {
			try("["+strconv.Itoa(i)+"]", item, item)
		}
		for _, item := range node.Content {
			try("["+yamlfile.TextOf(item, "name")+"]", item, item)
		}
	}
	return at, rest
}
