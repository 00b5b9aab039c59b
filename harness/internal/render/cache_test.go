package render

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/timeline"
)

func named(name string) string { return "kind: ConfigMap\nmetadata:\n  name: " + name + "\n" }

func TestACacheNeverGivesAnotherStepsRendering(t *testing.T) {
	stored := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "db", "namespace": "ns"}}}
	for action, change := range map[string]func(*Renderer){
		`.Release.Revision`:                          func(r *Renderer) { r.Revision = 2 },
		`$.Release.IsUpgrade`:                        func(r *Renderer) { r.Revision = 2 },
		`index .Release "IsInstall"`:                 func(r *Renderer) { r.Revision = 2 },
		`toJson .Release | sha256sum`:                func(r *Renderer) { r.Revision = 2 },
		`tpl .Values.text .`:                         func(r *Renderer) { r.Revision = 2 },
		`.Chart.Version`:                             func(r *Renderer) { r.Chart = r.Chart.WithBuildMetadata() },
		`.Capabilities.HelmVersion.Version`:          func(r *Renderer) { r.Helm4 = true },
		`.Capabilities.APIVersions.Has "example/v1"`: func(r *Renderer) { r.Cluster.APIVersions = []string{"example/v1"} },
		`len (lookup "v1" "Secret" "ns" "db")`:       func(r *Renderer) { r.Cluster.Objects = append(r.Cluster.Objects, stored) },
		`len (lookup "v1" "Secret" "" "")`:           func(r *Renderer) { r.Cluster.Objects = append(r.Cluster.Objects, stored) },
	} {
		g, values := NewWithT(t), `{}`
		if action == `tpl .Values.text .` {
			values = `{"text": "{{ .Release.Revision }}"}`
		}
		release := firstInstall(load(g, map[string]string{"templates/a.yaml": named("a{{ " + action + " }}")}), values)
		release.Cluster = testCluster.Cached()
		before, err := release.Draw(0)
		g.Expect(err).NotTo(HaveOccurred(), action)
		change(&release)
		g.Expect(release.Draw(0)).To(ConsistOf(HaveField("Ref", Not(Equal(before[0].Ref)))), action)
	}
}

func TestACacheSparesARenderingThatCouldNotDiffer(t *testing.T) {
	g := NewWithT(t)
	release := firstInstall(load(g, map[string]string{"templates/a.yaml": named("{{ .Release.Name }}{{ randAlpha 9 }}")}), `{}`)
	release.Cluster = testCluster.Cached()
	first, err := release.Draw(0)
	g.Expect(err).NotTo(HaveOccurred())
	release.Revision = 2
	g.Expect(release.Draw(0)).To(ConsistOf(HaveField("Ref", first[0].Ref)))
	g.Expect(release.Draw(1)).To(ConsistOf(HaveField("Ref", Not(Equal(first[0].Ref)))))
}

func TestTwoRenderingsAreNeverMadeInTheSameSecond(t *testing.T) {
	g := NewWithT(t)
	objects, err := firstInstall(load(g, map[string]string{
		"templates/a.yaml": named("a") + `data: {at: {{ now | unixEpoch | quote }}, word: {{ "now" }}, key: a{{ .Values.now }}}`,
	}), `{}`).marked()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(objects).To(ConsistOf(HaveField("Random", ConsistOf("data.at"))))
}

func TestTemplatesThatChangeTheValuesDoNotReachTheNextRendering(t *testing.T) {
	g := NewWithT(t)
	release := firstInstall(load(g, map[string]string{
		"values.yaml":      "deep: {name: a}",
		"templates/a.yaml": named(`{{ .Values.deep.name }}{{ $_ := set .Values.deep "name" "b" }}`),
	}), `{}`)
	release.Cluster = testCluster.Cached()
	for draw := range 2 {
		g.Expect(release.Draw(draw)).To(ConsistOf(HaveField("Ref", timeline.Ref("ConfigMap/a"))))
	}
}

func TestTheServedAPIsAreThoseOfAStockCluster(t *testing.T) {
	NewWithT(t).Expect(testCluster.Served()).To(And(
		ContainElements("v1", "v1/Secret", "apps/v1/Deployment", "policy/v1/PodDisruptionBudget", "apiextensions.k8s.io/v1"),
		Not(ContainElement(BeElementOf("policy/v1beta1", "extensions/v1beta1", "batch/v1beta1/CronJob"))),
	))
}

// Each chart has a template that two renderings could take for steady, or one that needs another which is.
func TestSparingSteadyTemplatesChangesNoRendering(t *testing.T) {
	stored := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "db", "namespace": "ns"}}}
	const revision, found = `{{ .Release.Revision }}`, `{{ len (lookup "v1" "Secret" "ns" "db") }}`
	for name, templates := range map[string][2]string{
		"the version":           {named("a{{ .Chart.Version }}"), named("b{{ .Chart.Version | sha256sum }}")},
		"an included file":      {named("a"), named(`b` + revision + `{{ include (print .Template.BasePath "/a.yaml") . | sha256sum }}`)},
		"an included lookup":    {named("a" + found), named(`b{{ include (print .Template.BasePath "/a.yaml") . | sha256sum }}`)},
		"a later include":       {named("a"), named(`b{{ if lookup "v1" "Secret" "ns" "db" }}{{ include (print .Template.BasePath "/a.yaml") . | sha256sum }}{{ end }}`)},
		"a named template":      {`{{ define "x" }}x{{ end }}` + named("a"), named(`b` + revision + `{{ include "x" . }}`)},
		"a value that is set":   {named("a" + revision + "{{ .Values.x }}"), `{{ $_ := set .Values "x" "x" }}` + named("b")},
		"a lookup that is set":  {named("a{{ .Values.x }}"), `{{ if lookup "v1" "Secret" "ns" "db" }}{{ $_ := set .Values "x" "x" }}{{ end }}` + named("b")},
		"a scope that is set":   {named("a" + revision + "{{ .x }}"), `{{ $_ := set $ "x" "x" }}` + named("b")},
		"a release that is set": {named("a" + revision + "{{ .Release.Name }}"), `{{ $_ := set .Release "Name" "x" }}` + named("b")},
		"a Helm 3 upgrade":      {named(`a{{ and .Release.IsUpgrade (hasPrefix "v3" .Capabilities.HelmVersion.Version) }}`), named("b")},
		"a late revision":       {named(`a{{ gt .Release.Revision 2 }}`), named("b")},
		"one API of two":        {named(`a{{ and (.Capabilities.APIVersions.Has "a.example/v1") (not (.Capabilities.APIVersions.Has "b.example/v1")) }}`), named("b")},
	} {
		g := NewWithT(t)
		first := firstInstall(load(g, map[string]string{"templates/a.yaml": templates[0], "templates/b.yaml": templates[1]}), `{}`)
		raised, err := first.Chart.Raised()
		g.Expect(err).NotTo(HaveOccurred())
		cache := newCache()
		for variant := range 48 {
			release := first
			release.Revision, release.Helm4 = 1+variant/16, variant&1 != 0
			if variant&2 != 0 {
				release.Chart = raised
			}
			if variant&4 != 0 {
				release.Cluster.Objects = []*unstructured.Unstructured{stored}
			}
			if variant&8 != 0 && name == "one API of two" {
				release.Cluster.APIVersions = []string{"a.example/v1"}
			}
			whole, err := release.Draw(0)
			g.Expect(err).NotTo(HaveOccurred(), name)
			release.Cluster.Cache = cache
			spared, err := release.Draw(0)
			g.Expect(err).NotTo(HaveOccurred(), name)
			g.Expect(spared.Refs()).To(Equal(whole.Refs()), "%s, variant %d", name, variant)
		}
	}
}
