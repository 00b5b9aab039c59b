package interpret

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template/parse"
	"unsafe"
)

// Host is the world of a running template. Its methods may end the goroutine.
type Host interface {
	// Function gives the one that takes the place of Helm's, or the zero Value. It must have lookup.
	Function(name string) reflect.Value
	// Step is told of each turn of a loop and of each call of a template, with the number of templates that are running.
	Step(depth int)
}

// Result is what one file gave.
type Result struct {
	Text    string
	Failure *Failure
	Arms    []Arm
	// Files names those whose templates ran.
	Files []string
	// Writes marks a run that changed what other templates can read.
	Writes bool

	reads []read
	// untracked marks a run whose reads are not all known.
	untracked bool
	// helm is the only major version for which the result holds, or 0.
	helm int
}

// Failure is the end of a run that gave no text.
type Failure struct {
	// Guard marks the chart's own required or fail, whose words are the Message. Any other Message is not Helm's.
	Guard   bool
	Message string
	// Stack starts in the file that was run, and ends at the failure. It leaves out the texts that tpl ran.
	Stack []Place
}

// Repeatable is false for a result that no later run may be spared by.
func (r *Result) Repeatable() bool { return !r.Writes && !r.untracked }

// execution is one run of a file.
type execution struct {
	*Session
	result *Result
	out    []byte
	frames []frame
	// variables holds those of all frames.
	variables []variable
	// templates is the program's, with those that a running tpl has defined.
	templates map[string]*tree
	taken     map[takenArm]bool
	// shared holds the maps of the scope that the run has got hold of, by their addresses.
	shared map[unsafe.Pointer]*valuePath
}

// frame is a template that is running.
type frame struct {
	file *File
	at   parse.Pos
	// base is the index of its $.
	base int
}

type variable struct {
	name  string
	value any
}

type takenArm struct {
	node   *parse.BranchNode
	isElse bool
}

// Run executes a file of the program in its chart's scope.
func (s *Session) Run(file *File, scope Scope) (result *Result) {
	s.begin(scope)
	result = new(Result)
	e := &execution{
		Session: s, result: result, templates: s.program.templates,
		taken: map[takenArm]bool{}, shared: map[unsafe.Pointer]*valuePath{},
	}
	s.running = e
	defer func() {
		// As in text/template, the panic of a function is the template's error.
		if cause := recover(); cause != nil {
			failure, isOwn := cause.(*Failure)
			if !isOwn {
				failure = &Failure{Message: fmt.Sprint(cause)}
			}
			failure.Stack, result.Failure, result.helm = e.stack(), failure, s.helm
		}
		if s.running = nil; result.Writes {
			s.Forget()
		}
	}()
	e.observe(scope.Data, s.root)
	result.Text = withoutNoValue(e.capture(e.named(file.Name), scope.Data))
	return result
}

// Place is the latest line of a file that the running template has reached.
func (s *Session) Place() (place Place, known bool) {
	if s.running == nil {
		return place, false
	}
	for _, running := range slices.Backward(s.running.frames) {
		if running.file.Name != "" {
			return running.file.placeAt(running.at), true
		}
	}
	return place, false
}

func (e *execution) stack() (places []Place) {
	for _, running := range e.frames {
		if running.file.Name != "" {
			places = append(places, running.file.placeAt(running.at))
		}
	}
	return places
}

func fail(format string, args ...any) { panic(&Failure{Message: fmt.Sprintf(format, args...)}) }

const noValue = "<no value>"

func withoutNoValue(text string) string { return strings.ReplaceAll(text, noValue, "") }

func (e *execution) frame() *frame { return &e.frames[len(e.frames)-1] }

func (e *execution) named(name string) *tree {
	body := e.templates[name]
	if body == nil {
		fail("no template is named %q", name)
	}
	return body
}

// enter runs a template, which sees none of its caller's variables.
func (e *execution) enter(body *tree, dot any) {
	if name := body.file.Name; name != "" && !slices.Contains(e.result.Files, name) {
		e.result.Files = append(e.result.Files, name)
	}
	base := len(e.variables)
	e.frames, e.variables = append(e.frames, frame{body.file, body.root.Pos, base}), append(e.variables, variable{"$", dot})
	e.host.Step(len(e.frames))
	e.list(body.root, dot)
	e.frames, e.variables = e.frames[:len(e.frames)-1], e.variables[:base]
}

func (e *execution) capture(body *tree, dot any) string {
	start := len(e.out)
	e.enter(body, dot)
	text := string(e.out[start:])
	e.out = e.out[:start]
	return text
}

func (e *execution) tpl(text string, dot any) string {
	if !strings.Contains(text, "{{") {
		return withoutNoValue(text)
	}
	file, _ := e.program.texts.Get(text, func() (*File, error) { return Parse("", text), nil })
	if file.helm != 3 {
		e.result.helm = e.helm
	}
	if !file.parsesIn(e.helm) {
		fail("tpl cannot parse its text")
	}
	outer := e.templates
	if len(file.trees) > 1 {
		e.templates = maps.Clone(outer)
		file.defineIn(e.templates)
	}
	text = e.capture(file.trees[""], dot)
	e.templates = outer
	return withoutNoValue(text)
}

// jump is how a list of nodes ended.
type jump int

const (
	ended jump = iota
	broke
	continued
)

func (e *execution) list(list *parse.ListNode, dot any) jump {
	if list == nil {
		return ended
	}
	for _, node := range list.Nodes {
		how := ended
		switch node := node.(type) {
		case *parse.TextNode:
			e.out = append(e.out, node.Text...)
		case *parse.ActionNode:
			if value := e.pipeline(node.Pipe, dot); len(node.Pipe.Decl) == 0 {
				e.print(value)
			}
		case *parse.IfNode:
			how = e.choose(&node.BranchNode, dot)
		case *parse.WithNode:
			how = e.choose(&node.BranchNode, dot)
		case *parse.RangeNode:
			how = e.loop(&node.BranchNode, dot)
		case *parse.TemplateNode:
			e.frame().at = node.Pos
			e.enter(e.named(node.Name), e.pipeline(node.Pipe, dot))
		case *parse.BreakNode:
			how = broke
		case *parse.ContinueNode:
			how = continued
		}
		if how != ended {
			return how
		}
	}
	return ended
}

func (e *execution) take(node *parse.BranchNode, isElse bool) {
	arm, file := takenArm{node, isElse}, e.frame().file.Name
	if file != "" && !e.taken[arm] {
		e.taken[arm] = true
		e.result.Arms = append(e.result.Arms, Arm{file, int(node.Pos), isElse})
	}
}

// choose runs an if or a with.
func (e *execution) choose(node *parse.BranchNode, dot any) jump {
	outer := len(e.variables)
	value, arm := e.pipeline(node.Pipe, dot), node.ElseList
	holds := e.isTrue(value)
	if holds {
		if arm = node.List; node.NodeType == parse.NodeWith {
			dot = value
		}
	}
	e.take(node, !holds)
	how := e.list(arm, dot)
	e.variables = e.variables[:outer]
	return how
}

func (e *execution) loop(node *parse.BranchNode, dot any) jump {
	outer, declared := len(e.variables), node.Pipe.Decl
	items := e.items(e.pipeline(node.Pipe, dot), len(declared) > 1)
	inner, isEmpty := len(e.variables), true
	for key, item := range items {
		isEmpty = false
		e.take(node, false)
		e.frame().at = node.Pos
		e.host.Step(len(e.frames))
		if len(declared) > 1 {
			e.variable(declared[0].Ident[0]).value = key
		}
		if len(declared) > 0 {
			e.variable(declared[len(declared)-1].Ident[0]).value = item
		}
		how := e.list(node.List, item)
		if e.variables = e.variables[:inner]; how == broke {
			break
		}
	}
	how := ended
	if isEmpty {
		e.take(node, true)
		// In text/template a break in the else ends this loop, and a continue goes to the one around it.
		if e.list(node.ElseList, dot) == continued {
			how = continued
		}
	}
	e.variables = e.variables[:outer]
	return how
}

func (e *execution) variable(name string) *variable {
	for i := len(e.variables) - 1; i >= e.frame().base; i-- {
		if e.variables[i].name == name {
			return &e.variables[i]
		}
	}
	fail("%s is not defined", name)
	return nil
}
