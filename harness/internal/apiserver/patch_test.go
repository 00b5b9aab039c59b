package apiserver_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func parsedObject(t *testing.T, text string, args ...any) manifest.Object {
	objects, err := manifest.Parse(fmt.Sprintf(text, args...), "templates/a.yaml")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return objects[0]
}

func TestEachPatchFromTheClientKeepsWhatItsOwnClientKeeps(t *testing.T) {
	const object = "{apiVersion: %s, kind: %s, metadata: {name: a}, data: {%s}}"
	server := apiserver.New("v1.34.0", nil)
	for _, c := range []struct {
		apiVersion, kind string
		method           apiserver.Method
		edited           string
	}{
		{"v1", "ConfigMap", apiserver.ThreeWay, "chart"},
		{"v1", "ConfigMap", apiserver.ClientSide, "chart"},
		{"example.com/v1", "Widget", apiserver.ThreeWay, "hand"}, // Helm compares only its two revisions
		{"example.com/v1", "Widget", apiserver.ClientSide, "chart"},
	} {
		old := parsedObject(t, object, c.apiVersion, c.kind, "edited: chart, dropped: a, nulled: a")
		next := parsedObject(t, object, c.apiVersion, c.kind, "edited: chart, nulled: null, added: a")
		state := server.After(apiserver.Absent(old), apiserver.Write{Body: old.Body, Method: c.method})
		state = server.Amended(state, apiserver.Amendment{Patch: `{"data": {"edited": "hand", "foreign": "a"}}`})
		state = server.After(state, apiserver.Write{Body: next.Body, Method: c.method, Original: old.Body})
		NewWithT(t).Expect(state.Stored.Object["data"]).To(Equal(map[string]any{"edited": c.edited, "foreign": "a", "added": "a"}), "%+v", c)
	}
}

func TestAPatchThatCannotBeMergedQuotesNoValue(t *testing.T) {
	const template = "{apiVersion: v1, kind: PodTemplate, metadata: {name: a}, template: {spec: {containers: [{name: a, image: a, env: [%s]}]}}}"
	old := parsedObject(t, template, "{name: A, value: one}, {name: B, value: one}, {name: A, value: two}")
	next := parsedObject(t, template, "{name: A, value: hunter1}, {name: B, value: hunter2}, {name: A, value: hunter3}")
	g, server := NewWithT(t), apiserver.New("v1.34.0", nil)
	refusals := server.After(server.Created(old), apiserver.Write{Body: next.Body, Method: apiserver.ThreeWay, Original: old.Body}).Refusals
	g.Expect(refusals).To(ConsistOf(Satisfy(apiserver.Refusal.IsUnmergeable)))
	g.Expect(fmt.Sprint(refusals)).NotTo(ContainSubstring("hunter"))
}

func TestOneWriteIsAnsweredOnceForEachVersion(t *testing.T) {
	g, o := NewWithT(t), parsedObject(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}", "a")
	created := apiserver.New("v1.34.0", nil).Created(o)
	g.Expect(apiserver.New("v1.34.3", nil).Created(o)).To(BeIdenticalTo(created))
	g.Expect(apiserver.New("v1.33.0", nil).Created(o)).NotTo(BeIdenticalTo(created))
}
