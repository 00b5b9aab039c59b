package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/harness/internal/proptest"
	"github.com/seatrial/seatrial/harness/internal/report"
)

// slots stand for names in a drawn chart. There are few, so that a reference often meets an object.
var slots = []string{"NAME0", "NAME1", "NAME2"}

// drawObjects gives the documents of a chart whose objects need each other, in any phase.
func drawObjects(t *rapid.T) (documents []string) {
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
	container := func() string {
		return pick(
			"envFrom: [{secretRef: {name: "+pick(slots...)+"}}]",
			"env: [{name: A, valueFrom: {configMapKeyRef: {name: "+pick(slots...)+", key: "+pick("a", "b")+"}}}]",
			"env: [{name: DB_URL, value: 'http://"+pick(slots...)+":"+pick("80", "81")+"'}]",
			"ports: [{name: http, containerPort: 80}]\n          readinessProbe: {tcpSocket: {port: "+pick("80", "81")+"}}",
		) + "\n      serviceAccountName: " + pick("default", pick(slots...))
	}
	refs := rapid.Custom(func(t *rapid.T) [2]string {
		kinds := []string{"Job", "Deployment", "Secret", "ConfigMap", "Service", "ServiceAccount"}
		return [2]string{rapid.SampledFrom(kinds).Draw(t, "kind"), rapid.SampledFrom(slots).Draw(t, "name")}
	})
	// The hooks share an event, so that their order matters.
	hook := "helm.sh/hook: " + pick("pre-install", "pre-install,pre-upgrade", "post-install", "pre-upgrade", "post-delete")
	for _, ref := range rapid.SliceOfNDistinct(refs, 6, 12, rapid.ID).Draw(t, "objects") {
		kind, name := ref[0], ref[1]
		phase := pick(
			"a: b", "argocd.argoproj.io/sync-wave: '1'",
			hook, hook, hook+"\n    helm.sh/hook-weight: '-1'", hook+"\n    helm.sh/hook-delete-policy: hook-succeeded",
		)
		switch kind {
		case "Job":
			documents = append(documents, job(name, container(), phase))
		case "Deployment":
			documents = append(documents, strings.ReplaceAll(deployment("", container()), "web", name))
		case "Service":
			spec := "spec: {selector: {app: " + pick(slots...) + "}, ports: [{port: 80, targetPort: " + pick("http", "admin") + "}]}"
			documents = append(documents, object("v1", kind, name, spec, phase))
		case "ServiceAccount":
			documents = append(documents, object("v1", kind, name, "", phase))
		default:
			documents = append(documents, object("v1", kind, name, "data: {a: "+pick("YQ==", "{{ randAlpha 9 | b64enc | quote }}")+"}", phase))
		}
	}
	return documents
}

// predictedFor gives the documents a file each, and the slots these names. It lists the findings, with the slots back in their place.
func predictedFor(t *testing.T, documents, names []string) (findings []string) {
	files := map[string]string{}
	for i, text := range documents {
		for n, name := range names {
			text = strings.ReplaceAll(text, slots[n], name)
		}
		files[fmt.Sprintf("templates/%d.yaml", i)] = text
	}
	file := filepath.Join(t.TempDir(), "report.json")
	_, _, stderr := run(t, "lint", chartOf(t, files), "--report-json", file)
	data, err := os.ReadFile(file)
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), stderr)
	found, err := report.Read(data)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, run := range found.Runs {
		for _, step := range run.Steps {
			for _, f := range step.Findings {
				var objects []string
				for _, ref := range f.Objects {
					objects = append(objects, fmt.Sprint(ref.Kind(), slices.Index(names, ref.Name())))
				}
				slices.Sort(objects)
				findings = append(findings, fmt.Sprintln(run.Engine, step.Action, f.ID, f.Severity, objects))
			}
		}
	}
	slices.Sort(findings)
	return findings
}

func TestFindingsDependOnNeitherTheOrderOfDocumentsNorTheNamesOfObjects(t *testing.T) {
	// Engines order hooks by name, so the other names are in the same order.
	plain := []string{"amber", "birch", "cedar"}
	// No two are nearly the same, since a near miss is rightly taken for a mistake.
	suggestive := rapid.SampledFrom([]string{"app", "db", "init", "job", "migrate", "postgres", "redis", "secret", "test", "x1"})
	withFindings := 0
	proptest.Check(t, func(r *rapid.T) {
		documents := drawObjects(r)
		shuffled := rapid.Permutation(documents).Draw(r, "shuffled")
		names := rapid.SliceOfNDistinct(suggestive, len(slots), len(slots), rapid.ID).Draw(r, "names")
		slices.Sort(names)

		want := predictedFor(t, documents, plain)
		if got := predictedFor(t, []string{strings.Join(shuffled, "")}, names); !slices.Equal(got, want) {
			r.Fatalf("%s\nas it is:\n%s\nshuffled and renamed:\n%s", strings.Join(documents, ""), want, got)
		}
		withFindings += min(len(want), 1)
	})
	NewWithT(t).Expect(withFindings).To(BeNumerically(">", 0))
}
