package command

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestFailureQuotesTheEndOfStandardError(t *testing.T) {
	err := New("sh", "-c", "echo preamble >&2; seq 50 >&2; echo cause >&2; exit 3").Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "exit status 3") || !strings.HasSuffix(err.Error(), "cause") ||
		strings.Contains(err.Error(), "preamble") {
		t.Fatalf("got %v", err)
	}
}

func TestCancellingEndsChildrenToo(t *testing.T) {
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = bufio.NewReader(output).ReadString('\n')
		cancel()
	}()
	parent := New("sh", "-c", "sleep 30 & echo started; wait")
	parent.Stdout = input
	if err := errors.Join(parent.Run(ctx), input.Close()); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	// The pipe ends only when the child, which inherited it, is gone.
	if err := output.SetReadDeadline(time.Now().Add(5 * time.Second)); err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadAll(output); err != nil {
		t.Fatalf("the child lives on: %v", err)
	}
}
