package sourcemap

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// A marker is markerStart, then a place's number or enter or leave, then markerEnd. Valid YAML holds neither control character.
const (
	markerStart = "\x01"
	markerEnd   = "\x02"
	enter       = "+"
	leave       = "-"
)

// markedPrefix starts the name of a named template's marked copy.
const markedPrefix = "seatrial.marked/"

// trimTemplate is trim for a text with markers: it keeps those that stand among the blanks.
const (
	trimName     = "seatrial.trim"
	trimTemplate = `{{define "` + trimName + `"}}` +
		`{{$space := "[\\s\\v\\x85\\pZ]"}}` + // as unicode.IsSpace has it
		`{{$blank := print "(?:" $space "|\\x01[^\\x02]*\\x02)*"}}` +
		`{{$head := regexFind (print "^" $blank) .}}` +
		`{{$rest := trimPrefix $head .}}` +
		`{{$tail := regexFind (print $blank "$") $rest}}` +
		`{{regexReplaceAll $space $head ""}}{{trimSuffix $tail $rest}}{{regexReplaceAll $space $tail ""}}` +
		`{{end}}`
)

// origin is a line of a file.
type origin struct {
	file *source
	line int
	// generic marks a line of a named template that has no text of its own, and only passes on what it is given.
	generic bool
}

// instrumenter rewrites templates so that their output says which line wrote each part of it.
//
// Markers must not reach a function that reads its input, such as sha256sum, fromYaml or eq. So every named template stays
// as it is, and a marked copy is called only where the output goes to the file unread.
type instrumenter struct {
	defined map[string]definition
	places  []origin
	// copies has the text of each marked copy, by the original's name.
	copies map[string]string
}

// file gives a template file that writes markers when Helm executes it, and none when another file includes it.
func (in *instrumenter) file(file *source) string {
	var out strings.Builder
	trees := file.trees()
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		if name != file.Name {
			fmt.Fprintf(&out, "{{define %q}}%s{{end}}", name, in.print(definition{file, trees[name]}, false))
		}
	}
	if body := (definition{file, trees[file.Name]}); body.tree != nil {
		// An include may pass anything as the dot.
		byHelm := fmt.Sprintf(`and (kindIs "map" .) (eq (toString (.Template).Name) %q)`, file.Name)
		fmt.Fprintf(&out, "{{if %s}}%s{{else}}%s{{end}}", byHelm, in.print(body, true), in.print(body, false))
	}
	return out.String()
}

// partial gives the named templates that the results of file call.
func (in *instrumenter) partial() string {
	return trimTemplate + strings.Join(slices.Collect(maps.Values(in.copies)), "")
}

// markedCopy gives the name of a named template's marked copy, or "" if there is no such template.
func (in *instrumenter) markedCopy(name string) string {
	original, known := in.defined[name]
	if !known {
		return ""
	}
	if _, made := in.copies[name]; !made {
		in.copies[name] = "" // it may call itself
		in.copies[name] = fmt.Sprintf("{{define %q}}%s{{end}}", markedPrefix+name, in.print(original, true))
	}
	return markedPrefix + name
}

func (in *instrumenter) print(d definition, marked bool) string {
	p := printer{instrumenter: in, source: d.file, marked: marked, generic: d.tree.Name != d.file.Name && !hasText(d.tree.Root)}
	p.list(d.tree.Root)
	return p.out.String()
}

// printer writes one parse tree as a template again.
type printer struct {
	*instrumenter
	source          *source
	marked, generic bool
	out             strings.Builder
}

func (p *printer) list(list *parse.ListNode) {
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			p.text(node)
		case *parse.IfNode:
			p.branch("if", &node.BranchNode)
		case *parse.RangeNode:
			p.branch("range", &node.BranchNode)
		case *parse.WithNode:
			p.branch("with", &node.BranchNode)
		case *parse.ActionNode, *parse.TemplateNode:
			p.action(node)
		default:
			p.out.WriteString(node.String())
		}
	}
}

func (p *printer) branch(keyword string, node *parse.BranchNode) {
	fmt.Fprintf(&p.out, "{{%s %s}}", keyword, node.Pipe)
	p.list(node.List)
	if node.ElseList != nil {
		p.out.WriteString("{{else}}")
		p.list(node.ElseList)
	}
	p.out.WriteString("{{end}}")
}

func (p *printer) text(node *parse.TextNode) {
	at := int(node.Pos)
	for line := range strings.Lines(string(node.Text)) {
		if strings.TrimSpace(line) != "" {
			p.mark(at)
		}
		p.out.WriteString(line)
		at += len(line)
	}
	// A brace must not join those of the next action, now that the trimmed blanks are gone.
	if strings.HasSuffix(string(node.Text), "{") {
		p.out.WriteString(` {{- ""}}`)
	}
}

func (p *printer) mark(offset int) {
	if p.marked {
		p.out.WriteString(markerStart + strconv.Itoa(len(p.places)) + markerEnd)
		p.places = append(p.places, origin{file: p.source, line: p.source.lineAt(offset), generic: p.generic})
	}
}

func (p *printer) action(node parse.Node) {
	p.mark(int(node.Position()))
	if p.marked {
		if call := p.markedCall(node); call != "" {
			p.out.WriteString(markerStart + enter + markerEnd + call + markerStart + leave + markerEnd)
			return
		}
	}
	p.out.WriteString(node.String())
}

// markedCall rewrites an action that writes out a named template, at most indented or trimmed. For any other it gives "".
func (p *printer) markedCall(node parse.Node) string {
	switch node := node.Copy().(type) {
	case *parse.TemplateNode:
		if node.Name = p.markedCopy(node.Name); node.Name != "" {
			return node.String()
		}
	case *parse.ActionNode:
		if p.redirect(node.Pipe) {
			return node.String()
		}
	}
	return ""
}

// redirect makes a pipeline include the marked copy. If it returns false, the pipeline is not to be used.
func (p *printer) redirect(pipe *parse.PipeNode) bool {
	if len(pipe.Decl) > 0 {
		return false
	}
	for i, command := range pipe.Cmds {
		function := command.Args[0].String()
		switch {
		case function == "include" && i == 0 && len(command.Args) == 3:
			name, constant := command.Args[1].(*parse.StringNode)
			if !constant || p.markedCopy(name.Text) == "" {
				return false
			}
			name.Quoted = strconv.Quote(markedPrefix + name.Text)
			continue
		case function == "trim":
			command.Args = slices.Concat([]parse.Node{parse.NewIdentifier("include"), &parse.StringNode{Quoted: strconv.Quote(trimName)}}, command.Args[1:])
		case function != "indent" && function != "nindent" && (i > 0 || len(command.Args) > 1):
			return false
		}
		// The first command has its text as its last argument: nindent 4 (include "x" .).
		if inner, nested := command.Args[len(command.Args)-1].(*parse.PipeNode); i == 0 && (!nested || !p.redirect(inner)) {
			return false
		}
	}
	return true
}

func hasText(list *parse.ListNode) bool {
	return list != nil && slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
		switch node := node.(type) {
		case *parse.TextNode:
			return strings.TrimSpace(string(node.Text)) != ""
		case *parse.IfNode:
			return hasText(node.List) || hasText(node.ElseList)
		case *parse.RangeNode:
			return hasText(node.List) || hasText(node.ElseList)
		case *parse.WithNode:
			return hasText(node.List) || hasText(node.ElseList)
		}
		return false
	})
}
