package images

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/cache"
)

// loopbackRegistry stands in for every upstream registry, each under a path of its own.
type loopbackRegistry struct {
	*httptest.Server
	requests atomic.Int32
	// onBlob, if set, is called before a blob is served.
	onBlob atomic.Pointer[func()]
}

func startRegistry(t *testing.T, start func(*httptest.Server)) *loopbackRegistry {
	r := &loopbackRegistry{}
	quiet := log.New(io.Discard, "", 0)
	backend := registry.New(registry.Logger(quiet))
	r.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if hook := r.onBlob.Load(); hook != nil && strings.Contains(request.URL.Path, "/blobs/") {
			(*hook)()
		}
		backend.ServeHTTP(w, request)
	}))
	r.Config.ErrorLog = quiet
	start(r.Server)
	t.Cleanup(r.Close)
	return r
}

func (r *loopbackRegistry) mirrors() []string {
	var pairs []string
	for _, upstream := range []string{"docker.io", "ghcr.io", "quay.io", "public.ecr.aws"} {
		pairs = append(pairs, upstream+"="+r.URL+"/"+upstream)
	}
	return pairs
}

// publish serves a new image in upstream's place, and returns its ID.
func (r *loopbackRegistry) publish(g *WithT, upstream string) string {
	image, err := random.Image(1024, 2)
	g.Expect(err).NotTo(HaveOccurred())
	tag, err := name.NewTag(r.Listener.Addr().String() + "/" + upstream)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(remote.Write(tag, image, remote.WithTransport(r.Client().Transport))).To(Succeed())
	id, err := image.ConfigName()
	g.Expect(err).NotTo(HaveOccurred())
	return id.String()
}

func newStore(t *testing.T, opts Options) *Store {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	store, err := NewStore(opts)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	store.cache = cache.Dir(t.TempDir())
	return store
}

func expectWhole(g *WithT, image Image) {
	tag, err := name.NewTag(image.Ref)
	g.Expect(err).NotTo(HaveOccurred())
	archived, err := tarball.ImageFromPath(image.Archive, &tag)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(validate.Image(archived)).To(Succeed())
}

func TestUpstreamImagesArePulledOnce(t *testing.T) {
	upstream := startRegistry(t, (*httptest.Server).Start)
	store, ctx := newStore(t, Options{RegistryMirrors: upstream.mirrors()}), t.Context()
	const redis = "public.ecr.aws/docker/library/redis:8.2.2-alpine"
	for ref, get := range map[string]func() (Image, error){
		"docker.io/kindest/node:v1.33.4": func() (Image, error) {
			node, err := store.Node(ctx, "1.33")
			return node.Image, err
		},
		"quay.io/argoproj/argocd:v3.5.1":        func() (Image, error) { return store.ArgoCD(ctx, "", "") },
		"ghcr.io/fluxcd/helm-controller:v1.5.0": func() (Image, error) { return store.HelmController(ctx, "1.5.0", "") },
		redis:                                   func() (Image, error) { return store.Redis(ctx, redis) },
	} {
		t.Run(ref, func(t *testing.T) {
			g := NewWithT(t)
			id := upstream.publish(g, ref)
			image, err := get()
			g.Expect(image, err).To(HaveField("ID", id))
			expectWhole(g, image)

			asked := upstream.requests.Load()
			g.Expect(get()).To(Equal(image))
			g.Expect(upstream.requests.Load()).To(Equal(asked))
		})
	}
}

func TestExtraCAIsTrusted(t *testing.T) {
	g, upstream := NewWithT(t), startRegistry(t, (*httptest.Server).StartTLS)
	id := upstream.publish(g, "ghcr.io/fluxcd/helm-controller:"+DefaultHelmController)
	g.Expect(newStore(t, Options{RegistryMirrors: upstream.mirrors()}).Offline(t.Context())).To(BeTrue())

	ca := filepath.Join(t.TempDir(), "ca.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: upstream.Certificate().Raw})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte("not for the cluster")})
	g.Expect(os.WriteFile(ca, append(key, certificate...), 0o600)).To(Succeed())
	store := newStore(t, Options{RegistryMirrors: upstream.mirrors(), ExtraCAs: []string{ca}})
	g.Expect(store.HelmController(t.Context(), "", "")).To(HaveField("ID", id))
	g.Expect(store.ExtraCAs()).To(Equal(certificate))
}

func TestNoRegistryIsAskedOffline(t *testing.T) {
	dead := startRegistry(t, (*httptest.Server).Start)
	dead.Close()
	live := startRegistry(t, (*httptest.Server).Start)
	for name, opts := range map[string]Options{
		"by choice":                   {Offline: true, RegistryMirrors: live.mirrors()},
		"the node's registry is dead": {RegistryMirrors: append(dead.mirrors()[:1], live.mirrors()[1:]...)},
	} {
		t.Run(name, func(t *testing.T) {
			g, store := NewWithT(t), newStore(t, opts)
			g.Expect(store.HelmController(t.Context(), "", "")).Error().To(MatchError(ErrUnavailable))

			// Assembly is tried instead, and names every tool that it lacks.
			t.Setenv("PATH", t.TempDir())
			g.Expect(store.Node(t.Context(), "")).Error().To(Or(
				MatchError(And(ContainSubstring("apt-get install -y mmdebstrap"), ContainSubstring("micromamba is not on the PATH"))),
				MatchError(ContainSubstring("only Linux can assemble")),
			))
			g.Expect(live.requests.Load()).To(BeZero())
		})
	}
}

func TestMissingUpstreamImageIsAnError(t *testing.T) {
	upstream := startRegistry(t, (*httptest.Server).Start)
	store := newStore(t, Options{RegistryMirrors: upstream.mirrors()})
	NewWithT(t).Expect(store.ArgoCD(t.Context(), "v9.9.9", "")).Error().
		To(And(MatchError(ErrPull), MatchError(MatchRegexp("pull quay.io/argoproj/argocd:v9.9.9.*--registry-mirror quay.io=URL"))))
}

func TestInterruptedPullLeavesNoBrokenCache(t *testing.T) {
	g, upstream := NewWithT(t), startRegistry(t, (*httptest.Server).Start)
	upstream.publish(g, "quay.io/argoproj/argocd:"+DefaultArgoCD)
	store := newStore(t, Options{RegistryMirrors: upstream.mirrors()})

	ctx, cancel := context.WithCancel(t.Context())
	upstream.onBlob.Store((*func())(&cancel))
	g.Expect(store.ArgoCD(ctx, "", "")).Error().To(MatchError(context.Canceled))
	g.Expect(filepath.Glob(store.cache.Path("*"))).To(HaveEach(HaveSuffix(".lock")))

	image, err := store.ArgoCD(t.Context(), "", "")
	g.Expect(err).NotTo(HaveOccurred())
	expectWhole(g, image)
}

func TestArgoCDManifestIsPinnedForTheDefaultVersion(t *testing.T) {
	g, upstream := NewWithT(t), startRegistry(t, (*httptest.Server).Start)
	releases := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.WriteString(w, request.URL.Path)
	}))
	defer releases.Close()
	store := newStore(t, Options{RegistryMirrors: upstream.mirrors()})
	store.argoCDReleases = releases.URL

	g.Expect(store.ArgoCDManifest(t.Context(), "3.1.0")).To(BeEquivalentTo("/v3.1.0/manifests/core-install.yaml"))
	g.Expect(store.ArgoCDManifest(t.Context(), "")).Error().To(MatchError(ContainSubstring("not the pinned")))
}

func TestOnlyARegistrysOwnAnswerMeansOnline(t *testing.T) {
	for status, offline := range map[int]bool{
		http.StatusNotFound: false, http.StatusUnauthorized: false, http.StatusTooManyRequests: false,
		http.StatusForbidden: true, http.StatusProxyAuthRequired: true, http.StatusBadGateway: true,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		t.Cleanup(server.Close)
		store := newStore(t, Options{RegistryMirrors: []string{"docker.io=" + server.URL}})
		NewWithT(t).Expect(store.Offline(t.Context())).To(Equal(offline), "status %d", status)
	}
}

func TestABrokenCredentialHelperStopsNoPullOfOurOwn(t *testing.T) {
	g, upstream := NewWithT(t), startRegistry(t, (*httptest.Server).Start)
	id := upstream.publish(g, "ghcr.io/fluxcd/helm-controller:"+DefaultHelmController)
	store := newStore(t, Options{RegistryMirrors: upstream.mirrors()})
	g.Expect(os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), []byte(`{"credsStore": "absent"}`), 0o600)).To(Succeed())
	g.Expect(store.HelmController(t.Context(), "", "")).To(HaveField("ID", id))
}

func TestADigestOutranksATagThatHasMoved(t *testing.T) {
	g, upstream := NewWithT(t), startRegistry(t, (*httptest.Server).Start)
	const node = "docker.io/kindest/node:v1"
	direct := upstream.Listener.Addr().String() + "/" + node
	pinned := upstream.publish(g, node)
	digest, err := crane.Digest(direct)
	g.Expect(err).NotTo(HaveOccurred())
	moved := upstream.publish(g, node)
	pull := func(ref string) (Image, error) {
		return newStore(t, Options{RegistryMirrors: upstream.mirrors()}).pullOr(t.Context(), ref, node, nil)
	}
	g.Expect(pull(node + "@" + digest)).To(HaveField("ID", pinned))

	absent := "@" + digestOf(nil)
	g.Expect(pull(node+absent)).To(HaveField("ID", moved), "a mirror is trusted with the tag")
	unmirrored := newStore(t, Options{})
	_, _ = unmirrored.offline.Do(t.Context(), func() (bool, error) { return false, nil })
	g.Expect(unmirrored.pullOr(t.Context(), direct+absent, node, nil)).Error().To(MatchError(ErrPull), "the registry itself is not")
}

func TestWhatWasPulledServesWhenNoRegistryAnswers(t *testing.T) {
	g, upstream := NewWithT(t), startRegistry(t, (*httptest.Server).Start)
	id := upstream.publish(g, "docker.io/kindest/node:v1.37.0")
	online := newStore(t, Options{RegistryMirrors: upstream.mirrors()})
	g.Expect(online.Node(t.Context(), "1.37")).To(HaveField("ID", id))
	upstream.Close()

	cutOff, byChoice := newStore(t, Options{RegistryMirrors: upstream.mirrors()}), newStore(t, Options{Offline: true, RegistryMirrors: upstream.mirrors()})
	cutOff.cache, byChoice.cache = online.cache, online.cache
	g.Expect(cutOff.Node(t.Context(), "1.37")).To(HaveField("ID", id))
	g.Expect(cutOff.Node(t.Context(), "1.36")).Error().To(MatchError(ContainSubstring("v1.36.4 cannot be assembled offline")))
	g.Expect(byChoice.Node(t.Context(), "1.37")).Error().To(MatchError(ContainSubstring("v1.37.0 cannot be assembled offline")))
}
