// Package lists has what package slices lacks. Each function keeps the order, and leaves its argument as it is.
package lists

// Map converts each item. The result is never nil.
func Map[T, R any](items []T, convert func(T) R) []R {
	converted := make([]R, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Strings converts a list of a string type.
func Strings[S ~string](items []S) []string {
	return Map(items, func(item S) string { return string(item) })
}

// Filter keeps the items that pass a test. It is nil if none does.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Unique drops repeats.
func Unique[T comparable](items []T) []T { return UniqueBy(items, func(item T) T { return item }) }

// UniqueBy keeps the first item of each key.
func UniqueBy[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return Filter(items, func(item T) bool {
		own := key(item)
		isNew := !seen[own]
		seen[own] = true
		return isNew
	})
}

// Group puts the items of each key together.
func Group[S ~[]T, T any, K comparable](items S, key func(T) K) (groups []S) {
	places := map[K]int{}
	for _, item := range items {
		own := key(item)
		at, known := places[own]
		if !known {
			at, places[own], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}
