package gitops

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// nestedAliases is one line that stands for a billion entries.
func nestedAliases() string {
	levels := []string{"l0: &l0 [x]"}
	for i := 1; i <= 9; i++ {
		levels = append(levels, fmt.Sprintf("l%d: &l%[1]d [%s]", i, strings.Repeat(fmt.Sprintf("*l%d, ", i-1), 10)))
	}
	return "{" + strings.Join(levels, ", ") + "}"
}

func TestNestedAliasesAreRefused(t *testing.T) {
	bomb, sound := nestedAliases(), chartRepository()+helmRelease("app", fromCharts)
	patch := "'{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: app}, spec: {values: " + bomb + "}}'"
	fromSecret := chartRepository() + helmRelease("app", fromCharts+", valuesFrom: [{kind: Secret, name: own}]")
	longText := "{a: &a " + strings.Repeat("x", 1<<20) + ", b: [" + strings.Repeat("*a, ", 50) + "]}"
	for name, all := range map[string]files{
		"a loose file":       {"bad.yaml": helmRelease("app", fromCharts+", values: "+bomb)},
		"a resource":         {"kustomization.yaml": "resources: [bad.yaml]", "bad.yaml": helmRelease("app", fromCharts+", values: "+bomb)},
		"a long text":        {"kustomization.yaml": "resources: [bad.yaml]", "bad.yaml": helmRelease("app", fromCharts+", values: "+longText)},
		"an anchor's own":    {"kustomization.yaml": "resources: [bad.yaml]", "bad.yaml": helmRelease("app", fromCharts+", values: &a {b: *a}")},
		"another resource":   {"kustomization.yaml": "resources: [a.yaml, bad.yaml]", "a.yaml": sound, "bad.yaml": object("v1", "Pod", "a", "spec: "+bomb)},
		"an inline patch":    {"apps/a.yaml": sound, "bad.yaml": kustomization("ns/apps", "path: ./apps, patches: [{patch: "+patch+"}]")},
		"a post-renderer":    {"bad.yaml": helmRelease("app", fromCharts+", postRenderers: [{kustomize: {patches: [{patch: "+patch+"}]}}]")},
		"a generator's file": {"kustomization.yaml": "{resources: [a.yaml], secretGenerator: [{name: own, files: [bad.yaml]}]}", "a.yaml": sound, "bad.yaml": bomb},
		"a Secret": {
			"a.yaml": fromSecret, "bad.yaml": object("v1", "Secret", "own", "data: {values.yaml: "+base64.StdEncoding.EncodeToString([]byte(bomb))+"}"),
		},
		"values as text":  {"bad.yaml": application("app", "source: {"+remoteWeb+", helm: {values: '"+bomb+"'}}")},
		"a values file":   {"a.yaml": application("app", "source: {"+here+", path: web, helm: {valueFiles: [/bad.yaml]}}"), "web/Chart.yaml": "", "bad.yaml": bomb},
		"a git generator": {"set.yaml": applicationSet("", "{git: {"+here+", files: [{path: bad.yaml}]}}", "a", ""), "bad.yaml": bomb},
	} {
		r := open(t, all)
		r.Expect(r.problems(".")).To(ContainElement(MatchRegexp(`bad\.yaml.*aliases stand for more than the limit`)), name)
	}
	r := open(t, files{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": chartRepository() + helmRelease("app", fromCharts+", values: {a: &a [1], b: *a}")})
	r.Expect(r.list()).To(ConsistOf(HaveSuffix("{a:[1],b:[1]}")))
}

// linked is a git repository in which link leads to a target, from the root.
func linked(t *testing.T, all files, link, target string) *repository {
	all[".git/HEAD"] = ""
	r := open(t, all)
	link = filepath.Join(r.workspace.Root, link)
	if !filepath.IsAbs(target) {
		target, _ = filepath.Rel(filepath.Dir(link), filepath.Join(r.workspace.Root, target))
	}
	r.Expect(os.MkdirAll(filepath.Dir(link), 0o700)).To(Succeed())
	r.Expect(os.Symlink(target, link)).To(Succeed())
	return r
}

func TestALinkIsFollowedOnlyWithinTheRepository(t *testing.T) {
	const values = "word: marker"
	release := chartRepository() + helmRelease("app", fromCharts+", values: {word: marker}")
	ownChart := func(helm string) string {
		return application("app", "source: {"+here+", path: apps, helm: {"+helm+"}}")
	}
	for name, test := range map[string]struct {
		all           files
		link, content string
	}{
		"a folder of Flux":    {files{"root.yaml": kustomization("ns/root", "path: ./apps")}, "link.yaml", release},
		"a resource":          {files{"root.yaml": kustomization("ns/root", "path: ./apps"), "apps/kustomization.yaml": "resources: [link.yaml]"}, "link.yaml", release},
		"a folder of Argo CD": {files{"root.yaml": application("root", "source: {"+here+", path: apps}")}, "link.yaml", release},
		"a loose file":        {files{"apps/a.yaml": chartRepository()}, "link.yaml", release},
		"valueFiles":          {files{"app.yaml": ownChart("valueFiles: [link.yaml], ignoreMissingValueFiles: true"), "apps/Chart.yaml": ""}, "link.yaml", values},
		"a pattern":           {files{"app.yaml": ownChart("valueFiles: ['l*.yaml']"), "apps/Chart.yaml": ""}, "link.yaml", values},
		"a source's override": {files{"app.yaml": ownChart(""), "apps/Chart.yaml": ""}, ".argocd-source.yaml", "helm: {values: '" + values + "'}"},
		"a git generator":     {files{"set.yaml": applicationSet("", "{git: {"+here+", files: [{path: apps/link.yaml}]}}", "a", "values: 'word: {{word}}'")}, "link.yaml", values},
		"a generator's file": {files{
			"apps/a.yaml":             chartRepository() + helmRelease("app", fromCharts+", valuesFrom: [{kind: ConfigMap, name: own}]"),
			"apps/kustomization.yaml": "{resources: [a.yaml], configMapGenerator: [{name: own, files: [values.yaml], options: {disableNameSuffixHash: true}}]}",
		}, "values.yaml", values},
	} {
		t.Run(name, func(t *testing.T) {
			test.all[".shared/file"], test.all[".git/config"] = test.content, test.content
			r := linked(t, test.all, "apps/"+test.link, ".shared/file")
			r.Expect(r.list()).To(ConsistOf(HaveSuffix("{word:marker}")))
			for _, outside := range []string{filepath.Join(write(t, files{"file": test.content}), "file"), ".git/config"} {
				r := linked(t, test.all, "apps/"+test.link, outside)
				r.Expect(r.list()).To(HaveEach(ContainSubstring("leads out of the repository")), outside)
			}
		})
	}
}

func TestKustomizeClonesNoFolderOfThisMachine(t *testing.T) {
	r := open(t, files{"kustomization.yaml": "resources: [a.yaml, 'file://" + t.TempDir() + "']", "a.yaml": chartRepository() + helmRelease("app", fromCharts)})
	r.workspace.Fetch = &checkout.Fetcher{Loader: source.NewLoader(source.Options{})}
	r.Expect(r.problems(".")).To(ConsistOf(ContainSubstring("leads out of the repository")))
}

func TestOfflineFetchesOnlyFromLoopback(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, chartRepository()+helmRelease("near", fromCharts))
	}))
	defer server.Close()
	r := open(t, files{
		"kustomization.yaml": "resources: [a.yaml, '" + server.URL + "/near.yaml', 'https://far.example.invalid/team/base']",
		"a.yaml":             application("clone", "source: {repoURL: 'https://far.example.invalid/team/other', path: web}"),
	})
	r.workspace.Fetch = &checkout.Fetcher{Loader: source.NewLoader(source.Options{Offline: true}), Offline: true}
	refused := ContainSubstring("offline, so it does not ask far.example.invalid")
	r.Expect(r.list()).To(ConsistOf(refused, refused, HavePrefix("near: /near ")))
}

func TestAnApplicationSetsTemplateIsBounded(t *testing.T) {
	r := open(t, files{"set.yaml": applicationSet("goTemplate: true, ", "{list: {elements: [{id: a}]}}", "{{ len (until 2000000000) }}", "")})
	r.Expect(r.read(".").Releases).To(ConsistOf(HaveField("Problem", MatchError(chart.ErrTooLarge))))
}

func TestAnInflatedChartsKustomizationStaysInside(t *testing.T) {
	outside := filepath.Join(write(t, files{"file": "a: 1"}), "file")
	for _, text := range []string{
		"{helmCharts: [{name: own}], configMapGenerator: [{name: a, files: [" + outside + "]}]}",
		"helmCharts: [{name: own, valuesFile: 'file://" + outside + "'}]",
	} {
		r := open(t, files{"app.yaml": application("app", "source: {"+here+", path: web}"), "web/kustomization.yaml": text, "web/charts/own/Chart.yaml": ""})
		r.Expect(r.problems(".")).To(ConsistOf(ContainSubstring("leads out of the repository")), text)
	}
}
