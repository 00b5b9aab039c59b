package chart

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
)

// Limits, well above any real chart. Helm's loader adds its own: 100 MiB unpacked, and 5 MiB for one file.
const (
	// MaxArchive is in bytes, packed.
	MaxArchive = 50 << 20
	maxFiles   = 100_000
	maxObjects = 10_000
)

// Limits of one rendering.
const (
	// maxSteps counts the turns of loops, and the runs of templates that call another.
	maxSteps = 1_000_000
	// maxDepth counts the templates that are running. It is Helm's own limit for an include of one name.
	maxDepth = 1000
	maxItems = 1_000_000
	// maxText is in bytes, for the result of one function and for the whole output.
	maxText = 64 << 20
	maxTime = time.Minute
)

// ErrTooLarge is the error for a chart past a limit.
var ErrTooLarge = errors.New("the chart is too large")

// stopped is the ErrTooLarge of a rendering. Its place is a file and a line, if one is known.
type stopped struct{ place, reason string }

func (s *stopped) Error() string {
	if s.place == "" {
		return "rendering was stopped: " + s.reason
	}
	return fmt.Sprintf("rendering was stopped at %s: %s", s.place, s.reason)
}

func (*stopped) Is(target error) bool { return target == ErrTooLarge }

// Halts reports whether an error says that seatrial would not or could not go on, and not that the chart has a fault.
// No engine may be given such a chart.
func Halts(err error) bool {
	_, unreachable := errors.AsType[*UnreachableSchema](err)
	_, outside := errors.AsType[*gitrepo.OutsideError](err)
	return unreachable || outside || errors.Is(err, ErrTooLarge) || errors.Is(err, context.Canceled)
}

func checkPacked(size int64) error {
	if size > MaxArchive {
		return fmt.Errorf("%w: packed, it has %d MiB, and the limit is %d", ErrTooLarge, size>>20, MaxArchive>>20)
	}
	return nil
}

func checkCount(objects int) error {
	if objects > maxObjects {
		return fmt.Errorf("%w: it renders more than the limit of %d objects", ErrTooLarge, maxObjects)
	}
	return nil
}

// checkOutput spares the parsing of one that is plainly too large.
func checkOutput(files map[string]string) error {
	var size, objects int
	for _, text := range files {
		size, objects = size+len(text), objects+strings.Count(text, "\nkind:")
	}
	if size > maxText {
		return fmt.Errorf("%w: it renders more than the limit of %d MiB", ErrTooLarge, maxText>>20)
	}
	return checkCount(objects)
}
