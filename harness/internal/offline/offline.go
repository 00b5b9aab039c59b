// Package offline keeps requests on loopback.
package offline

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// ErrRefused is the error for a request that would go beyond loopback.
var ErrRefused = errors.New("seatrial is offline")

// Check refuses an address unless its host is on loopback. It takes a URL, or git's user@host:path.
// It asks no resolver, so localhost is the only name that passes.
func Check(address string) error {
	if !strings.Contains(address, "://") {
		host, _, _ := strings.Cut(address, ":")
		address = "ssh://" + host
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return fmt.Errorf("%w, and asks no address that it cannot read", ErrRefused)
	}
	return checkHost(parsed.Hostname())
}

func checkHost(host string) error {
	if ip, err := netip.ParseAddr(host); err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost") {
		return nil
	}
	return fmt.Errorf("%w, so it does not ask %s", ErrRefused, host)
}

// Transport is a copy of base that refuses every request beyond loopback, redirected ones too, and uses no proxy. Base may be nil.
func Transport(base *http.Transport) *http.Transport {
	transport := new(http.Transport)
	if base != nil {
		transport = base.Clone()
	}
	// Helm's getters take no RoundTripper. Proxy is the one hook that sees each request before a name is resolved.
	transport.Proxy = func(request *http.Request) (*url.URL, error) { return nil, checkHost(request.URL.Hostname()) }
	return transport
}
