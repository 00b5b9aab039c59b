package kube

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"k8s.io/client-go/rest"
)

// ErrReadOnly is the error of a request that ReadOnly has refused to send.
var ErrReadOnly = errors.New("this client may only get, list and watch")

// connects matches the subresources that reach into a pod or a node, which a GET can do too.
var connects = regexp.MustCompile(`/api/v1/(namespaces/[^/]+/(pods|services)|nodes)/[^/]+/(exec|attach|portforward|proxy)(/|$)`)

// ReadOnly is a copy of a configuration whose clients send nothing but get, list and watch.
func ReadOnly(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(Intercept(sendOnlyReads))
	return config
}

func sendOnlyReads(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	if request.Method == http.MethodGet && request.Header.Get("Upgrade") == "" && !connects.MatchString(request.URL.Path) {
		return next.RoundTrip(request)
	}
	if request.Body != nil {
		request.Body.Close()
	}
	return nil, fmt.Errorf("%s %s: %w", request.Method, request.URL.Path, ErrReadOnly)
}
