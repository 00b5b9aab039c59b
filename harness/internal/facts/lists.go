package facts

import "slices"

// First finds an item that passes the test.
func First[T any](all []T, test func(T) bool) (first T, found bool) {
	if at := slices.IndexFunc(all, test); at >= 0 {
		return all[at], true
	}
	return first, false
}

// Filter lists the items that pass the test, in a new slice.
func Filter[S ~[]T, T any](all S, test func(T) bool) (kept S) {
	for _, item := range all {
		if test(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Common keeps the items that both lists have.
func Common[T comparable](some, others []T) []T {
	return Filter(some, func(one T) bool { return slices.Contains(others, one) })
}

// Map converts each item.
func Map[From, To any](all []From, convert func(From) To) []To {
	converted := make([]To, len(all))
	for i, item := range all {
		converted[i] = convert(item)
	}
	return converted
}

// Distinct keeps the first item of each key. It changes the slice that it is given, as slices.DeleteFunc does.
func Distinct[S ~[]T, T any, K comparable](all S, keyOf func(T) K) S {
	told := map[K]bool{}
	return slices.DeleteFunc(all, func(item T) bool {
		key := keyOf(item)
		isRepeat := told[key]
		told[key] = true
		return isRepeat
	})
}

// Unique joins lists, and leaves out what has come before.
func Unique[T comparable](lists ...[]T) []T {
	return Distinct(slices.Concat(lists...), func(item T) T { return item })
}
