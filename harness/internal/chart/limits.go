package chart

import (
	"errors"
	"fmt"
	"strings"
)

// Limits, well above any real chart. Helm's loader adds its own: 100 MiB unpacked, and 5 MiB for one file.
const (
	// MaxArchive is in bytes, packed.
	MaxArchive = 50 << 20
	maxObjects = 10_000
)

// ErrTooLarge is the error for a chart past a limit.
var ErrTooLarge = errors.New("the chart is too large")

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

// roughCount spares the parsing of an output that is plainly too large.
func roughCount(files map[string]string) (objects int) {
	for _, text := range files {
		objects += strings.Count(text, "\nkind:")
	}
	return objects
}
