package interpret

import (
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"text/template"
)

// A template's value is an any. These two keep what text/template can tell from a reflect.Value alone.
type (
	// null is a missing or null entry of a map or a list. It has no fields, and is no map. A pipeline turns it into nil, which is laxer.
	null struct{}
	// addressable is a struct that was reached through a pointer, and so has the pointer's methods.
	addressable struct{ pointer reflect.Value }
)

func orNull(value any) any {
	if value == nil {
		return null{}
	}
	return value
}

// plain is a value as a function gets it.
func plain(value any) any {
	switch value := value.(type) {
	case null:
		return nil
	case addressable:
		return value.pointer.Elem().Interface()
	}
	return value
}

func fromReflect(value reflect.Value) any {
	if value.Kind() == reflect.Struct && value.CanAddr() {
		return addressable{value.Addr()}
	}
	return orNull(value.Interface())
}

func toReflect(value any) reflect.Value {
	if held, is := value.(addressable); is {
		return held.pointer
	}
	return reflect.ValueOf(plain(value))
}

// methodOf is the zero Value if there is none of that name.
func methodOf(value any, name string) reflect.Value {
	if _, isMap := AsMap(value); isMap && !valuesMethods[name] {
		return reflect.Value{}
	}
	if receiver := toReflect(value); receiver.IsValid() {
		return receiver.MethodByName(name)
	}
	return reflect.Value{}
}

// fieldOf takes every name for a field of a map.
func fieldOf(value any, name string) (_ any, exists bool) {
	if entries, isMap := AsMap(value); isMap {
		return orNull(entries[name]), true
	}
	switch holder := reflect.Indirect(toReflect(value)); {
	case holder.Kind() == reflect.Struct:
		if field := holder.FieldByName(name); field.IsValid() && field.CanInterface() {
			return fromReflect(field), true
		}
	case holder.Kind() == reflect.Map && holder.Type().Key() == reflect.TypeFor[string]():
		if entry := holder.MapIndex(reflect.ValueOf(name)); entry.IsValid() {
			return fromReflect(entry), true
		}
		return fromReflect(reflect.Zero(holder.Type().Elem())), true
	}
	return nil, false
}

func (e *execution) isTrue(value any) bool {
	switch value := value.(type) {
	case bool:
		return value
	case string:
		return value != ""
	}
	e.readFilled(value)
	holds, _ := template.IsTrue(plain(value))
	return holds
}

func (e *execution) print(value any) {
	switch value := value.(type) {
	case string:
		e.out = append(e.out, value...)
		return
	case nil:
		e.out = append(e.out, noValue...)
		return
	}
	e.readWhole(value)
	shown := toReflect(value)
	switch shown.Interface().(type) {
	case fmt.Stringer, error:
	default:
		if shown.Kind() == reflect.Pointer && !shown.IsNil() {
			shown = shown.Elem()
		}
	}
	e.out = fmt.Append(e.out, shown.Interface())
}

// items gives what a range goes through. A map's are in the order of its keys, and as they are now.
func (e *execution) items(value any, withKeys bool) iter.Seq2[any, any] {
	if e.pathOf(value) != nil {
		e.readWhole(value)
	}
	all := reflect.Indirect(toReflect(value))
	return func(yield func(key, item any) bool) {
		switch {
		case !all.IsValid() && plain(value) == nil:
		case all.Kind() == reflect.Slice || all.Kind() == reflect.Array:
			for i := range all.Len() {
				if !yield(i, fromReflect(all.Index(i))) {
					return
				}
			}
		case all.Kind() == reflect.Map && all.Type().Key() == reflect.TypeFor[string]():
			entries := make(map[string]any, all.Len())
			for key, item := range all.Seq2() {
				entries[key.String()] = fromReflect(item)
			}
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				if !yield(key, entries[key]) {
					return
				}
			}
		case (all.CanInt() || all.CanUint()) && !withKeys:
			for number := range all.Seq() {
				if !yield(nil, number.Interface()) {
					return
				}
			}
		default:
			fail("range cannot go through a %T", plain(value))
		}
	}
}
