// Package facts turns what was rendered or observed in a step into typed values, which are all that the rules read.
// It is the only package that parses a message of an engine, of Kubernetes or of a program.
package facts

import "reflect"

// Step is the facts of one step at one moment. Each is derived from the evidence when it is first asked for, and only once.
// Copies share what has been derived, so changed evidence needs a new Step. It is not safe for concurrent use.
type Step struct {
	Evidence
	derived map[reflect.Type]any
}

// Of gives the facts of the evidence.
func Of(e Evidence) Step {
	return Step{Evidence: e, derived: map[reflect.Type]any{}}
}

// once builds a step's fact of type T, unless it is known. Its callers must not change what it returns.
func once[T any](s Step, build func() T) T {
	fact, known := s.derived[reflect.TypeFor[T]()].(T)
	if !known {
		fact = build()
		s.derived[reflect.TypeFor[T]()] = fact
	}
	return fact
}

// Conclusion keeps what the analysis concludes from a step, so that its rules run once. A rule has no use for it: it asks for a fact.
func Conclusion[T any](s Step, conclude func() T) T { return once(s, conclude) }
