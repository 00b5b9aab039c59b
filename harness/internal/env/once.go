package env

import (
	"context"
	"errors"
	"sync"
)

// once keeps the result of slow work. A failure is kept too, so that many runs do not each repeat it;
// but not a cancellation or a missed deadline, which say nothing about the next caller.
type once[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
	err   error
}

// do takes the context that the work runs under. A program that is killed when it ends gives an error that does not say so.
func (o *once[T]) do(ctx context.Context, work func() (T, error)) (T, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done {
		o.value, o.err = work()
		cutShort := ctx.Err() != nil || errors.Is(o.err, context.Canceled) || errors.Is(o.err, context.DeadlineExceeded)
		o.done = o.err == nil || !cutShort
	}
	return o.value, o.err
}

type onceEach[T any] struct {
	mu    sync.Mutex
	byKey map[string]*once[T]
}

func (o *onceEach[T]) do(ctx context.Context, key string, work func() (T, error)) (T, error) {
	o.mu.Lock()
	if o.byKey == nil {
		o.byKey = map[string]*once[T]{}
	}
	if o.byKey[key] == nil {
		o.byKey[key] = new(once[T])
	}
	own := o.byKey[key]
	o.mu.Unlock()
	return own.do(ctx, work)
}
