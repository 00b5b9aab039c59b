package nodes

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/harness/internal/env/actor"
)

// Asker sends requests from a node until it is stopped. It is safe for concurrent use.
type Asker struct {
	targets io.WriteCloser
	ended   chan struct{}

	mu      sync.Mutex
	answers map[int][]actor.Answer
	// began is when the actor started, by this machine's clock. The node's may differ.
	began time.Time
	err   error
}

// Ask starts an Asker with no target. The caller must Stop it.
func (a Actor) Ask(ctx context.Context) (*Asker, error) {
	run, err := a(ctx, "", "ask")
	if err != nil {
		return nil, err
	}
	// With a pipe of the system, the command's end is seen although its input is still open.
	input, targets, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	answers, output := io.Pipe()
	run.Stdin, run.Stdout = input, output
	go func() {
		output.CloseWithError(errors.Join(run.Run(ctx), input.Close()))
	}()
	return newAsker(targets, answers), nil
}

func newAsker(targets io.WriteCloser, answers io.ReadCloser) *Asker {
	a := &Asker{targets: targets, ended: make(chan struct{}), answers: map[int][]actor.Answer{}}
	go func() {
		defer close(a.ended)
		defer answers.Close()
		for lines, goesOn := json.NewDecoder(answers), true; goesOn; {
			goesOn = a.note(lines)
		}
	}()
	return a
}

func (a *Asker) note(lines *json.Decoder) (goesOn bool) {
	var answer actor.Answer
	err := lines.Decode(&answer)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.err = err; err != nil {
		return false
	}
	// The line that came quickest says best when the actor began.
	if began := time.Now().Add(-answer.Told); a.began.IsZero() || began.Before(a.began) {
		a.began = began
	}
	a.answers[answer.Target] = append(a.answers[answer.Target], answer)
	return true
}

// Set adds a target, or changes the one of that ID.
func (a *Asker) Set(target actor.Target) error {
	if err := json.NewEncoder(a.targets).Encode(target); err != nil {
		return cmp.Or(a.Err(), err)
	}
	return nil
}

// Answers lists a target's so far, in the order of their requests and with none left out. Their times count from began.
func (a *Asker) Answers(target int) (answers []actor.Answer, began time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clip(a.answers[target]), a.began
}

// Err is nil while the actor runs.
func (a *Asker) Err() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.err == nil {
		return nil
	}
	cause := a.err
	if errors.Is(cause, io.EOF) {
		cause = errors.New("it ended")
	}
	return fmt.Errorf("seatrial's program that sends requests from the node: %w", cause)
}

// Stop ends the requests.
func (a *Asker) Stop() {
	_ = a.targets.Close() // the actor ends with its input
	<-a.ended
}
