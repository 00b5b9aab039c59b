package kube

import (
	"net/http"

	"k8s.io/client-go/transport"
)

// Intercept wraps a transport in a function, which answers each request itself or passes it on to next.
func Intercept(send func(request *http.Request, next http.RoundTripper) (*http.Response, error)) transport.WrapperFunc {
	return func(next http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(request *http.Request) (*http.Response, error) { return send(request, next) })
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
