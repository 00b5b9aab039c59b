package images

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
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
		g.Expect(store.ChartImage(t.Context(), ref, Pulling{})).Error().To(And(MatchError(ContainSubstring(want)), Not(MatchError(ErrNoSuchImage))))
	}
	g.Expect(store.ChartImage(t.Context(), "plain.invalid/absent", Pulling{})).Error().To(MatchError(ErrNoSuchImage))
}

func TestAnImageOfAnotherArchitectureIsTakenWhereTheNodeEmulatesIt(t *testing.T) {
	g, upstream := NewWithT(t), startRegistry(t, (*httptest.Server).Start)
	build := func(architecture string) mutate.IndexAddendum {
		layers, err := random.Image(64, 1)
		g.Expect(err).NotTo(HaveOccurred())
		config, err := layers.ConfigFile()
		g.Expect(err).NotTo(HaveOccurred())
		config.OS, config.Architecture, config.Config.Labels = "linux", architecture, map[string]string{"built-for": architecture}
		image, err := mutate.ConfigFile(layers, config)
		g.Expect(err).NotTo(HaveOccurred())
		return mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: config.Platform()}}
	}
	for repository, content := range map[string]remote.Taggable{
		"single":  build("s390x").Add.(v1.Image),
		"foreign": mutate.AppendManifests(empty.Index, build("riscv64"), build("s390x")),
		"both":    mutate.AppendManifests(empty.Index, build("s390x"), build(runtime.GOARCH)),
	} {
		tag, err := name.NewTag(upstream.Listener.Addr().String() + "/" + repository)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(remote.Push(tag, content)).To(Succeed())
	}
	store := newStore(t, Options{Offline: true, RegistryMirrors: []string{"a.invalid=" + upstream.URL}})
	emulating := Pulling{Emulates: func(architecture string) bool { return architecture == "s390x" }}
	for repository, want := range map[string]string{"single": "s390x", "foreign": "s390x", "both": runtime.GOARCH} {
		image, err := store.ChartImage(t.Context(), "a.invalid/"+repository, emulating)
		g.Expect(err).NotTo(HaveOccurred(), repository)
		g.Expect(labelsOf(image)).To(HaveKeyWithValue("built-for", want))
		expectWhole(g, image)
		archived, err := tarball.ImageFromPath(image.Archive, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(archived.ConfigFile()).To(HaveField("Architecture", runtime.GOARCH))
	}
	g.Expect(store.ChartImage(t.Context(), "a.invalid/foreign", Pulling{})).Error().To(MatchError(ContainSubstring("none that the node can emulate")))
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
		g.Expect(store.ChartImage(t.Context(), "private.invalid/app", Pulling{Credentials: asked})).Error().To(HaveOccurred())
		g.Expect(sent.Load()).To(Equal(asked))
	}
}
