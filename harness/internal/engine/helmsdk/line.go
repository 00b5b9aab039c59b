// Package helmsdk holds what the engines that call a Helm SDK in this process have in common.
package helmsdk

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
)

// ErrEnded is what the SDK gets for every request once its step has ended.
var ErrEnded = errors.New("the step has ended")

// Line is one step's own way to the API server.
//
// Cancelling an SDK call does not stop it: its goroutine goes on, and Helm 3 takes a
// deleted hook for a finished one, so clean-up would wake it to install the rest.
// A line that has been cut refuses everything.
type Line struct {
	manager string
	open    context.Context
	cut     context.CancelFunc
	// passing is held, shared, by each request on its way.
	passing sync.RWMutex

	mu       sync.Mutex
	fault    error
	warnings []string
}

// NewLine makes a line on which every write is in the name of the given field manager.
func NewLine(manager string) *Line {
	line := &Line{manager: manager}
	line.open, line.cut = context.WithCancel(context.Background())
	return line
}

// Context ends when the line is cut.
func (l *Line) Context() context.Context { return l.open }

// Cut ends the requests that are under way, waits for them, and refuses all later ones.
func (l *Line) Cut() {
	l.cut()
	l.passing.Lock()
	defer l.passing.Unlock()
}

// Fault is the first failure to reach the API server, which the SDK would report as the chart's.
func (l *Line) Fault() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fault
}

// Warnings are those that the API server sent.
func (l *Line) Warnings() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.warnings)
}

// HandleWarningHeader implements rest.WarningHandler.
func (l *Line) HandleWarningHeader(_ int, _, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.warnings, text) {
		l.warnings = append(l.warnings, text)
	}
}

// Wrap puts a transport on the line.
func (l *Line) Wrap(next http.RoundTripper) http.RoundTripper { return &transport{l, next} }

type transport struct {
	line *Line
	next http.RoundTripper
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.line.passing.RLock()
	defer t.line.passing.RUnlock()
	if t.line.open.Err() != nil {
		return nil, ErrEnded
	}
	ctx, cancel := context.WithCancel(request.Context())
	detach := context.AfterFunc(t.line.open, cancel)
	release := func() { detach(); cancel() }

	request = request.Clone(ctx)
	// The SDK's field manager is a package global, and one process drives both Helm 4 and the Flux model.
	if query := request.URL.Query(); query.Has("fieldManager") {
		query.Set("fieldManager", t.line.manager)
		request.URL.RawQuery = query.Encode()
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		if ctx.Err() == nil {
			t.line.noteFault(err)
		}
		release()
		return nil, err
	}
	response.Body = &body{response.Body, release}
	return response, nil
}

func (l *Line) noteFault(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fault == nil {
		l.fault = err
	}
}

// body keeps a request's context alive for as long as its response is read, as a watch's is.
type body struct {
	io.ReadCloser
	release func()
}

func (b *body) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
