// Package flow tells what a chart's templates do with its values, from their text alone: what is read, by which branch,
// compared with what, and written where.
//
// It errs on one side. A value that it calls unread is not read; where it loses track of one, it records a use that is Lost.
// Conditions and fields are as good as the text allows, and only a rendering can confirm them.
package flow

import (
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

// Flow is what is known of a chart with all of its subcharts, whether they are on or off. It must not be changed.
type Flow struct {
	// Values are the paths that have a use, in order.
	Values []*Value
	// Branches are the if, with and range actions of all template files, by file and offset.
	Branches []*Branch
	// Guards are the calls of required and fail that can be reached, by file and offset.
	Guards []*Guard
	// Subcharts has every depth, each after its parent.
	Subcharts []Subchart
	// APIs are those that .Capabilities.APIVersions is asked for, in order.
	APIs []string
	// KubeVersions are the constraints that the version of Kubernetes is held against, such as ">=1.25-0".
	KubeVersions []string

	root *node
}

// Position is a place in a template.
type Position struct {
	// File is Helm's name for it, such as app/charts/db/templates/service.yaml. A subchart goes by its alias.
	File string
	// Offset is the Position of the node of text/template/parse, in the file's own text.
	Offset int
	Line   int
}

// Value is all that the templates do with one path.
type Value struct {
	Path Path
	Uses []Use
	// Constants are what it is compared with.
	Constants []Constant
	// Fallbacks are what default and dig give in its place.
	Fallbacks []Constant
	// Decides has the branches whose own condition names it.
	Decides []*Branch
	// Templates are the files that Helm executes, and that reach a use themselves or through what they include.
	Templates []string
}

// Constant is a string, a bool, a float64 or nil.
type Constant = any

// Use is one thing that is done with a value.
type Use struct {
	Kind UseKind
	// At is the innermost action. What tpl runs stands at the call of tpl. It is zero for a Switch.
	At Position
	// Function is the one that takes the value, such as toYaml, quote, b64enc or join, if any does.
	Function string
	// Field is where a Printed value lands. It is zero where the text does not tell.
	Field Field
	// When is sufficient to get here.
	When *Condition
}

// UseKind says how a value is used.
type UseKind string

// The last four read all that is below the path too.
const (
	// Tested is asked whether it is empty, there, or of some type.
	Tested UseKind = "tested"
	// Compared is held against a constant or another value.
	Compared UseKind = "compared"
	// Ranged is a list or a map. What is done with its items stands under Path.Each.
	Ranged UseKind = "ranged"
	// Keyed is a map whose keys are printed or passed on. In a range, they may be a list's indices.
	Keyed UseKind = "keyed"
	// Required is given to required.
	Required UseKind = "required"
	// Switch is a subchart's condition or tag.
	Switch UseKind = "switch"
	// Printed goes to the output.
	Printed UseKind = "printed"
	// Passed is given to a function that computes something of it.
	Passed UseKind = "passed"
	// Templated is given to tpl.
	Templated UseKind = "templated"
	// Lost is where the analysis could not follow it.
	Lost UseKind = "lost"
)

// Whole reports whether such a use reads all that is below its path.
func (k UseKind) Whole() bool { return k == Printed || k == Passed || k == Templated || k == Lost }

// Field is a place in an object of the output.
type Field struct {
	// APIVersion and Kind are empty if the text does not tell. Of several, they are the first.
	APIVersion, Kind string
	// Path is such as spec.template.spec.containers.*.env. A key that a template computes is * too.
	// A list or a map that is printed beside other items or keys has the path of the list or map that it joins.
	Path Path
	// Partial marks a value that is only a part of the field's text, or that a function has made something else of.
	Partial bool
}

// Branch is an if, a with or a range. An "else if" is a Branch of its own, in the Else of the one before.
type Branch struct {
	Position
	// Keyword is if, with or range.
	Keyword string
	// Chart is the path of the values of the chart that holds the file. It is empty for the top chart.
	Chart Path
	// Body is arm 0. Else is arm 1, which is there whether or not it is written. A range takes it if it has no items.
	Body, Else Arm
	// HasElse marks an Else that is written.
	HasElse bool
	// Parent encloses it in the same file or named template, or is nil. InElse says in which arm.
	Parent *Branch
	InElse bool
	// Templates are the files that Helm executes, and that reach it.
	Templates []string
}

// Arm is one way through a Branch.
type Arm struct {
	// Condition is the branch's own. In a named template, it is an Or over the arguments that it is called with.
	Condition *Condition
	// Reach adds the enclosing branches, the calls that lead here, and the switches of subcharts. Of many ways, it has the simplest.
	// It is Never for an arm that no values can reach, as in a named template that nothing calls.
	Reach *Condition
}

// Guard is a call of required or fail. One in a named template is listed once for each set of paths that it asks for.
type Guard struct {
	Position
	// Function is required or fail.
	Function string
	// Paths are those of which required wants one.
	Paths []Path
	// Message has the constant parts of the text.
	Message string
	// Fails is when the rendering stops here, with all that it takes to get here.
	Fails *Condition
}

// Subchart is a dependency under one of its names.
type Subchart struct {
	// Path leads to its values, and Folder is how the names of its files begin, such as app/charts/db.
	Path   Path
	Folder string
	// Conditions are those of Chart.yaml, of which the first that is set decides. Without one, any of the Tags does.
	Conditions, Tags []Path
	Library          bool
}

var flows memo.Map[string, *Flow]

// Of works out a chart's Flow once. A template that does not parse loses track of all values.
func Of(c *chart.Chart) *Flow {
	found, _ := flows.Get(c.Original().Digest, func() (*Flow, error) { return analyse(c, nil), nil })
	return found
}

// With is the Flow of a chart that is given some values: what tpl would run of their strings is read too.
// Where none of them holds an action, it is the one that Of gives.
func With(c *chart.Chart, values map[string]any) *Flow {
	given := templatesIn("", values)
	if len(given) == 0 {
		return Of(c)
	}
	found, _ := flows.Get(fmt.Sprintf("%s %#v", c.Original().Digest, given), func() (*Flow, error) { return analyse(c, given), nil })
	return found
}

// Value is nil for a path with no use of its own.
func (f *Flow) Value(path Path) *Value {
	at := f.root
	for _, step := range path.Steps() {
		if at = at.children[step]; at == nil {
			return nil
		}
	}
	return at.value
}
