package cli

import (
	"context"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
)

func TestNeitherTheRunsErrorNorTheCleanUpsHidesTheOther(t *testing.T) {
	g := NewWithT(t)
	runErr, closeErr := errors.New("the image cannot be pulled"), errors.New("the cluster cannot be deleted")
	fails := func(ctx context.Context) error { return errors.Join(ctx.Err(), closeErr) }
	g.Expect(closeAfter(t.Context(), runErr, fails)).To(And(MatchError(runErr), MatchError(closeErr)))

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect(closeAfter(interrupted, errInterrupted, fails)).To(And(MatchError(closeErr), Not(MatchError(context.Canceled))))
}
