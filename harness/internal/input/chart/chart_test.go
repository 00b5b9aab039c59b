package chart

import (
	"bytes"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/seatrial/seatrial/harness/timeline"
)

func load(g *WithT, files map[string]string) *Chart {
	folder := fstest.MapFS{"app/Chart.yaml": {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0}")}}
	for name, text := range files {
		folder["app/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	loaded, err := LoadFS(folder, "app")
	g.Expect(err).NotTo(HaveOccurred())
	return loaded
}

var testCluster = Capabilities{Kubernetes: "v1.34.3"}

func firstInstall(c *Chart, values string) Release {
	return Release{Name: "app", Namespace: "ns", Revision: 1, Chart: c, Values: Values{JSON: []byte(values)}}
}

func TestPrerenderTellsARevisionInANameFromChance(t *testing.T) {
	g := NewWithT(t)
	objects, err := firstInstall(load(g, map[string]string{
		"templates/_helpers.tpl": `{{ define "job" }}{kind: Job, metadata: {name: "{{ . }}"}}{{ end }}`,
		"templates/NOTES.txt":    "not: [yaml",
		"templates/a.yaml":       `{{ include "job" (print "by-" .Release.Revision) }}`,
		"templates/b.yaml":       `{{ include "job" (randAlpha 9 | lower) }}`,
		"templates/c.yaml":       `{{ include "job" (print .Values.name "-" .Capabilities.KubeVersion.Minor) }}`,
		"crds/d.yaml":            `{kind: CustomResourceDefinition, metadata: {name: d}}`,
	}), `{"name": "on"}`).Prerender(testCluster)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(objects).To(HaveExactElements(
		HaveField("FromCRDs", true),
		And(HaveField("Ref", timeline.Ref("Job/by-1")), HaveField("NamedByRevision", true)),
		HaveField("NamedByRevision", false),
		And(HaveField("Ref", timeline.Ref("Job/on-34")), HaveField("NamedByRevision", false)),
	))
}

func TestWithVersionLeavesTheOriginal(t *testing.T) {
	g := NewWithT(t)
	original := load(g, nil)
	raised, err := original.WithVersion("2.0.0")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(loader.LoadArchive(bytes.NewReader(raised.Archive()))).To(HaveField("Metadata.Version", "2.0.0"))
	g.Expect(raised.Digest).NotTo(Equal(original.Digest))
	g.Expect(original.Version).To(Equal("1.0.0"))
	g.Expect(original.files).To(Equal(load(g, nil).files))
	g.Expect(original.WithVersion("two")).Error().To(MatchError(ContainSubstring(`"two"`)))
}

func TestAMissingDependencyIsNamed(t *testing.T) {
	folder := fstest.MapFS{"app/Chart.yaml": {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: redis}]}")}}
	NewWithT(t).Expect(LoadFS(folder, "app")).Error().To(MatchError(ContainSubstring(`dependency "redis"`)))
}

func TestEitherHelmRendersItsOwnVersionAndTheCRDs(t *testing.T) {
	g := NewWithT(t)
	release := firstInstall(load(g, map[string]string{
		"templates/a.yaml": `{kind: Job, metadata: {name: "{{ trunc 2 .Capabilities.HelmVersion.Version }}-{{ .Values.n }}{{ len (lookup "v1" "Secret" "" "a") }}"}}`,
		"crds/d.yaml":      `{kind: CustomResourceDefinition, metadata: {name: d}}`,
	}), "{}")
	release.Values.Integers = []Integer{{"n", 1000000}}
	for helm4, want := range map[bool]timeline.Ref{false: "Job/v3-10000000", true: "Job/v4-10000000"} {
		release.Helm4 = helm4
		g.Expect(release.Prerender(testCluster)).To(HaveExactElements(HaveField("FromCRDs", true), HaveField("Ref", want)))
	}
}

func TestAValuesFileThatDoesNotParseIsExplainedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n---\nb:\n\tc: sesame\n": "line 4 is indented with a tab",
		"password: *sesame":            "unknown anchor (not shown)",
		"password: !!int sesame":       "cannot decode !!str (not shown)",
		"password: {{sesame}}":         "invalid map key: (not shown)",
	} {
		NewWithT(t).Expect(ReadValuesFile("f.yaml", []byte(text))).Error().To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("sesame")))))
	}
}
