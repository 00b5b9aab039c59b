package source

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	imageregistry "github.com/google/go-containerregistry/pkg/registry"
	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

func folder(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(root, name), []byte(text), 0o600)).To(Succeed())
	}
	return root
}

func archive(t *testing.T, version string) []byte {
	loaded, err := chart.Load(folder(t, map[string]string{"Chart.yaml": "{apiVersion: v2, name: db, version: " + version + "}"}), nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return loaded.Archive()
}

// guarded serves on loopback, to one user.
func guarded(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "pass" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server
}

// servers gives a repository and a registry that each hold db 1.0.0 and 1.1.0, and a Helm configuration that can log in to both.
func servers(t *testing.T) (repositoryURL, registryURL string) {
	repository := guarded(t, http.FileServer(http.Dir(folder(t, map[string]string{
		"a.tgz": string(archive(t, "1.0.0")), "b.tgz": string(archive(t, "1.1.0")),
		"index.yaml": "{apiVersion: v1, entries: {db: [{name: db, version: 1.0.0, urls: [a.tgz]}, {name: db, version: 1.1.0, urls: [b.tgz]}]}}",
	}))))
	host := guarded(t, imageregistry.New(imageregistry.Logger(slog.NewLogLogger(slog.DiscardHandler, 0)))).Listener.Addr().String()
	home := folder(t, map[string]string{
		"repositories.yaml": "repositories: [{name: mine, url: '" + repository.URL + "', username: me, password: pass}]",
		"registry.json":     fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("me:pass"))),
	})
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(home, "repositories.yaml"))
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(home, "registry.json"))
	t.Setenv("HELM_CACHE_HOME", filepath.Join(home, "cache"))
	t.Setenv("DOCKER_CONFIG", home)
	t.Cleanup(func() { NewWithT(t).Expect(os.ReadDir(home)).To(HaveLen(2), "the user's Helm folders were written to") })

	client, err := registry.NewClient(registry.ClientOptPlainHTTP(), registry.ClientOptCredentialsFile(filepath.Join(home, "registry.json")))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, version := range []string{"1.0.0", "1.1.0"} {
		NewWithT(t).Expect(client.Push(archive(t, version), host+"/charts/db:"+version)).Error().NotTo(HaveOccurred())
	}
	return repository.URL, "oci://" + host + "/charts"
}

func load(t *testing.T, ref Ref) (*chart.Chart, error) {
	return NewLoader(Options{PlainHTTP: true}).LoadNear(t.Context(), t.TempDir(), ref)
}

func TestChartsComeAsHelmNamesThem(t *testing.T) {
	g := NewWithT(t)
	repository, oci := servers(t)
	for ref, version := range map[Ref]string{
		{Chart: "mine/db"}:                                "1.1.0",
		{Chart: "mine/db", Version: "~1.0"}:               "1.0.0",
		{Chart: "db", Repo: repository, Version: "1.0.0"}: "1.0.0",
		{Chart: oci + "/db"}:                              "1.1.0",
		{Chart: oci + "/db", Version: "<1.1"}:             "1.0.0",
		{Chart: oci + "/db:1.0.0"}:                        "1.0.0",
		{Chart: filepath.Join(folder(t, map[string]string{"db.tgz": string(archive(t, "3.0.0"))}), "db.tgz")}: "3.0.0",
	} {
		g.Expect(load(t, ref)).To(HaveField("Version", version), "%v", ref)
	}
	g.Expect(load(t, Ref{Chart: "mine/dc"})).Error().To(MatchError(ContainSubstring(`did you mean "db"?`)))
	g.Expect(load(t, Ref{Chart: "mine/db", Version: "2"})).Error().To(MatchError(ContainSubstring(`no version of db that fits "2"`)))
	for _, chart := range []string{"mine/db", oci + "/db"} {
		g.Expect(load(t, Ref{Chart: chart, Version: "<1.0.0"})).Error().To(MatchError(ErrNoVersion))
	}
	g.Expect(load(t, Ref{Chart: "theirs/db"})).Error().To(MatchError(fs.ErrNotExist))
}

func TestDependenciesAreBuiltWithoutTouchingTheFolder(t *testing.T) {
	g := NewWithT(t)
	repository, oci := servers(t)
	for _, where := range []string{repository, oci, "@mine", "alias:mine"} {
		app := folder(t, map[string]string{
			"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 1.x, repository: '" + where + "'}]}",
			"Chart.lock": "{dependencies: [{name: db, version: 1.0.0}]}",
		})
		loaded, err := load(t, Ref{Chart: app})
		g.Expect(err).NotTo(HaveOccurred(), where)
		g.Expect(loaded.Files("charts")).To(And(HaveLen(1), HaveKey("db-1.0.0.tgz")))
		g.Expect(os.ReadDir(app)).To(HaveLen(2))
	}
	circle := folder(t, map[string]string{"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: app, repository: 'file://.'}]}"})
	g.Expect(load(t, Ref{Chart: circle})).Error().To(MatchError(ContainSubstring("depends on itself")))
}

func TestTheTransportReachesRepositoriesAndRegistries(t *testing.T) {
	g := NewWithT(t)
	for _, variable := range []string{"HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG", "DOCKER_CONFIG"} {
		t.Setenv(variable, filepath.Join(t.TempDir(), "absent"))
	}
	both := http.NewServeMux()
	both.Handle("/v2/", imageregistry.New(imageregistry.Logger(slog.NewLogLogger(slog.DiscardHandler, 0))))
	both.Handle("/", http.FileServer(http.Dir(folder(t, map[string]string{
		"a.tgz": string(archive(t, "1.0.0")), "index.yaml": "{apiVersion: v1, entries: {db: [{name: db, version: 1.0.0, urls: [a.tgz]}]}}",
	}))))
	server := httptest.NewTLSServer(both)
	defer server.Close()
	host := server.Listener.Addr().String()
	client, err := registry.NewClient(registry.ClientOptHTTPClient(server.Client()))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(client.Push(archive(t, "1.0.0"), host+"/charts/db:1.0.0")).Error().NotTo(HaveOccurred())
	trusting, _ := server.Client().Transport.(*http.Transport)

	for _, ref := range []Ref{{Chart: "db", Repo: server.URL}, {Chart: server.URL + "/a.tgz"}, {Chart: "oci://" + host + "/charts/db", Version: "1.0.0"}} {
		g.Expect(NewLoader(Options{}).LoadNear(t.Context(), "", ref)).Error().To(MatchError(ContainSubstring("certificate")), ref.Chart)
		g.Expect(NewLoader(Options{Transport: trusting}).LoadNear(t.Context(), "", ref)).To(HaveField("Version", "1.0.0"), ref.Chart)
	}
}
