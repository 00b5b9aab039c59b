package interpret

import (
	"reflect"
	"sync"
)

// valuePath is a way from a chart's scope to a value. A program makes each once.
type valuePath struct {
	parent *valuePath
	step   step
	// number counts the program's paths from 1.
	number   int32
	lifetime lifetime

	mu       sync.RWMutex
	children map[step]*valuePath
}

// step takes a field, or calls a method.
type step struct {
	name, argument      string
	isCall, hasArgument bool
}

// lifetime is how long the value at a path stays the same, unless a template writes.
type lifetime int

const (
	forRun lifetime = iota
	forRendering
	forValues
	lifetimes
)

// child is nil if the parent is.
func (p *Program) child(parent *valuePath, next step) *valuePath {
	if parent == nil {
		return nil
	}
	parent.mu.RLock()
	found := parent.children[next]
	parent.mu.RUnlock()
	if found != nil {
		return found
	}
	parent.mu.Lock()
	defer parent.mu.Unlock()
	if parent.children == nil {
		parent.children = map[step]*valuePath{}
	}
	if parent.children[next] == nil {
		parent.children[next] = &valuePath{parent: parent, step: next, number: p.paths.Add(1), lifetime: p.lifetimeOf(parent, next.name)}
	}
	return parent.children[next]
}

func (p *Program) lifetimeOf(parent *valuePath, name string) lifetime {
	if parent.parent != p.scopes {
		return parent.lifetime
	}
	switch name {
	case "Values":
		return forValues
	case "Release", "Chart", "Capabilities", "Files":
		return forRendering
	}
	return forRun // each run has its own .Template
}

// These stand for what a path leads to where it leads to no value.
type (
	missingKey struct{}
	deadEnd    struct{}
)

// from takes a step as a template would.
func (s step) from(value any) any {
	if s.isCall {
		return s.call(value)
	}
	if entries, isMap := AsMap(value); isMap {
		if entry, has := entries[s.name]; has {
			return entry
		}
		return missingKey{}
	}
	if field, exists := fieldOf(value, s.name); exists {
		return field
	}
	return deadEnd{}
}

func (s step) call(receiver any) (result any) {
	defer func() {
		if recover() != nil {
			result = deadEnd{}
		}
	}()
	var given []reflect.Value
	if s.hasArgument {
		given = append(given, reflect.ValueOf(s.argument))
	}
	return invoke(methodOf(receiver, s.name), given)
}
