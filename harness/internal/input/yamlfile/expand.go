package yamlfile

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// expander copies a tree with its aliases and merge keys resolved, within the limits.
type expander struct {
	file  string
	nodes int
}

func (e *expander) expand(node *yaml.Node, depth int) (*yaml.Node, error) {
	if e.nodes++; e.nodes > MaxNodes {
		return nil, Problem{e.file, node.Line, fmt.Errorf("with its aliases resolved, the file has more than the limit of %d entries", MaxNodes)}
	}
	if depth > MaxDepth {
		return nil, Problem{e.file, node.Line, fmt.Errorf("nested deeper than the limit of %d, or an anchor holds itself", MaxDepth)}
	}
	if node.Kind == yaml.AliasNode {
		return e.expand(node.Alias, depth+1)
	}
	expanded := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: node.Line}
	for _, child := range node.Content {
		child, err := e.expand(child, depth+1)
		if err != nil {
			return nil, err
		}
		expanded.Content = append(expanded.Content, child)
	}
	if node.Kind == yaml.MappingNode {
		return expanded, e.merge(expanded)
	}
	return expanded, nil
}

// merge resolves << and refuses a key that is given twice.
func (e *expander) merge(mapping *yaml.Node) error {
	var own, inherited []*yaml.Node
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		switch {
		case key.Kind != yaml.ScalarNode:
			return Problem{e.file, key.Line, errors.New("a key must be plain text; quote anything that starts with { or [")}
		case key.ShortTag() == "!!merge":
			sources := []*yaml.Node{value}
			if value.Kind == yaml.SequenceNode {
				sources = value.Content
			}
			for _, source := range sources {
				if source.Kind != yaml.MappingNode {
					return Problem{e.file, key.Line, errors.New("<< takes a mapping, or a list of mappings")}
				}
				inherited = append(inherited, source.Content...)
			}
		case lines[key.Value] != 0:
			return Problem{e.file, key.Line, fmt.Errorf("key %q is given twice, here and at line %d", key.Value, lines[key.Value])}
		default:
			lines[key.Value], own = key.Line, append(own, key, value)
		}
	}
	for i := 0; i < len(inherited); i += 2 {
		if key := inherited[i]; lines[key.Value] == 0 {
			lines[key.Value], own = key.Line, append(own, key, inherited[i+1])
		}
	}
	mapping.Content = own
	return nil
}
