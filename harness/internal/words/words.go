// Package words puts lists, counts and durations into English, for findings and reports alike.
package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// List joins names as in a sentence.
func List[S ~string](names []S) string {
	words := lists.Strings(names)
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// MostListed is how many names Few lists in full.
const MostListed = 5

// Few is List for names of which there may be many.
func Few[S ~string](names []S) string {
	if len(names) <= MostListed {
		return List(names)
	}
	const named = MostListed - 1
	return List(append(slices.Clone(names[:named]), S(fmt.Sprintf("%d more", len(names)-named))))
}

// Plural counts a noun.
func Plural(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// Duration words a number of seconds in the largest unit of which it has two.
func Duration(seconds float64) string {
	const minute, hour, day = 60, 3600, 86400
	switch whole := int(seconds); {
	case whole >= 2*day:
		return fmt.Sprint(whole/day, " days")
	case whole >= 2*hour:
		return fmt.Sprint(whole/hour, " hours")
	case whole >= 2*minute:
		return fmt.Sprint(whole/minute, " minutes")
	default:
		return fmt.Sprint(max(whole, 0), " s")
	}
}
