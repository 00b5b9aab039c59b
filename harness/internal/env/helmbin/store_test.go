package helmbin

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"
)

func helmScript(version string) string {
	return "#!/bin/sh\necho 'version.BuildInfo{Version:\"v" + version + "\", GitCommit:\"\"}'\n"
}

func writeProgram(t *testing.T, path, script string) string {
	NewWithT(t).Expect(os.WriteFile(path, []byte(script), 0o700)).To(Succeed())
	return path
}

// fixture is a store whose downloads are the files of a server on the loopback interface. It has no conda client until it is given one.
type fixture struct {
	*Store
	t        *testing.T
	files    map[string][]byte
	programs string
}

func newFixture(t *testing.T, binaries ...string) *fixture {
	f := &fixture{t: t, files: map[string][]byte{}, programs: t.TempDir()}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	t.Setenv("PATH", f.programs)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := f.files[r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(content)
	}))
	t.Cleanup(server.Close)
	var err error
	f.Store, err = NewStore(Options{Binaries: binaries})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	f.sources[0] = downloads{server.Client().Transport, server.URL, server.URL + "/releases"}
	return f
}

// publish returns the path of the release's archive.
func (f *fixture) publish(version, script string) string {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	headerErr := files.WriteHeader(&tar.Header{Name: runtime.GOOS + "-" + runtime.GOARCH + "/helm", Size: int64(len(script))})
	_, err := files.Write([]byte(script))
	NewWithT(f.t).Expect(errors.Join(headerErr, err, files.Close(), zipped.Close())).To(Succeed())
	path := fmt.Sprintf("/helm-v%s-%s-%s.tar.gz", version, runtime.GOOS, runtime.GOARCH)
	f.files[path], f.files[path+".sha256"] = archive.Bytes(), fmt.Appendf(nil, "%x\n", sha256.Sum256(archive.Bytes()))
	return path
}

// addConda installs a micromamba that lists three releases, and can install 3.19.0.
func (f *fixture) addConda() {
	helm := writeProgram(f.t, filepath.Join(f.t.TempDir(), "helm"), helmScript("3.19.0")+"# from conda-forge\n")
	writeProgram(f.t, filepath.Join(f.programs, "micromamba"), `#!/bin/sh
case "$*" in
search*) echo '{"result": {"pkgs": [{"version": "4.0.0"}, {"version": "3.19.0"}, {"version": "3.9.0"}, {"version": "3.9.0"}, {"version": "2.16.1"}]}}' ;;
*==3.19.0) /bin/mkdir -p "$8/bin" && /bin/cp '`+helm+`' "$8/bin" ;;
*) exit 1 ;;
esac
`)
}

func (f *fixture) content(version string) (string, error) {
	path, err := f.Get(f.t.Context(), version)
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

func TestADownloadIsCached(t *testing.T) {
	g, f := NewWithT(t), newFixture(t)
	f.publish("3.12.3", helmScript("3.12.3"))
	g.Expect(f.content("3.12.3")).To(Equal(helmScript("3.12.3")))
	clear(f.files)
	g.Expect(f.content("3.12.3")).To(Equal(helmScript("3.12.3")))
	g.Expect(f.Releases(t.Context())).To(Equal([]string{"3.12.3"}))
}

func TestADownloadThatMissesItsChecksumIsFinal(t *testing.T) {
	g, f := NewWithT(t), newFixture(t)
	f.addConda()
	path := f.publish("3.19.0", helmScript("3.19.0"))
	f.files[path] = append(f.files[path], 0)
	g.Expect(f.content("3.19.0")).Error().To(MatchError(errChecksum))
	g.Expect(f.cache.Path(entryPrefix + "3.19.0")).NotTo(BeAnExistingFile())
}

func TestACommandThatDoesNotRunIsNotCached(t *testing.T) {
	g, f := NewWithT(t), newFixture(t)
	f.publish("3.19.0", "#!/bin/sh\necho no such library >&2; exit 127\n")
	g.Expect(f.content("3.19.0")).Error().To(MatchError(ContainSubstring("no such library")))
	g.Expect(f.cache.Path(entryPrefix + "3.19.0")).NotTo(BeAnExistingFile())
}

func TestCondaForgeStandsInForDownloadsThatDoNotAnswer(t *testing.T) {
	for name, checksum := range map[string][]byte{"not found": nil, "a proxy's page": []byte("<html>")} {
		g, f := NewWithT(t), newFixture(t)
		f.addConda()
		path := f.publish("3.19.0", helmScript("3.19.0")) + ".sha256"
		if f.files[path] = checksum; checksum == nil {
			delete(f.files, path)
		}
		g.Expect(f.content("3.19.0")).To(ContainSubstring("from conda-forge"), name)
	}
}

func TestAnUnknownReleaseGetsTheNearest(t *testing.T) {
	g, f := NewWithT(t), newFixture(t)
	g.Expect(f.content("3.12.9")).Error().To(MatchError(MatchRegexp(`(?s)^cannot get Helm 3.12.9; --helm-binary.*404.*none of micromamba`)))
	f.addConda()
	g.Expect(f.content("3.12.9")).Error().To(MatchError(ContainSubstring("the nearest releases are 3.9.0, 3.19.0, 4.0.0;")))
	f.files["/releases"] = []byte(`[{"tag_name": "v3.13.0"}, {"tag_name": "v3.13.0-rc.1"}, {"tag_name": "v3.12.3"}, {"tag_name": "v3.12.2"}, {"tag_name": "v3.12.1"}]`)
	g.Expect(f.content("3.12.9")).Error().To(MatchError(ContainSubstring("the nearest releases are 3.12.2, 3.12.3, 3.13.0;")))
}

func TestTheUsersBinaryServesTheVersionThatItReports(t *testing.T) {
	own := writeProgram(t, filepath.Join(t.TempDir(), "my helm"), helmScript("3.19.0+g3d8990f"))
	g, f := NewWithT(t), newFixture(t, own)
	f.addConda()
	g.Expect(f.Get(t.Context(), "3.19.0")).To(Equal(own))
	g.Expect(f.Releases(t.Context())).To(Equal([]string{"3.9.0", "3.19.0", "4.0.0"}))
}

func TestAnUnfitBinaryIsRefused(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	_, err := NewStore(Options{Binaries: []string{dir + "/missing"}})
	g.Expect(err).To(MatchError(ContainSubstring("--helm-binary " + dir + "/missing")))
	other := writeProgram(t, dir+"/other", "#!/bin/sh\necho kubectl\n")
	g.Expect(newFixture(t, other).content("3.19.0")).Error().To(MatchError(ContainSubstring("is not Helm 3 or Helm 4")))
	twins := []string{writeProgram(t, dir+"/a", helmScript("3.19.0")), writeProgram(t, dir+"/b", helmScript("3.19.0"))}
	g.Expect(newFixture(t, twins...).content("3.19.0")).Error().To(MatchError(ContainSubstring("are both Helm 3.19.0")))
}
