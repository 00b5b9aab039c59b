package chart

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestPrerenderMarksOnlyLabelsThatWouldKeepAPlus(t *testing.T) {
	g := NewWithT(t)
	objects, err := firstInstall(load(g, map[string]string{"templates/a.yaml": `
kind: ConfigMap
metadata:
  name: a
  annotations: {note: {{ .Chart.Version }}}
  labels:
    raw: app-{{ .Chart.Version }}
    safe: app-{{ .Chart.Version | replace "+" "_" }}
    fixed: 1.0.0
`}), "{}").Prerender(testCluster)
	g.Expect(objects, err).To(ConsistOf(HaveField("VersionLabels", ConsistOf("raw"))))
}
