// Package helmsdk holds what the engines that call a Helm SDK in this process have in common.
package helmsdk

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
)

// ErrEnded is what the SDK gets for every request once its step has ended.
var ErrEnded = errors.New("the step has ended")

// RevocableTransport is one step's own connection to the API server.
//
// Cancelling an SDK call does not stop it: its goroutine goes on, and Helm 3 takes a
// deleted hook for a finished one, so clean-up would wake it to install the rest.
// A transport that has been revoked refuses everything.
type RevocableTransport struct {
	manager string
	open    context.Context
	revoke  context.CancelFunc
	// killed, if set, refuses requests from the very moment of a kill, which a revocation only follows.
	killed func() bool
	// passing is held, shared, by each request on its way.
	passing sync.RWMutex

	mu       sync.Mutex
	fault    error
	warnings []string

	serverErrors serverErrors
}

// NewRevocableTransport makes a transport on which Helm writes in the name of the given field manager.
func NewRevocableTransport(manager string) *RevocableTransport {
	transport := &RevocableTransport{manager: manager}
	transport.open, transport.revoke = context.WithCancel(context.Background())
	return transport
}

// Context ends when the transport is revoked.
func (r *RevocableTransport) Context() context.Context { return r.open }

// Revoke ends the requests that are under way, waits for them, and refuses all later ones.
func (r *RevocableTransport) Revoke() {
	r.revoke()
	r.passing.Lock()
	defer r.passing.Unlock()
}

// Fault is the first failure to reach the API server, which the SDK would report as the chart's.
func (r *RevocableTransport) Fault() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.fault
}

// Warnings are those that the API server sent.
func (r *RevocableTransport) Warnings() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.warnings)
}

// HandleWarningHeader implements rest.WarningHandler.
func (r *RevocableTransport) HandleWarningHeader(_ int, _, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

func (r *RevocableTransport) send(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	r.passing.RLock()
	defer r.passing.RUnlock()
	if r.open.Err() != nil || r.killed != nil && r.killed() {
		return nil, ErrEnded
	}
	ctx, cancel := context.WithCancel(request.Context())
	detach := context.AfterFunc(r.open, cancel)
	release := func() { detach(); cancel() }

	request = request.Clone(ctx)
	// The SDK's field manager is a package global, and one process drives both Helm 4 and the Flux model.
	if query := request.URL.Query(); query.Get("fieldManager") == Manager {
		query.Set("fieldManager", r.manager)
		request.URL.RawQuery = query.Encode()
	}
	response, err := next.RoundTrip(request)
	if err != nil {
		if ctx.Err() == nil {
			r.noteFault(err)
		}
		release()
		return nil, err
	}
	r.serverErrors.note(request, response)
	response.Body = &body{response.Body, release}
	return response, nil
}

func (r *RevocableTransport) noteFault(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fault = cmp.Or(r.fault, err)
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
