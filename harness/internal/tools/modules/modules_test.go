//go:build e2e

// Package modules_test holds go.mod to what users of the module need. make modules runs it, after it has filled the module cache.
package modules_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/seatrial/seatrial/harness/internal/command"
)

const (
	checkout   = "../../../.."
	kubernetes = "k8s.io/kubernetes"
)

// published is a version that no proxy has.
var published = module.Version{Path: "github.com/seatrial/seatrial", Version: "v0.0.1-local"}

func TestEveryStagingModuleHasTheVersionOfKubernetes(t *testing.T) {
	g := NewWithT(t)
	required := map[string]string{}
	for _, r := range readGoMod(g, checkout+"/go.mod").Require {
		required[r.Mod.Path] = r.Mod.Version
	}
	theirs, err := command.New("go", "list", "-m", "-f", "{{.GoMod}}", kubernetes).Output(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	var staging []string
	for _, r := range readGoMod(g, theirs).Require {
		if r.Mod.Version == "v0.0.0" {
			staging = append(staging, r.Mod.Path)
		}
	}
	g.Expect(staging).To(ContainElement("k8s.io/api"))
	want := strings.Replace(required[kubernetes], "v1.", "v0.", 1)
	for _, path := range staging {
		g.Expect(required[path]).To(Equal(want), "%s: see Move to a newer Kubernetes, in docs/contributing.md", path)
	}
}

// go install refuses a module that has either, and a module that imports ours ignores them.
func TestGoModHasNoReplaceAndNoExclude(t *testing.T) {
	g := NewWithT(t)
	g.Expect(readGoMod(g, checkout+"/go.mod")).To(And(HaveField("Replace", BeEmpty()), HaveField("Exclude", BeEmpty())))
}

func TestAVersionOfTheModuleWorksOutsideTheCheckout(t *testing.T) {
	g := NewWithT(t)
	outside := t.TempDir()
	env := []string{
		"GOPROXY=" + proxy(t), "GOMODCACHE=" + cacheWithoutUs(t), "GOFLAGS=-modcacherw",
		"GONOPROXY=none", "GOSUMDB=off", "GOWORK=off", "GOTOOLCHAIN=local",
	}
	run := func(system string, args ...string) string {
		t.Helper()
		out, err := command.Command{Name: "go", Args: args, Dir: outside, Env: append(env, "GOOS="+system)}.Output(t.Context())
		g.Expect(err).NotTo(HaveOccurred(), "go %s", strings.Join(args, " "))
		return out
	}
	const program = "package main\n\nimport (\n_ %q\n_ %q\n)\n\nfunc main() {}\n"
	text := fmt.Appendf(nil, program, published.Path+"/harness", published.Path+"/harness/matchers")
	g.Expect(os.WriteFile(outside+"/main.go", text, 0o644)).To(Succeed())

	run("", "mod", "init", "example.com/outside")
	run("", "get", published.String())
	run("", "mod", "tidy")
	g.Expect(run("", "list", "-m", "all")).To(And(ContainSubstring(published.Path+" "+published.Version+"\n"), ContainSubstring(kubernetes)))
	for _, system := range []string{"linux", "darwin", "windows"} {
		g.Expect(run(system, "list", "-deps", ".")).To(ContainSubstring(kubernetes+"/pkg/"), system)
	}
	// With -n it resolves every package, and compiles none.
	run("", "install", "-n", published.Path+"/harness/cmd/seatrial@"+published.Version)
}

func readGoMod(g *WithT, file string) *modfile.File {
	text, err := os.ReadFile(file)
	g.Expect(err).NotTo(HaveOccurred())
	parsed, err := modfile.Parse(file, text, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return parsed
}

// proxy serves the working tree as the published version, and nothing else.
func proxy(t *testing.T) (url string) {
	g, root := NewWithT(t), t.TempDir()
	listed, err := command.New("git", "-C", checkout, "ls-files", "-z", "--cached", "--others", "--exclude-standard").Output(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	var files []zip.File
	for name := range strings.SplitSeq(strings.TrimSuffix(listed, "\x00"), "\x00") {
		if _, err := treeFile(name).Lstat(); err == nil { // git also lists one that has just been deleted
			files = append(files, treeFile(name))
		}
	}
	var archive bytes.Buffer
	g.Expect(zip.Create(&archive, published, files)).To(Succeed())
	goMod, err := os.ReadFile(checkout + "/go.mod")
	versions := filepath.Join(root, published.Path, "@v")
	g.Expect(errors.Join(err, os.MkdirAll(versions, 0o755))).To(Succeed())
	for name, content := range map[string][]byte{
		"list":                      []byte(published.Version),
		published.Version + ".info": fmt.Appendf(nil, `{"Version": %q}`, published.Version),
		published.Version + ".mod":  goMod,
		published.Version + ".zip":  archive.Bytes(),
	} {
		g.Expect(os.WriteFile(filepath.Join(versions, name), content, 0o644)).To(Succeed())
	}
	return "file://" + root
}

// treeFile is a file of the checkout, by its path there.
type treeFile string

func (f treeFile) Path() string                 { return string(f) }
func (f treeFile) Lstat() (os.FileInfo, error)  { return os.Lstat(filepath.Join(checkout, string(f))) }
func (f treeFile) Open() (io.ReadCloser, error) { return os.Open(filepath.Join(checkout, string(f))) }

// cacheWithoutUs is a module cache of links to the real one, so that nothing is unpacked again and our version stays out of it.
func cacheWithoutUs(t *testing.T) string {
	g, cache := NewWithT(t), t.TempDir()
	shared, err := command.New("go", "env", "GOMODCACHE").Output(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	owner := filepath.Dir(published.Path)
	own := []string{".", "github.com", owner, "cache", "cache/download", "cache/download/github.com", "cache/download/" + owner}
	for _, folder := range own {
		g.Expect(os.MkdirAll(filepath.Join(cache, folder), 0o755)).To(Succeed())
		entries, _ := os.ReadDir(filepath.Join(shared, folder)) // it may have nothing of ours
		for _, entry := range entries {
			if name := filepath.Join(folder, entry.Name()); !slices.Contains(own, name) {
				g.Expect(os.Symlink(filepath.Join(shared, name), filepath.Join(cache, name))).To(Succeed())
			}
		}
	}
	return cache
}
