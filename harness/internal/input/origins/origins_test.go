package origins_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/origins"
	"github.com/seatrial/seatrial/harness/result"
)

func file(name, text string) *origins.File {
	return origins.NewFile(result.ValueLocation{File: name}, func() []byte { return []byte(text) })
}

func tree(g *WithT, text string) map[string]any {
	values, err := chart.ReadValuesFile("", []byte(text))
	g.Expect(err).NotTo(HaveOccurred())
	return values
}

func find(layers origins.Layers, keys ...string) origins.Origin {
	origin, _ := layers.Find(chart.AddressOf(keys...))
	return origin
}

func place(origin origins.Origin) string {
	return fmt.Sprint(origin.File, origin.Flag, ":", origin.Line)
}

func TestTheUppermostLayerSetsAValue(t *testing.T) {
	g := NewWithT(t)
	const text = "# note\na: 1\nb:\n  c: 1\n  d: 1\n  d: 2\nlist:\n  - e: 1\n  - e: 2\n---\na: 1\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	g.Expect(err).NotTo(HaveOccurred())
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), wide} {
		layers := origins.Layers{file("mine", saved).Layer(tree(g, saved)), {Tree: tree(g, "b: {c: 2}"), Place: result.ValueLocation{Flag: "--set"}}}
		g.Expect(place(find(layers, "a"))).To(Equal("mine:11"))
		g.Expect(place(find(layers, "b", "c"))).To(Equal("--set:0"))
		g.Expect(place(find(layers, "b", "d"))).To(Equal("mine:6"))
		item, _ := layers.Find(chart.Address{{Key: "list"}, {Index: 1, IsItem: true}, {Key: "e"}})
		g.Expect(item.ValueLocation).To(Equal(result.ValueLocation{Key: "list[1].e", File: "mine", Line: 9}))
		_, isSet := layers.Find(chart.AddressOf("absent"))
		g.Expect(isSet).To(BeFalse())
	}
}

func TestAnchorsAndTheirCopies(t *testing.T) {
	g := NewWithT(t)
	const text = "shared:\n  pod: &pod\n    size: 1\napi:\n  <<: *pod\nworker: *pod\n"
	layers := origins.Layers{file("mine", text).Layer(tree(g, text))}
	g.Expect(find(layers, "shared").HoldsAnchor()).To(BeTrue())
	g.Expect(find(layers, "worker").HoldsAnchor()).To(BeFalse())
	g.Expect(place(find(layers, "api", "size"))).To(Equal("mine:3"))
	g.Expect(fmt.Sprint(find(layers, "api", "size").Copies())).To(Equal("[shared.pod.size worker.size]"))
}

func TestValuesAreFoundInAllThatMakesADefinition(t *testing.T) {
	g := NewWithT(t)
	releases := file("releases", `kind: HelmRelease
metadata: {name: app}
spec:
  values: {own: 1, patched: 1, substituted: "${A}"}
  parameters:
    - {name: given.key, value: a}
---
kind: HelmRelease
metadata: {name: other}
spec:
  values: {own: 1, held: 1, lost: 2}
---
kind: ConfigMap
data:
  values.yaml: |
    held: 1
`)
	patches := file("patches", `kind: Kustomization
patches:
  - patch: |-
      spec:
        values:
          patched: 2
`)
	layers := origins.Layers{{
		Tree:  tree(g, "{own: 1, patched: 2, held: 1, substituted: b, given: {key: a}, lost: 1}"),
		Place: result.ValueLocation{File: "releases"},
		Passages: func() []origins.Passage {
			return slices.Concat(patches.Of("HelmRelease", "app"), releases.Of("HelmRelease", "app"))
		},
	}}
	for key, want := range map[string]string{
		"own": "releases:4", "substituted": "releases:4", "given": "releases:6", "held": "releases:16", "patched": "patches:6", "lost": "releases:0",
	} {
		g.Expect(place(find(layers, key))).To(Equal(want), key)
	}
}
