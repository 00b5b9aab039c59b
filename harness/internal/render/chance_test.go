package render

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhatHelmDrawsAlwaysShowsAndRepeats(t *testing.T) {
	for _, action := range []string{
		`keys .Values.map`, `values .Values.map`, `tpl "{{ keys .Values.map | first }}" .`, `randInt 0 2`, `randAlpha 1 | lower`,
		`randAlphaNum 1`, `randNumeric 1`, `randBytes 1`, `shuffle "ab"`, `uuidv4`, `now | unixEpoch`, `htpasswd "a" "b"`,
	} {
		g := NewWithT(t)
		release := firstInstall(load(g, map[string]string{"templates/a.yaml": named("a") + "data: {a: {{ " + action + " | quote }}}"}), `{"map": {"a": 1, "b": 2}}`)
		var first []string
		for range 8 {
			release.Cluster = testCluster.Cached()
			objects, err := release.marked()
			g.Expect(err).NotTo(HaveOccurred(), action)
			g.Expect(objects).To(ConsistOf(HaveField("Random", ConsistOf("data.a"))), action)
			if first == nil {
				first = bodies(objects)
			}
			g.Expect(bodies(objects)).To(Equal(first), action)
		}
	}
}

func TestTheOrderOfAMapShowsInAListAndNotAmongObjects(t *testing.T) {
	g := NewWithT(t)
	objects, err := firstInstall(load(g, map[string]string{
		"templates/a.yaml": `{kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, env: [{{ range keys .Values }}{name: {{ . }} },{{ end }}]}]}}`,
		"templates/b.yaml": "{{ range keys .Values }}\n---\n" + named("{{ . }}") + "data: {a: {{ . }} }\n{{ end }}",
	}), `{"a": 1, "b": 2}`).marked()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(objects).To(HaveExactElements(
		HaveField("Random", ConsistOf("spec.containers[c].env")), HaveField("Random", BeEmpty()), HaveField("Random", BeEmpty()),
	))
}

func TestBrokenValuesAreToldInOneOrder(t *testing.T) {
	g := NewWithT(t)
	const schema = `{"additionalProperties": false, "patternProperties": {"^[a-c]$": {"type": "string"}}}`
	for range 8 {
		release := firstInstall(load(g, map[string]string{"values.schema.json": schema}), `{"a": 1, "b": 1, "c": 1, "p": 1, "q": 1}`)
		g.Expect(release.Vet()).To(MatchError(MatchRegexp(`(?s)'p', 'q'.*/a'.*/b'.*/c'`)))
	}
}
