package cli

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

const (
	outsideMarker = "NotOfTheRepository"
	soundTemplate = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: {{ .Values.a | default `a` }} }}"
)

// workTree is a git repository that is the working directory, with a file and a chart beside it that it may not read.
type workTree struct{ *WithT }

func newWorkTree(t *testing.T) workTree {
	w, around := workTree{NewWithT(t)}, t.TempDir()
	w.Expect(os.Mkdir(filepath.Join(around, "repo"), 0o700)).To(Succeed())
	t.Chdir(filepath.Join(around, "repo"))
	moveCache(t, t.TempDir())
	w.git("init", "--quiet", "--initial-branch=main")
	w.write("../outside.json", `{"const": "`+outsideMarker+`"}`)
	w.chart("../outside", "")
	w.write("../outside/templates/a.yaml", `{{ fail "`+outsideMarker+`" }}`)
	w.chart("charts/app", "")
	return w
}

func (w workTree) git(args ...string) {
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always", "-c", "commit.gpgsign=false"}
	output, err := exec.Command("git", append(settings, args...)...).CombinedOutput() //nolint:noctx // it is local and quick
	w.Expect(err).NotTo(HaveOccurred(), string(output))
}

func (w workTree) commit(folder string) {
	w.git("-C", folder, "add", "--all")
	w.git("-C", folder, "commit", "--quiet", "--message=test")
}

// write takes names and texts in turn. A text such as "-> b" makes a link.
func (w workTree) write(pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		w.Expect(os.MkdirAll(filepath.Dir(pairs[i]), 0o700)).To(Succeed())
		w.Expect(os.RemoveAll(pairs[i])).To(Succeed())
		if target, isLink := strings.CutPrefix(pairs[i+1], "-> "); isLink {
			w.Expect(os.Symlink(target, pairs[i])).To(Succeed())
		} else {
			w.Expect(os.WriteFile(pairs[i], []byte(pairs[i+1]), 0o600)).To(Succeed())
		}
	}
}

func chartFile(name, dependency string) string {
	return "{apiVersion: v2, name: " + name + ", version: 1.0.0, dependencies: [" + dependency + "]}"
}

func (w workTree) chart(folder, dependency string) {
	w.write(folder+"/Chart.yaml", chartFile(filepath.Base(folder), dependency), folder+"/templates/a.yaml", soundTemplate)
}

// lints expects a status, and gives all that was printed as one line.
func (w workTree) lints(status int, args ...string) string {
	var out bytes.Buffer
	got := Main(append([]string{"lint", "--offline", "--engines=helm3"}, args...), &out, &out)
	text := strings.Join(strings.Fields(out.String()), " ")
	w.Expect(text).NotTo(ContainSubstring(outsideMarker))
	w.Expect(got).To(Equal(status), text)
	return text
}

func TestAChartReadsNothingOutsideItsRepository(t *testing.T) {
	for named, files := range map[string][]string{
		"link charts/app/note":             {"charts/app/note", "-> ../../../outside.json"},
		"link charts/app/absent":           {"charts/app/absent", "-> ../../../absent"},
		"link charts/app/token":            {"charts/app/token", "-> ../../.git/config"},
		"link charts/app/.helmignore":      {"charts/app/.helmignore", "-> ../../../outside.json"},
		"link charts/app/charts/outside":   {"charts/app/charts/outside", "-> ../../../../outside"},
		"link charts/app/ci/a-values.yaml": {"charts/app/ci/a-values.yaml", "-> ../../../../outside.json", "charts/app/.helmignore", "ci/"},
		"link charts/other":                {"charts/other", "-> ../../outside"},
		"link shared/b":                    {"charts/app/files", "-> ../../shared", "shared/a", "-> b", "shared/b", "-> ../../outside.json"},
		"dependency file://../../../outside": {
			"charts/app/Chart.yaml", chartFile("app", "{name: outside, version: 1.0.0, repository: 'file://../../../outside'}"),
		},
		"reference to file:///outside.json": {"charts/app/values.schema.json", `{"$ref": "../../../outside.json"}`},
	} {
		t.Run(named, func(t *testing.T) {
			w := newWorkTree(t)
			w.write(files...)
			w.Expect(w.lints(2)).To(And(ContainSubstring(named), ContainSubstring("leads out of the repository")))
		})
	}
}

func TestASchemaReadsFilesOfItsRepositoryAlone(t *testing.T) {
	w := newWorkTree(t)
	here, _ := os.Getwd()
	w.write("inside.json", `{"required": ["wanted"]}`, "charts/app/values.schema.json", `{"$ref": "file://`+here+`/inside.json"}`)
	w.Expect(w.lints(1)).To(ContainSubstring("wanted"))
	w.write("charts/app/values.schema.json", `{"$ref": "file://`+filepath.Dir(here)+`/outside.json"}`)
	w.lints(2)
	w.lints(0, "--skip-schema-validation")
}

func TestWhatHelmDoesNotReadIsNoObstacle(t *testing.T) {
	w := newWorkTree(t)
	w.write("Chart.yaml", chartFile("top", ""))
	w.write(".helmignore", "build\ncharts/", "build", "-> ../outside", "templates/b.yaml", `{{ with .Files.Get ".git/HEAD" }}{{ fail . }}{{ end }}`)
	w.lints(0, ".")
}

func TestLinksAndSubmodulesAreFollowedAtEveryRevision(t *testing.T) {
	w := newWorkTree(t)
	w.git("init", "--quiet", "../shared")
	w.write("../shared/values.yaml", "a: one", "../shared/other.yaml", "a: one")
	w.commit("../shared")
	shared, _ := filepath.Abs("../shared")
	w.git("submodule", "--quiet", "add", shared, "shared")
	w.chart("charts/still", "")
	w.write("charts/app/values.yaml", "-> ../../hop", "hop", "-> shared/values.yaml", "charts/still/values.yaml", "-> ../../shared/other.yaml")
	w.commit(".")
	w.Expect(w.lints(0, "--changed")).To(ContainSubstring("No chart has changed"))

	w.write("shared/values.yaml", "a: two")
	w.commit("shared")
	w.Expect(w.lints(0, "--changed", "--upgrade-from=merge-base")).To(And(ContainSubstring("charts/app changed"), Not(ContainSubstring("still"))))

	w.commit(".")
	w.write("hop", "-> shared/other.yaml")
	w.Expect(w.lints(0, "--changed")).To(ContainSubstring("charts/app changed"))

	w.write("hop", "-> ../outside.json")
	w.commit(".")
	w.write("hop", "-> shared/values.yaml")
	w.Expect(w.lints(2, "charts/app", "--upgrade-from=main")).To(ContainSubstring("link hop"))
}

func TestAVendoredSubchartIsTakenAsItIs(t *testing.T) {
	w := newWorkTree(t)
	w.chart("charts/app/charts/child", "")
	w.write("charts/app/charts/child/templates/a.yaml", "")
	w.chart("child", "")
	w.write("child/templates/a.yaml", `{{ fail "from the source" }}`)
	for _, repository := range []string{"https://charts.invalid", "file://../../child"} {
		w.chart("charts/app", "{name: child, version: 2.0.0, repository: '"+repository+"'}")
		w.lints(0)
	}
	w.write(".gitignore", "charts/app/charts/")
	w.Expect(w.lints(1)).To(ContainSubstring("from the source"))
}

func TestOfflineAsksOnlyLoopback(t *testing.T) {
	w := newWorkTree(t)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write([]byte(`{"required": ["wanted"]}`)) }))
	defer server.Close()
	const refusal = "seatrial is offline"
	w.lints(0, "--values", server.URL+"/values.yaml")
	w.Expect(w.lints(2, "--values", "https://files.invalid/values.yaml")).To(ContainSubstring(refusal))
	w.Expect(w.lints(2, "oci://registry.invalid/app")).To(ContainSubstring(refusal))

	w.write("charts/app/values.schema.json", `{"$ref": "`+server.URL+`/schema.json"}`)
	w.Expect(w.lints(1)).To(ContainSubstring("wanted"))
	w.write("charts/app/values.schema.json", `{"$ref": "https://files.invalid/schema.json"}`)
	w.Expect(w.lints(2)).To(ContainSubstring(refusal))

	w.chart("charts/app", "{name: db, version: 1.0.0, repository: 'https://charts.invalid'}")
	w.Expect(w.lints(2)).To(ContainSubstring(refusal))
}

func TestEveryChartBelowAFolderIsTested(t *testing.T) {
	w := newWorkTree(t)
	w.chart("charts/group/deep", "")
	w.chart("packed", "")
	w.write("charts/group/deep/templates/a.yaml", `{{ fail "in the deep one" }}`, "packed/templates/a.yaml", `{{ fail "in the packed one" }}`)
	packed, err := chart.Load("packed", nil)
	w.Expect(err).NotTo(HaveOccurred())
	w.write("charts/packed-1.0.0.tgz", string(packed.Archive()))
	for _, args := range [][]string{nil, {"charts"}} {
		w.Expect(w.lints(1, args...)).To(And(ContainSubstring("in the deep one"), ContainSubstring("in the packed one")))
	}
	w.chart("more/sound", "")
	w.write("more/misnamed/Chart.yml", chartFile("misnamed", ""), "more/misnamed/templates/a.yaml", soundTemplate)
	w.Expect(w.lints(3, "more")).To(ContainSubstring("more/misnamed was not tested"))
}

func TestAListInAMapsOrderRollsThePods(t *testing.T) {
	w := newWorkTree(t)
	w.write("charts/app/values.yaml", "{A: 1, B: 2}", "charts/app/templates/a.yaml", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {
  selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}}, spec: {containers: [{name: a, image: a, env: [
    {{ range keys .Values }}{name: {{ . }}, value: a},{{ end }}]}]}}}}`)
	w.Expect(w.lints(1, "--fail-on=warning")).To(ContainSubstring("needless-rollout"))
}

func TestTheUsersMemoryLimitStands(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "200MiB")
	before := debug.SetMemoryLimit(-1)
	defer collectLess()()
	NewWithT(t).Expect(debug.SetMemoryLimit(-1)).To(Equal(before))
}
