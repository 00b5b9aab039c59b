// Package suggest finds the valid word that a mistyped one was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest is the valid word closest to word, ignoring case, and how many edits away it is.
func Nearest[W ~string](word string, valid []W) (nearest W, edits int) {
	for i, candidate := range valid {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(string(candidate)))
		if i == 0 || distance < edits || distance == edits && sharedStart(word, string(candidate)) > sharedStart(word, string(nearest)) {
			nearest, edits = candidate, distance
		}
	}
	return nearest, edits
}

func sharedStart(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// Unknown is the error for a word that is not among the valid ones.
func Unknown[W ~string](what, word string, valid []W) error {
	if len(valid) == 0 {
		return fmt.Errorf("unknown %s %q: none is allowed here", what, word)
	}
	nearest, _ := Nearest(word, valid)
	return fmt.Errorf("unknown %s %q: did you mean %q?", what, word, nearest)
}
