package memo

import (
	"context"
	"errors"
	"sync"
)

// Once keeps the result of slow work. A failure is kept too, so that many runs do not each repeat it;
// but not a cancellation or a missed deadline, which say nothing about the next caller.
type Once[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
	err   error
}

// Do takes the context that the work runs under. A program that is killed when it ends gives an error that does not say so.
func (o *Once[T]) Do(ctx context.Context, work func() (T, error)) (T, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done {
		o.value, o.err = work()
		cutShort := ctx.Err() != nil || errors.Is(o.err, context.Canceled) || errors.Is(o.err, context.DeadlineExceeded)
		o.done = o.err == nil || !cutShort
	}
	return o.value, o.err
}

// OnceEach is a Once for each key.
type OnceEach[T any] struct{ byKey Map[string, *Once[T]] }

// Do is Once.Do for one key.
func (o *OnceEach[T]) Do(ctx context.Context, key string, work func() (T, error)) (T, error) {
	own, _ := o.byKey.Get(key, func() (*Once[T], error) { return new(Once[T]), nil })
	return own.Do(ctx, work)
}
