package valuemap

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// askedAround lists the paths that decide whether a line is rendered: those of the branches on it and around it, and its subchart's switches.
func (m *Map) askedAround(at place) (asked []flow.Path) {
	offsets := branchesAround(string(at.member.File(at.name)), at.line)
	for _, branch := range m.flow().Branches {
		if branch.File != at.file() || !slices.Contains(offsets, branch.Offset) {
			continue
		}
		for _, test := range branch.Body.Condition.Atoms() {
			// Nothing tells which item a line was rendered for.
			if test.Path != "" && !slices.Contains(test.Path.Steps(), flow.Step{Each: true}) {
				asked = append(asked, test.Path)
			}
		}
	}
	for _, subchart := range m.flow().Subcharts {
		if flow.PathOf(at.member.Keys...).Within(subchart.Path) {
			asked = slices.Concat(asked, subchart.Conditions, subchart.Tags)
		}
	}
	return asked
}

// branchesAround gives the offsets of the if, with and range actions that enclose some of a line's text.
func branchesAround(text string, line int) (offsets []int) {
	lines := slices.Collect(strings.Lines(text))
	if line > len(lines) {
		return nil
	}
	start := len(strings.Join(lines[:line-1], ""))
	from, to := start+len(lines[line-1])-len(strings.TrimLeft(lines[line-1], " \t")), start+len(lines[line-1])
	// walk gives the end of the last node that it finds.
	var walk func(*parse.ListNode) int
	walk = func(list *parse.ListNode) (end int) {
		if list == nil {
			return 0
		}
		for _, node := range list.Nodes {
			end = int(node.Position()) + 1
			if plain, isText := node.(*parse.TextNode); isText {
				end += len(plain.Text) - 1
			} else if branch := branchOf(node); branch != nil {
				if end = max(end, walk(branch.List), walk(branch.ElseList)); int(branch.Pos) < to && from < end {
					offsets = append(offsets, int(branch.Pos))
				}
			}
		}
		return end
	}
	tree, trees := parse.New(""), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	_, _ = tree.Parse(text, "", "", trees) // a template that does not parse has no branches
	for _, named := range trees {
		walk(named.Root)
	}
	return offsets
}

func branchOf(node parse.Node) *parse.BranchNode {
	switch node := node.(type) {
	case *parse.IfNode:
		return &node.BranchNode
	case *parse.WithNode:
		return &node.BranchNode
	case *parse.RangeNode:
		return &node.BranchNode
	}
	return nil
}
