package expect

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/parser"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/input/expectation"
)

// shownOfASecret matches the paths that cannot hold its data. An annotation can, as kubectl's last applied configuration does.
var shownOfASecret = regexp.MustCompile(`^object\.\??(type|immutable|metadata\.\??(name|namespace|labels))\b`)

// actualValues tells the value of each field that an expression reads, such as "object.spec.replicas is 2".
func actualValues(expression string, object *unstructured.Unstructured) (told []string) {
	env, err := expectation.Environment()
	if err != nil {
		return nil
	}
	parsed, issues := env.Parse(expression)
	if issues.Err() != nil {
		return nil
	}
	for _, path := range pathsIn(ast.NavigateAST(parsed.NativeRep())) {
		text, err := parser.Unparse(path, parsed.NativeRep().SourceInfo())
		if err != nil {
			continue
		}
		value, known := "a Secret's value, which is not shown", true
		if object.GetKind() != "Secret" || shownOfASecret.MatchString(text) {
			value, known = valueAt(env, text, object)
		}
		if line := text + " is " + value; known && !slices.Contains(told, line) {
			told = append(told, line)
		}
	}
	return told
}

// pathsIn lists the longest chains of fields and indexes that start at the object.
func pathsIn(node ast.NavigableExpr) (paths []ast.Expr) {
	if node.Kind() != ast.IdentKind && isPath(node) {
		return []ast.Expr{node}
	}
	for _, child := range node.Children() {
		paths = append(paths, pathsIn(child)...)
	}
	return paths
}

func isPath(node ast.Expr) bool {
	switch node.Kind() {
	case ast.IdentKind:
		return node.AsIdent() == "object"
	case ast.SelectKind:
		return isPath(node.AsSelect().Operand()) && !node.AsSelect().IsTestOnly()
	case ast.CallKind:
		call := node.AsCall()
		return slices.Contains([]string{operators.Index, operators.OptIndex, operators.OptSelect}, call.FunctionName()) &&
			isPath(call.Args()[0]) && call.Args()[1].Kind() == ast.LiteralKind
	default:
		return false
	}
}

// valueAt sums a long value up. It does not cut it short, since half of a Secret's value within it could not be redacted.
func valueAt(env *cel.Env, path string, object *unstructured.Unstructured) (text string, known bool) {
	const longest = 400
	compiled, issues := env.Compile(path)
	if issues.Err() != nil {
		return "", false
	}
	program, err := env.Program(compiled)
	if err != nil {
		return "", false
	}
	value, _, err := program.Eval(map[string]any{"object": object.Object})
	if err != nil || value.Value() == nil {
		return "not set", true
	}
	encoded, err := json.Marshal(value.Value())
	if len(encoded) > longest {
		return fmt.Sprintf("a %s of %d bytes", value.Type().TypeName(), len(encoded)), true
	}
	return string(encoded), err == nil
}
