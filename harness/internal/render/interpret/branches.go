package interpret

import (
	"slices"
	"text/template/parse"
)

// Place is a byte of a file, by Helm's name for the file.
type Place struct {
	File         string
	Offset, Line int
}

// Branch is an if, a with or a range, at the offset of its pipeline. An "else if" is a branch of its own.
type Branch struct {
	Place
	Keyword string
}

// Arm is one of the two ways through a Branch.
type Arm struct {
	File   string
	Offset int
	// Else marks the way that skips the body, whether or not an else is written.
	Else bool
}

// Arms gives the body, and then the else.
func (b Branch) Arms() [2]Arm { return [2]Arm{{b.File, b.Offset, false}, {b.File, b.Offset, true}} }

// Branches lists those of the file and of its named templates, in the order of the text.
func (f *File) Branches() (all []Branch) {
	var visit func(*parse.ListNode)
	add := func(keyword string, node *parse.BranchNode) {
		all = append(all, Branch{f.placeAt(node.Pos), keyword})
		visit(node.List)
		visit(node.ElseList)
	}
	visit = func(list *parse.ListNode) {
		if list == nil {
			return
		}
		for _, node := range list.Nodes {
			switch node := node.(type) {
			case *parse.IfNode:
				add("if", &node.BranchNode)
			case *parse.WithNode:
				add("with", &node.BranchNode)
			case *parse.RangeNode:
				add("range", &node.BranchNode)
			}
		}
	}
	for _, body := range f.trees {
		visit(body.root)
	}
	slices.SortFunc(all, func(a, b Branch) int { return a.Offset - b.Offset })
	return all
}
