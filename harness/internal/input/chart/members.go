package chart

import (
	"maps"
	"slices"
)

// Member is a Part with its name.
type Member struct {
	Part
	// HelmPath is its key in Parts.
	HelmPath string
}

// Members is Parts as a list that is made once: the chart itself, and then each subchart after its parent.
func (c *Chart) Members() []Member {
	c = c.Original()
	c.listMembers.Do(func() {
		parts, _ := c.Parts() // the chart has parsed before
		for _, name := range slices.Sorted(maps.Keys(parts)) {
			c.members = append(c.members, Member{parts[name], name})
		}
	})
	return c.members
}

// File is nil for one that the part lacks.
func (p Part) File(name string) []byte {
	for _, file := range p.Files {
		if file.Name == name {
			return file.Data
		}
	}
	return nil
}

// DefaultsFromTop is Defaults at its place among the top chart's values.
func (p Part) DefaultsFromTop() map[string]any {
	tree := p.Defaults
	for _, key := range slices.Backward(p.Keys) {
		tree = map[string]any{key: tree}
	}
	return tree
}
