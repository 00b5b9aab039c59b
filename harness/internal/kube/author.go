package kube

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"k8s.io/client-go/rest"
)

// auditID is the header whose value the API server copies to its audit log.
const auditID = "Audit-ID"

// ErrSpared is the error of a write that an Author's engine was kept from sending.
var ErrSpared = errors.New("it was there before the run, and is not seatrial's to change or delete")

// Author is the run on whose behalf requests are sent. The audit log names it, though all runs and the user share one certificate.
type Author struct {
	Run string
	// Spares reports whether the run's engines must leave an object as it is. Resource has no group.
	Spares func(namespace, resource, name string) bool
}

type authorKey struct{}

// WithAuthor has a Client sign the requests that are made with the context.
func WithAuthor(ctx context.Context, author Author) context.Context {
	return context.WithValue(ctx, authorKey{}, author)
}

// ForEngine is a copy of a configuration for a library that passes no context on.
// Its requests are signed by the author of ctx, and fail with ErrSpared if they would write what that author spares.
func ForEngine(ctx context.Context, config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	if author, signed := ctx.Value(authorKey{}).(Author); signed {
		config.Wrap(Intercept(author.signForEngine))
	}
	return config
}

func (a Author) sign(request *http.Request) *http.Request {
	request = request.Clone(request.Context())
	request.Header.Set(auditID, a.Run+"/"+rand.Text())
	return request
}

func signByContext(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	if author, signed := request.Context().Value(authorKey{}).(Author); signed && request.Method != http.MethodGet {
		request = author.sign(request)
	}
	return next.RoundTrip(request)
}

func (a Author) signForEngine(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return next.RoundTrip(request)
	}
	_, below, _ := strings.Cut(request.URL.Path, "/namespaces/")
	if path := strings.Split(below, "/"); len(path) == 3 && !request.URL.Query().Has("dryRun") && a.Spares(path[0], path[1], path[2]) {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, fmt.Errorf("the engine would write %s/%s in namespace %s: %w", path[1], path[2], path[0], ErrSpared)
	}
	return next.RoundTrip(a.sign(request))
}
