package interpret

import (
	"reflect"
	"unsafe"
)

// aspect is how much of a value a template has seen.
type aspect int

const (
	// itself is all of a value, but of a map only that it is one. It takes a missing key for a null.
	itself aspect = iota
	// present is whether a map has a key.
	present
	// filled is whether a map has entries.
	filled
	whole
	aspects
)

// read is one thing that a result depends on.
type read struct {
	at     *valuePath
	aspect aspect
	digest uint64
}

// wholly stands for the path of a map that has been read whole, so that nothing in it is left to note.
var wholly = new(valuePath)

func address(entries map[string]any) unsafe.Pointer { return reflect.ValueOf(entries).UnsafePointer() }

// isShared reports whether a value is a map that other templates can reach.
func (e *execution) isShared(value any) bool {
	entries, isMap := AsMap(value)
	return isMap && e.shared[address(entries)] != nil
}

// pathOf is nil unless a value is a map of the scope, with parts that have not been read.
func (e *execution) pathOf(value any) *valuePath {
	if entries, isMap := AsMap(value); isMap {
		if at := e.shared[address(entries)]; at != wholly {
			return at
		}
	}
	return nil
}

func (e *execution) note(at *valuePath, seen aspect) {
	known := e.known(at)
	if e.result.Repeatable() && known.notedAt[seen] != e.validFrom[forRun] {
		known.notedAt[seen] = e.validFrom[forRun]
		e.result.reads = append(e.result.reads, read{at, seen, e.digest(at, seen)})
	}
}

// observe notes that the template holds the value at a path, which is nil for a value of its own.
func (e *execution) observe(value any, at *valuePath) {
	if at == nil {
		return
	}
	e.note(at, itself)
	entries, _ := AsMap(value)
	if entries == nil {
		e.settle(value)
		return
	}
	switch e.shared[address(entries)] {
	case at:
	case nil:
		e.shared[address(entries)] = at
	default:
		// Another rendering may have two maps at the two paths, and what is read from now on cannot be told apart.
		e.note(at, whole)
		e.readWhole(entries)
	}
}

// entry reads a key of a map. It is nil if either is no such thing, or if the key is missing.
func (e *execution) entry(holder, key any) any {
	entries, isMap := AsMap(holder)
	name, isName := key.(string)
	if !isMap || !isName {
		return nil
	}
	value, has := entries[name]
	at := e.program.child(e.pathOf(entries), step{name: name})
	if at != nil {
		e.note(at, present)
	}
	if e.observe(value, at); !has {
		return nil
	}
	return orNull(value)
}

func (e *execution) readFilled(value any) {
	if at := e.pathOf(value); at != nil {
		e.note(at, filled)
	}
}

// readWhole notes all of the scope's maps that a value is or holds.
func (e *execution) readWhole(value any) {
	e.eachMap(value, 0, func(entries map[string]any) bool {
		if !e.isShared(entries) {
			return true
		}
		e.settle(entries)
		return false
	})
}

// settle takes a value of the scope as read whole. A function may hand out any map in it, so each is known from now on.
func (e *execution) settle(value any) {
	e.eachMap(value, 0, func(entries map[string]any) bool {
		at := e.shared[address(entries)]
		if at != nil && at != wholly {
			e.note(at, whole)
		}
		e.shared[address(entries)] = wholly
		return at != wholly
	})
}

// maxNesting is beyond all values but one that holds itself.
const maxNesting = 100

// eachMap goes into a map only if visit says so. It gives up on a value that is nested too deep, and the run is then not tracked.
func (e *execution) eachMap(value any, depth int, visit func(map[string]any) bool) {
	if depth > maxNesting {
		e.result.untracked, e.result.Writes = true, true
	}
	if list, isList := value.([]any); isList {
		for i := 0; i < len(list) && !e.result.untracked; i++ {
			e.eachMap(list[i], depth+1, visit)
		}
	} else if entries, _ := AsMap(value); entries != nil && !e.result.untracked && visit(entries) {
		for _, item := range entries {
			e.eachMap(item, depth+1, visit)
		}
	}
}
