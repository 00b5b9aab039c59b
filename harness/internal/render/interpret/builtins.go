package interpret

import (
	"cmp"
	"reflect"
	"strings"
	"text/template"
)

// builtIn runs the functions that text/template does not export, and those that Helm's engine binds to a rendering.
func (e *execution) builtIn(name string, args []any) (result any, isOwn bool) {
	takes := func(count int) {
		if len(args) != count {
			fail("%s gets %d arguments, and takes %d", name, len(args), count)
		}
	}
	switch name {
	case "include":
		takes(2)
		return e.capture(e.named(text(args[0])), plain(args[1])), true
	case "tpl":
		takes(2)
		return e.tpl(text(args[0]), plain(args[1])), true
	case "required":
		takes(2)
		message, value := text(args[0]), plain(args[1])
		if given, isText := value.(string); value == nil || isText && given == "" {
			panic(&Failure{Guard: true, Message: message})
		}
		return value, true
	case "fail":
		takes(1)
		panic(&Failure{Guard: true, Message: text(args[0])})
	case "not":
		takes(1)
		return !e.isTrue(args[0]), true
	case "len":
		takes(1)
		if e.pathOf(args[0]) != nil {
			e.readWhole(args[0])
		}
		return reflect.ValueOf(plain(args[0])).Len(), true
	case "index":
		return e.index(args[0], args[1:]), true
	case "eq", "ne", "lt", "le", "gt", "ge":
		if name != "eq" || len(args) < 2 {
			takes(2)
		}
		for _, other := range args[1:] {
			if e.compare(name, plain(args[0]), plain(other)) {
				return true, true
			}
		}
		return false, true
	}
	return nil, false
}

func text(value any) string {
	given, isText := value.(string)
	if !isText {
		fail("a function gets a %T, and takes a string", plain(value))
	}
	return given
}

func (e *execution) index(value any, keys []any) any {
	if plain(value) == nil {
		fail("index gets nothing")
	}
	for _, key := range keys {
		holder, position := reflect.ValueOf(plain(value)), reflect.ValueOf(key)
		name, isName := key.(string)
		exists := false
		switch {
		case holder.Kind() == reflect.Map && isName:
			e.entry(value, name)
			value, exists = fieldOf(value, name)
		case holder.IsValid() && holder.Kind() != reflect.Map && position.CanInt():
			value, exists = fromReflect(holder.Index(int(position.Int()))), true
		}
		if !exists {
			fail("a %T has no index that is a %T", plain(value), plain(key))
		}
	}
	return value
}

// compare leaves all but the plainest cases to text/template.
func (e *execution) compare(operator string, a, b any) bool {
	order, isPlain := plainOrder(a, b)
	switch {
	case isPlain && operator == "eq":
		return order == 0
	case isPlain && operator == "ne":
		return order != 0
	}
	e.readWhole(a)
	e.readWhole(b)
	var answer strings.Builder
	if err := comparisons.ExecuteTemplate(&answer, operator, struct{ A, B any }{a, b}); err != nil {
		fail("%s cannot compare a %T with a %T", operator, a, b)
	}
	return answer.String() == "true"
}

func plainOrder(a, b any) (order int, isPlain bool) {
	switch a := a.(type) {
	case string:
		b, isPlain := b.(string)
		return strings.Compare(a, b), isPlain
	case int:
		b, isPlain := b.(int)
		return cmp.Compare(a, b), isPlain
	}
	return 0, false
}

var comparisons = func() *template.Template {
	all := template.New("")
	for _, operator := range []string{"eq", "ne", "lt", "le", "gt", "ge"} {
		template.Must(all.New(operator).Parse("{{" + operator + " .A .B}}"))
	}
	return all
}()
