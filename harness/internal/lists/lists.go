// Package lists has what package slices lacks. Each function keeps the order, and leaves its argument as it is.
package lists

import "slices"

// First finds an item that passes a test.
func First[T any](items []T, test func(T) bool) (first T, found bool) {
	if at := slices.IndexFunc(items, test); at >= 0 {
		return items[at], true
	}
	return first, false
}

// Common keeps the items that both lists have.
func Common[T comparable](some, others []T) []T {
	return Filter(some, func(one T) bool { return slices.Contains(others, one) })
}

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
func Filter[S ~[]T, T any](items S, keep func(T) bool) S {
	// Items may be large, so each is copied once.
	places := make([]int32, 0, 128)
	for i := range items {
		if keep(items[i]) {
			places = append(places, int32(i))
		}
	}
	if len(places) == 0 {
		return nil
	}
	kept := make(S, len(places))
	for i, place := range places {
		kept[i] = items[place]
	}
	return kept
}

// Unique joins lists, and drops repeats.
func Unique[T comparable](items ...[]T) []T {
	return UniqueBy(slices.Concat(items...), func(item T) T { return item })
}

// UniqueBy keeps the first item of each key.
func UniqueBy[S ~[]T, T any, K comparable](items S, key func(T) K) S {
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
