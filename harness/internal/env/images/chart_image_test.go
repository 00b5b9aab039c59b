package images

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"
)

func TestAChartsImageIsRefusedWithItsCause(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	plain, secure := startRegistry(t, (*httptest.Server).Start), startRegistry(t, (*httptest.Server).StartTLS)
	foreign, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: "s390x"})
	g.Expect(err).NotTo(HaveOccurred())
	tag, err := name.NewTag(plain.Listener.Addr().String() + "/foreign:1")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(remote.Write(tag, foreign)).To(Succeed())
	answering := func(status int) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/v2/" {
				w.WriteHeader(status)
			}
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	store := newStore(t, Options{Offline: true, RegistryMirrors: []string{
		"plain.invalid=" + plain.URL, "secure.invalid=" + secure.URL,
		"limited.invalid=" + answering(http.StatusTooManyRequests), "private.invalid=" + answering(http.StatusUnauthorized),
	}})
	for ref, want := range map[string]string{
		"plain.invalid/foreign:1": "built for s390x", "secure.invalid/app": "--extra-ca", "limited.invalid/app": "rate limit",
		"private.invalid/app": "--registry-credentials", "other.invalid/app": "offline",
	} {
		g.Expect(store.ChartImage(t.Context(), ref, false)).Error().To(And(MatchError(ContainSubstring(want)), Not(MatchError(ErrNoSuchImage))))
	}
	g.Expect(store.ChartImage(t.Context(), "plain.invalid/absent", false)).Error().To(MatchError(ErrNoSuchImage))
}

func TestCredentialsAreSentOnlyIfAskedFor(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	var sent atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent.CompareAndSwap(false, r.Header.Get("Authorization") != "")
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	store := newStore(t, Options{Offline: true, RegistryMirrors: []string{"private.invalid=" + server.URL}})
	login := fmt.Appendf(nil, `{"auths": {%q: {"username": "me", "password": "pass"}}}`, server.Listener.Addr())
	g.Expect(os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), login, 0o600)).To(Succeed())
	for _, asked := range []bool{false, true} {
		g.Expect(store.ChartImage(t.Context(), "private.invalid/app", asked)).Error().To(HaveOccurred())
		g.Expect(sent.Load()).To(Equal(asked))
	}
}
