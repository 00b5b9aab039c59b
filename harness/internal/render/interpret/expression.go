package interpret

import (
	"strings"
	"text/template/parse"
)

// call is the arguments of a command: those that are written, and then the one that a pipe brings.
type call struct {
	written []parse.Node
	dot     any
	piped   any
	isPiped bool
}

func (c call) count() int {
	if c.isPiped {
		return len(c.written) + 1
	}
	return len(c.written)
}

func (e *execution) argument(c call, index int) any {
	if index == len(c.written) {
		return c.piped
	}
	return e.operand(c.written[index], call{dot: c.dot})
}

func (e *execution) pipeline(pipe *parse.PipeNode, dot any) (value any) {
	if pipe == nil {
		return nil
	}
	for i, command := range pipe.Cmds {
		e.frame().at = command.Pos
		if _, isNil := command.Args[0].(*parse.NilNode); isNil {
			fail("nil is no command")
		}
		value = e.operand(command.Args[0], call{command.Args[1:], dot, value, i > 0})
		if _, isNull := value.(null); isNull {
			value = nil
		}
	}
	for _, declared := range pipe.Decl {
		if pipe.IsAssign {
			e.variable(declared.Ident[0]).value = value
		} else {
			e.variables = append(e.variables, variable{declared.Ident[0], value})
		}
	}
	return value
}

// operand gives the arguments to a node that is a function or ends in a method.
func (e *execution) operand(node parse.Node, c call) any {
	switch node := node.(type) {
	case *parse.IdentifierNode:
		return e.function(node, c)
	case *parse.FieldNode:
		return e.fields(c.dot, node.Ident, c)
	case *parse.ChainNode:
		return e.fields(e.operand(node.Node, call{dot: c.dot}), node.Field, c)
	case *parse.VariableNode:
		return e.fields(e.variable(node.Ident[0]).value, node.Ident[1:], c)
	}
	if c.count() > 0 {
		fail("%s takes no arguments", node)
	}
	switch node := node.(type) {
	case *parse.PipeNode:
		return e.pipeline(node, c.dot)
	case *parse.DotNode:
		return c.dot
	case *parse.StringNode:
		return node.Text
	case *parse.BoolNode:
		return node.True
	case *parse.NumberNode:
		return number(node)
	}
	return nil
}

// number gives a constant the type that its spelling suggests.
func number(node *parse.NumberNode) any {
	floatMarks := ".eEpP"
	if strings.HasPrefix(strings.ToLower(node.Text), "0x") {
		floatMarks = "pP"
	}
	switch {
	case node.IsComplex:
	case node.IsFloat && node.Text[0] != '\'' && strings.ContainsAny(node.Text, floatMarks):
		return node.Float64
	case node.IsInt:
		return int(node.Int64)
	}
	fail("the interpreter does not know the number %s", node.Text)
	return nil
}

// fields follows names from a value. Only the end of the way is noted as read, since it tells of the steps before it too.
func (e *execution) fields(value any, names []string, c call) any {
	var at *valuePath
	for i, name := range names {
		if value == nil {
			return nil // what a pipeline gives for nothing has every field
		}
		if at == nil {
			at = e.pathOf(value)
		}
		if method := methodOf(value, name); method.IsValid() {
			given := call{dot: c.dot}
			if i == len(names)-1 {
				given, c = c, given
			}
			value, at = e.method(value, at, name, method, given), nil
			continue
		}
		next, exists := fieldOf(value, name)
		if !exists {
			e.observe(value, at)
			fail("a %T has no field %s", plain(value), name)
		}
		value, at = next, e.program.child(at, step{name: name})
	}
	if e.observe(value, at); c.count() > 0 {
		fail("only a function takes arguments")
	}
	return value
}
