//go:build e2e && linux

package images

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/cert"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/env/container"
	"github.com/seatrial/seatrial/harness/result"
)

// TestOnlineBehindAProxy takes the path that most users take, with the whole internet on the loopback interface.
// Docker Hub has a mirror, since no image here has the node's digest. All else goes through a proxy that inspects TLS.
func TestOnlineBehindAProxy(t *testing.T) {
	g, ctx, folder := NewWithT(t), t.Context(), t.TempDir()
	internet, flux := publishImages(ctx, t)
	mirror := httptest.NewServer(internet)
	defer mirror.Close()
	proxy := startProxy(t, internet, "ghcr.io", "public.ecr.aws", "quay.io", "raw.githubusercontent.com")

	program := filepath.Join(t.TempDir(), "seatrial")
	g.Expect(command.New("go", "build", "-o", program, "../../../cmd/seatrial").Run(ctx)).To(Succeed())
	buildCache, err := command.New("go", "env", "GOCACHE").Output(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	for _, setting := range os.Environ() {
		if variable, _, _ := strings.Cut(setting, "="); strings.HasPrefix(variable, "SEATRIAL_") && variable != "SEATRIAL_RUNTIME" {
			t.Setenv(variable, "")
		}
	}
	seatrial := func(ctx context.Context, args ...string) string {
		run := command.New(program, args...)
		// In the user's cache, these images would pass for upstream's.
		run.Env = []string{
			"XDG_CACHE_HOME=" + folder, "GOCACHE=" + buildCache, "SEATRIAL_REGISTRY_MIRROR=docker.io=" + mirror.URL, "SEATRIAL_EXTRA_CA=" + proxy.authority,
			"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "NO_PROXY=", "http_proxy=", "https_proxy=", "no_proxy=",
		}
		run.Stdout = &strings.Builder{}
		err := run.Run(ctx)
		g.Expect(err).NotTo(HaveOccurred(), "%s", run.Stdout)
		return strings.TrimSpace(run.Stdout.(*strings.Builder).String())
	}

	runtime, err := container.Detect(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	node := strings.Fields(seatrial(ctx, "cluster", "up", "--kind-config", "testdata/resolver.yaml"))[1] + "-control-plane"
	nodeImage, err := runtime.Command("inspect", "--format", "{{.Config.Image}}", node).Output(ctx)
	defer func() {
		cleanUp := context.WithoutCancel(ctx)
		seatrial(cleanUp, "cluster", "down")
		g.Expect(runtime.Command("rmi", nodeImage).Run(cleanUp)).To(Succeed())
	}()
	g.Expect(err).NotTo(HaveOccurred())

	file := filepath.Join(folder, "report.json")
	seatrial(ctx, "run", "testdata/init-no-such-host.yaml", "container-no-such-host", "claim-renamed", "hook-claim-binds-late", "--engines", "helm4,argocd,"+flux, "--report-json", file)
	report, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(report)).To(ContainSubstring("server misbehaving"), "the resolver's SERVFAIL must reach the pods")
	var read result.Report
	g.Expect(json.Unmarshal(report, &read)).To(Succeed())
	g.Expect(read.Runs).To(And(HaveEach(HaveField("Skipped", BeEmpty())), ContainElements(HaveField("Engine", "argocd"), HaveField("Engine", flux))))
	seatrial(ctx, "check", "../../cli/testdata/sound", "--set", "image=example/app", "--steps", "install", "--watch", "0", "--engines", "helm3,"+flux)

	config, err := clientcmd.BuildConfigFromFlags("", seatrial(ctx, "cluster", "kubeconfig"))
	g.Expect(err).NotTo(HaveOccurred())
	client := kubernetes.NewForConfigOrDie(config)
	g.Expect(client.CoreV1().Nodes().Get(ctx, node, metav1.GetOptions{})).To(HaveField("Status.NodeInfo.ContainerRuntimeVersion", HavePrefix("containerd://2.")))
	g.Expect(client.StorageV1().StorageClasses().List(ctx, metav1.ListOptions{})).To(HaveField("Items", ConsistOf(HaveField("Provisioner", "rancher.io/local-path"))))
	g.Eventually(client.CoreV1().PersistentVolumes().List, "2m", "1s").WithArguments(ctx, metav1.ListOptions{}).Should(HaveField("Items", BeEmpty()))
	g.Expect(proxy.asked()).To(And(ContainElements("public.ecr.aws", "quay.io", "raw.githubusercontent.com"), HaveEach(BeElementOf(proxy.hosts))))
}

// publishImages serves what is assembled here under upstream's names. Without a binary of helm-controller, the Flux to ask for is the model.
func publishImages(ctx context.Context, t *testing.T) (internet http.Handler, flux string) {
	g := NewWithT(t)
	s, err := NewStore(Options{Offline: true})
	g.Expect(err).NotTo(HaveOccurred())
	must := func(image Image, err error) Image {
		g.Expect(err).NotTo(HaveOccurred())
		return image
	}
	manifest, err := s.ArgoCDManifest(ctx, FallbackArgoCD)
	g.Expect(err).NotTo(HaveOccurred())
	redis := regexp.MustCompile(`\S+/redis:\S+`).FindString(string(manifest))
	published := map[string]Image{
		"kindest/node:" + kubernetesReleases()[DefaultKubernetes].version: upstreamShapedNode(ctx, g, s),
		"argoproj/argocd:" + FallbackArgoCD:                               must(s.ArgoCD(ctx, FallbackArgoCD, "")),
		"example/app":                                                     must(s.Actor(ctx)),
		redis:                                                             must(s.Redis(ctx, redis)),
	}
	flux = "flux-model"
	if binary := os.Getenv("SEATRIAL_FLUX_BINARY"); binary != "" {
		flux, published["fluxcd/helm-controller:"+DefaultHelmController] = "flux", must(s.HelmController(ctx, "", binary))
	}

	routes := http.NewServeMux()
	routes.Handle("/v2/", registry.New(registry.Logger(slog.NewLogLogger(slog.DiscardHandler, 0)), registry.WithBlobHandler(registry.NewDiskBlobHandler(t.TempDir()))))
	routes.HandleFunc("/argoproj/argo-cd/"+FallbackArgoCD+"/"+argoCDManifestPath, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(manifest) })
	server := httptest.NewServer(routes)
	defer server.Close()
	for ref, image := range published {
		tag, err := name.NewTag(ref)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(crane.Push(open(g, image), server.Listener.Addr().String()+"/"+tag.RepositoryStr()+":"+tag.TagStr(), crane.WithContext(ctx))).To(Succeed())
	}
	return routes, flux
}

// inspectingProxy answers for every host itself, and passes nothing on.
type inspectingProxy struct {
	*httptest.Server
	// authority is the PEM file that vouches for hosts.
	authority string
	hosts     []string

	mu   sync.Mutex
	seen map[string]bool
}

func startProxy(t *testing.T, internet http.Handler, hosts ...string) *inspectingProxy {
	g := NewWithT(t)
	p := &inspectingProxy{authority: filepath.Join(t.TempDir(), "authority.pem"), hosts: hosts, seen: map[string]bool{}}
	chain, key, err := cert.GenerateSelfSignedCertKey("proxy", nil, hosts)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(p.authority, chain, 0o600)).To(Succeed())
	certificate, err := tls.X509KeyPair(chain, key)
	g.Expect(err).NotTo(HaveOccurred())
	inspector := httptest.NewUnstartedServer(internet)
	inspector.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	inspector.StartTLS()
	t.Cleanup(inspector.Close)

	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.seen[r.URL.Hostname()] = true
		p.mu.Unlock()
		if r.Method != http.MethodConnect {
			http.Error(w, "only TLS is let through", http.StatusForbidden)
		} else if err := tunnel(r.Context(), w, inspector.Listener.Addr().String()); err != nil {
			t.Log("proxy:", err)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *inspectingProxy) asked() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.seen))
}

func tunnel(ctx context.Context, w http.ResponseWriter, address string) error {
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }()
	go func() {
		_, _ = io.Copy(client, io.MultiReader(strings.NewReader("HTTP/1.1 200 OK\r\n\r\n"), server))
		_ = client.Close()
	}()
	_, _ = io.Copy(server, client)
	return nil
}
