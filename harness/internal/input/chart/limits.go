package chart

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
)

// Limits, well above any real chart. Helm's loader adds its own: 100 MiB unpacked, and 5 MiB for one file.
const (
	// MaxArchive is in bytes, packed.
	MaxArchive = 50 << 20
	maxFiles   = 100_000
)

// ErrTooLarge is the error for a chart past a limit.
var ErrTooLarge = errors.New("the chart is too large")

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
