package chart

import (
	"bytes"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chart/loader"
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
