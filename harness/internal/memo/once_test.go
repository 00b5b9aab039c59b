package memo

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestOnceKeepsAllButWhatWasCutShort(t *testing.T) {
	late, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	for name, test := range map[string]struct {
		ctx   context.Context
		first error
		again bool
	}{
		"success":                 {t.Context(), nil, false},
		"success at the deadline": {late, nil, false},
		"failure":                 {t.Context(), errors.New("no such image"), false},
		"cancellation":            {t.Context(), fmt.Errorf("boot: %w", context.Canceled), true},
		"deadline of the work":    {t.Context(), fmt.Errorf("boot: %w", context.DeadlineExceeded), true},
		"deadline of the caller":  {late, errors.New("signal: killed"), true},
	} {
		var o Once[string]
		_, _ = o.Do(test.ctx, func() (string, error) { return "first", test.first })
		value, err := o.Do(t.Context(), func() (string, error) { return "second", nil })
		if g := NewWithT(t); test.again {
			g.Expect(value, err).To(Equal("second"), name)
		} else {
			g.Expect(value).To(Equal("first"), name)
			g.Expect(errors.Is(err, test.first)).To(BeTrue(), name)
		}
	}
}

func TestOnceEachKeepsOneResultForEachKey(t *testing.T) {
	var o OnceEach[int]
	calls := 0
	count := func() (int, error) { calls++; return calls, nil }
	for _, key := range []string{"a", "b", "a", "b"} {
		NewWithT(t).Expect(o.Do(t.Context(), key, count)).To(Equal(map[string]int{"a": 1, "b": 2}[key]))
	}
}
