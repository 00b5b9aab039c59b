package report

import "github.com/seatrial/seatrial/harness/internal/words"

// Old names, until their callers have moved.
var (
	Plural = words.Plural
)
