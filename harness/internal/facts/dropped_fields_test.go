package facts_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

func stillStored(t *testing.T, before, after, stored string) []facts.DroppedField {
	var bodies [3]map[string]any
	for i, text := range []string{before, after, stored} {
		NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &bodies[i])).To(Succeed())
	}
	return facts.StillStored(bodies[0], bodies[1], bodies[2])
}

func TestADroppedFieldCountsWhileItIsStoredAsItWas(t *testing.T) {
	for _, c := range []struct {
		before, after, stored string
		pointers              []string
	}{
		{"data: {a: x, b: z}", "data: {a: x}", "data: {a: x, b: z}", []string{"/data/b"}},
		{"data: {a: x, b: z}", "data: {a: x}", "data: {a: x}", nil},
		{"data: {a: x, b: z}", "data: {a: x}", "data: {a: x, b: edited}", nil},
		{"data: {a: x, b: z}", "data: {a: x, b: null}", "data: {a: x, b: z}", nil},
		{"data: {a: x}", "{}", "data: {a: x, others: z}", []string{"/data/a"}},
		{"stringData: {a: x}", "{}", "data: {a: eA==}", []string{"/data/a"}},
		{"metadata: {labels: {a/b~c: x}}", "metadata: {}", "metadata: {labels: {a/b~c: x}}", []string{"/metadata/labels/a~1b~0c"}},
		{"spec: {probe: {port: 1}}", "spec: {}", "spec: {probe: {port: 1, period: 10}}", []string{"/spec/probe"}},
		{"spec: {selector: {}}", "spec: {}", "spec: {selector: {}}", nil},
		// A patch must remove the later entry first.
		{"env: [{name: A}, {name: B}, {name: C}]", "env: [{name: B}]", "env: [{name: X}, {name: A}, {name: B}, {name: C}]", []string{"/env/3", "/env/1"}},
		{"ports: [{port: 80, name: a}]", "ports: [{port: 80, name: b}]", "ports: [{port: 80, name: b}]", nil},
		{"args: [a, b]", "args: [a]", "args: [a]", nil},
	} {
		var pointers []string
		for _, field := range stillStored(t, c.before, c.after, c.stored) {
			pointers = append(pointers, field.Pointer)
		}
		NewWithT(t).Expect(pointers).To(Equal(c.pointers), "%s to %s", c.before, c.after)
	}
}

func TestAManagerHoldsADroppedFieldByItsKeyOrWithItsParent(t *testing.T) {
	const before = "spec: {env: [{name: A, value: x}, {name: B}]}"
	g, field := NewWithT(t), stillStored(t, before, "spec: {env: [{name: B}]}", before)[0]
	g.Expect(field.Path).To(Equal("spec.env[A]"))
	for set, held := range map[string]bool{
		`{"f:spec":{"f:env":{"k:{\"name\":\"A\"}":{".":{},"f:value":{}}}}}`: true,
		`{"f:spec":{"f:env":{}}}`:                        true,
		`{"f:spec":{"f:env":{"k:{\"name\":\"B\"}":{}}}}`: false,
		`{"f:status":{}}`:                                false,
		`{}`:                                             false,
		``:                                               false,
	} {
		g.Expect(field.IsIn([]byte(set))).To(Equal(held), set)
	}
}

// FuzzFieldPaths holds the paths of two forms of an object to what their users take for granted.
func FuzzFieldPaths(f *testing.F) {
	f.Add("{kind: Secret, data: {a: eA==, b: eA==}, stringData: {a: z}}", "{kind: Secret, data: {a: eA==}}")
	f.Add("{spec: {a.b: x, a: {b: z}, 'c[d]': {e: 1}, c: [{name: d, e: 2}]}}", "{spec: {a: null, c: []}}")
	f.Add("{metadata: {labels: {a/b~c: x}}, spec: {env: [{name: A}, {name: B, value: x}, {port: 1}]}}", "{spec: {env: [{name: B}]}}")
	f.Add("{apiVersion: v1, kind: Pod, spec: {containers: [{name: 'a](', env: [{name: A}, {name: A}], prots: 1}]}}", "{kind: Pod}")
	f.Fuzz(func(t *testing.T, one, other string) {
		objects, err := manifest.Parse(one+"\n---\n"+other, "")
		if err != nil || len(objects) != 2 {
			return
		}
		g, before, after := NewWithT(t), objects[0], objects[1]
		g.Expect(manifest.FieldsOf(before.Body.DeepCopy().Object)).To(Equal(before.Fields), "one body has one set of fields")
		g.Expect(before.Fields.Drifted(before.Fields)).To(BeEmpty())
		differences := before.Fields.Differences(after.Fields)
		g.Expect(after.Fields.Differences(before.Fields)).To(ConsistOf(differences))
		g.Expect(differences).To(ContainElements(before.Fields.Drifted(after.Fields)), "only what differs has drifted")
		for path := range before.Fields {
			g.Expect(manifest.IsWithin(path, append(slices.Collect(maps.Keys(before.Body.Object)), "data")...)).To(BeTrue(), path)
		}
		for _, issue := range apiserver.New("", nil).Issues(before) {
			g.Expect(regexp.Compile(issue.Refusal)).NotTo(BeNil(), issue.Problem)
		}
		expectRemovable(g, before.Body.Object, after.Body.Object)
	})
}

// expectRemovable sends the patch that handover-keeps-field advises, which must leave no dropped field.
func expectRemovable(g *WithT, before, after map[string]any) {
	stored := maps.Clone(before)
	delete(stored, "stringData") // no cluster has it
	g.Expect(facts.StillStored(before, before, stored)).To(BeEmpty())
	document, _ := json.Marshal(stored)
	for _, field := range facts.StillStored(before, after, stored) {
		operation, _ := json.Marshal([]map[string]string{{"op": "remove", "path": field.Pointer}})
		patch, err := jsonpatch.DecodePatch(operation)
		g.Expect(err).NotTo(HaveOccurred())
		document, err = patch.Apply(document)
		g.Expect(err).NotTo(HaveOccurred(), field.Pointer)
	}
	var patched map[string]any
	g.Expect(kjson.Unmarshal(document, &patched)).To(Succeed())
	g.Expect(facts.StillStored(before, after, patched)).To(BeEmpty())
}
