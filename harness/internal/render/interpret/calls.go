package interpret

import (
	"maps"
	"reflect"
	"text/template/parse"
)

func (e *execution) function(node *parse.IdentifierNode, c call) any {
	name := node.Ident
	if name == "and" || name == "or" {
		return e.firstThatIs(name == "or", c)
	}
	args := e.arguments(c)
	e.frame().at = node.Pos
	if result, isOwn := e.builtIn(name, args); isOwn {
		return result
	}
	function := e.host.Function(name)
	if !function.IsValid() {
		if function = library()[name]; !function.IsValid() {
			fail("the interpreter does not know the function %s", name)
		}
	}
	given := fit(function.Type(), args, c)
	switch name {
	case "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite":
		defer e.watchMaps(args)()
	default:
		e.readArguments(name, args)
	}
	return invoke(function, given)
}

func (e *execution) arguments(c call) []any {
	args := make([]any, c.count())
	for i := range args {
		args[i] = e.argument(c, i)
	}
	return args
}

// firstThatIs works out no argument after the one that decides an and or an or.
func (e *execution) firstThatIs(wanted bool, c call) (value any) {
	if c.count() == 0 {
		fail("and and or need an argument")
	}
	for i := range c.count() {
		if value = e.argument(c, i); i == c.count()-1 || e.isTrue(value) == wanted {
			break
		}
	}
	return value
}

// method calls one of a value that stands at a path, or at none.
func (e *execution) method(receiver any, at *valuePath, name string, method reflect.Value, c call) any {
	args := e.arguments(c)
	if question, isQuestion := asQuestion(receiver, name, args); isQuestion && at != nil {
		// .Capabilities.APIVersions.Has reads one answer, and not the whole list.
		e.note(e.program.child(at, question), itself)
	} else if e.observe(receiver, at); name == "AsMap" {
		e.readFilled(receiver)
	} else {
		e.readWhole(receiver)
		e.readWhole(args)
	}
	return invoke(method, fit(method.Type(), args, c))
}

// asQuestion takes a call that is cheap to repeat. The methods of maps, such as .Files, are not.
func asQuestion(receiver any, name string, args []any) (_ step, is bool) {
	question := step{name: name, isCall: true, hasArgument: len(args) > 0}
	if is = len(args) == 0; len(args) == 1 {
		question.argument, is = args[0].(string)
	}
	return question, is && toReflect(receiver).Kind() != reflect.Map
}

func invoke(function reflect.Value, given []reflect.Value) any {
	results := function.Call(given)
	if len(results) > 1 && !results[1].IsNil() {
		fail("%v", results[1].Interface())
	}
	return results[0].Interface()
}

// fit gives each argument the type of its parameter.
func fit(function reflect.Type, args []any, c call) []reflect.Value {
	fixed := function.NumIn()
	if function.IsVariadic() {
		fixed--
	}
	if len(args) < fixed || len(args) > fixed && !function.IsVariadic() {
		fail("a function gets %d arguments, and takes %d", len(args), fixed)
	}
	given := make([]reflect.Value, len(args))
	for i, arg := range args {
		wanted := function.In(min(i, fixed))
		if i >= fixed {
			wanted = wanted.Elem()
		}
		var written parse.Node
		if i < len(c.written) {
			written = c.written[i]
		}
		if given[i] = fitOne(arg, wanted, written); !given[i].IsValid() {
			fail("a function gets a %T, and takes a %s", plain(arg), wanted)
		}
	}
	return given
}

// fitOne is the zero Value for an argument of the wrong type.
func fitOne(arg any, wanted reflect.Type, written parse.Node) reflect.Value {
	value, kind := reflect.ValueOf(plain(arg)), wanted.Kind()
	if !value.IsValid() {
		if kind == reflect.Interface || arg == nil && (kind == reflect.Map || kind == reflect.Slice || kind == reflect.Pointer) {
			return reflect.Zero(wanted)
		}
		return value
	}
	if value.Type() == wanted || value.Type().AssignableTo(wanted) {
		return value
	}
	// A constant takes the type that it is given to.
	if constant, is := written.(*parse.NumberNode); is {
		switch zero := reflect.Zero(wanted); {
		case zero.CanInt() && constant.IsInt:
			return reflect.ValueOf(constant.Int64).Convert(wanted)
		case zero.CanUint() && constant.IsUint:
			return reflect.ValueOf(constant.Uint64).Convert(wanted)
		case zero.CanFloat() && constant.IsFloat:
			return reflect.ValueOf(constant.Float64).Convert(wanted)
		}
	}
	return reflect.Value{}
}

// readArguments notes what a function of Helm's is about to read. One that is not named here may read all that it is given.
func (e *execution) readArguments(name string, args []any) {
	switch name {
	case "list", "tuple", "append", "prepend", "concat", "ternary", "kindIs", "kindOf":
	case "dict":
		for i := 0; i < len(args); i += 2 {
			e.readWhole(args[i])
		}
	case "default", "empty", "coalesce", "all", "any":
		for _, arg := range args {
			e.readFilled(arg)
		}
	case "hasKey", "get", "pick":
		for _, key := range args[1:] {
			e.entry(args[0], key)
		}
	case "pluck":
		for _, holder := range args[1:] {
			e.entry(holder, args[0])
		}
	case "dig":
		if len(args) > 2 {
			holder := args[len(args)-1]
			for _, key := range args[:len(args)-2] {
				holder = e.entry(holder, key)
			}
		}
	case "set":
		if was := e.entry(args[0], args[1]); e.isShared(args[0]) && (was == nil || !isIdentical(was, args[2])) {
			e.result.Writes = true
		}
	case "unset":
		if was := e.entry(args[0], args[1]); e.isShared(args[0]) && was != nil {
			e.result.Writes = true
		}
	default:
		e.readWhole(args)
	}
}

// watchMaps reads the arguments of a merge, which can change a map in any of them. Its result notes whether one of the scope's has changed.
func (e *execution) watchMaps(args []any) (compare func()) {
	e.readWhole(args)
	type watched struct{ now, before map[string]any }
	var all []watched
	e.eachMap(args, 0, func(entries map[string]any) bool {
		if e.isShared(entries) {
			all = append(all, watched{entries, maps.Clone(entries)})
		}
		return true
	})
	return func() {
		e.result.Writes = e.result.Writes || e.result.untracked
		for _, one := range all {
			e.result.Writes = e.result.Writes || !maps.EqualFunc(one.now, one.before, isIdentical)
		}
	}
}

// isIdentical goes by the address of a map or a list.
func isIdentical(a, b any) bool {
	x, y := reflect.ValueOf(plain(a)), reflect.ValueOf(plain(b))
	switch {
	case !x.IsValid() || !y.IsValid():
		return x.IsValid() == y.IsValid()
	case x.Type() != y.Type():
		return false
	case x.Kind() == reflect.Map || x.Kind() == reflect.Slice:
		return x.UnsafePointer() == y.UnsafePointer() && x.Len() == y.Len()
	}
	return reflect.DeepEqual(x.Interface(), y.Interface())
}
