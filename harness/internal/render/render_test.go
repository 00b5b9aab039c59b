package render

import (
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

func load(g *WithT, files map[string]string) *chart.Chart {
	folder := fstest.MapFS{"app/Chart.yaml": {Data: []byte("{apiVersion: v2, name: app, version: 1.0.0}")}}
	for name, text := range files {
		folder["app/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	loaded, err := chart.LoadFS(folder, "app")
	g.Expect(err).NotTo(HaveOccurred())
	return loaded
}

var testCluster = For("v1.34.3")

func firstInstall(c *chart.Chart, values string) Renderer {
	return New(chart.Release{Name: "app", Namespace: "ns", Revision: 1, Chart: c, Values: chart.Values{JSON: []byte(values)}}, testCluster)
}

func (r Renderer) marked() (manifest.Manifest, error) {
	rendering, err := r.Render(0)
	return rendering.Own.Objects, err
}

func TestRenderTellsARevisionInANameFromChance(t *testing.T) {
	g := NewWithT(t)
	objects, err := firstInstall(load(g, map[string]string{
		"templates/_helpers.tpl": `{{ define "job" }}{kind: Job, metadata: {name: "{{ . }}"}}{{ end }}`,
		"templates/NOTES.txt":    "not: [yaml",
		"templates/a.yaml":       `{{ include "job" (print "by-" .Release.Revision) }}`,
		"templates/b.yaml":       `{{ include "job" (randAlpha 9 | lower) }}`,
		"templates/c.yaml":       `{{ include "job" (print .Values.name "-" .Capabilities.KubeVersion.Minor) }}`,
		"crds/d.yaml":            `{kind: CustomResourceDefinition, metadata: {name: d}}`,
	}), `{"name": "on"}`).marked()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(objects).To(HaveExactElements(
		HaveField("FromCRDs", true),
		And(HaveField("Ref", timeline.Ref("Job/by-1")), HaveField("NamedByRevision", true)),
		HaveField("NamedByRevision", false),
		And(HaveField("Ref", timeline.Ref("Job/on-34")), HaveField("NamedByRevision", false)),
	))
}

func TestEitherHelmRendersItsOwnVersionAndTheCRDs(t *testing.T) {
	g := NewWithT(t)
	release := firstInstall(load(g, map[string]string{
		"templates/a.yaml": `{kind: Job, metadata: {name: "{{ trunc 2 .Capabilities.HelmVersion.Version }}-{{ .Values.n }}{{ len (lookup "v1" "Secret" "" "a") }}"}}`,
		"crds/d.yaml":      `{kind: CustomResourceDefinition, metadata: {name: d}}`,
	}), "{}")
	release.Values.Integers = []chart.Integer{{Path: "n", Value: 1000000}}
	for helm4, want := range map[bool]timeline.Ref{false: "Job/v3-10000000", true: "Job/v4-10000000"} {
		release.Helm4 = helm4
		g.Expect(release.marked()).To(HaveExactElements(HaveField("FromCRDs", true), HaveField("Ref", want)))
	}
}

func TestTooManyObjectsAreRefused(t *testing.T) {
	g := NewWithT(t)
	many := load(g, map[string]string{"templates/a.yaml": "{{ range until 10001 }}\n---\nkind: ConfigMap\n{{ end }}{{ lookup `v1` `Pod` `` `` | len | print `#` }}"})
	g.Expect(firstInstall(many, "{}").Vet()).To(MatchError(chart.ErrTooLarge))
}

func TestAnEngineThatAlwaysInstallsLeavesOutWhatOnlyAnUpgradeHas(t *testing.T) {
	g := NewWithT(t)
	release := firstInstall(load(g, map[string]string{
		"templates/a.yaml": named("a{{ .Release.Revision }}"), "templates/b.yaml": "{{ if .Release.IsUpgrade }}" + named("b") + "{{ end }}",
	}), "{}")
	rendering, err := release.at(3).As(lifecycle.Semantics{AlwaysInstalls: true}, nil).Render(0)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(rendering.Own.Objects.Refs()).To(ConsistOf(timeline.Ref("ConfigMap/a1")))
	g.Expect(rendering.Unrendered.Objects.Refs()).To(ConsistOf(timeline.Ref("ConfigMap/b")))
}
