package offline

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyLoopbackPasses(t *testing.T) {
	g := NewWithT(t)
	for _, address := range []string{"http://127.0.0.1:80/a", "oci://localhost:5000/a", "https://me:word@[::1]/a", "git@localhost:a/b.git"} {
		g.Expect(Check(address)).To(Succeed(), address)
	}
	for _, address := range []string{"https://a.invalid", "http://localhost@a.invalid/", "http://localhost.invalid", "git@a.invalid:b", "s3://bucket/a", "http://%"} {
		g.Expect(Check(address)).To(MatchError(ErrRefused), address)
	}
}

func TestARedirectDoesNotLeaveLoopback(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(http.RedirectHandler("http://a.invalid/", http.StatusFound))
	defer server.Close()
	base := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != server.Listener.Addr().String() {
			return nil, errors.New("dialled " + address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect((&http.Client{Transport: Transport(base)}).Do(request)).Error().To(MatchError(ErrRefused)) //nolint:bodyclose // there is no response
}
