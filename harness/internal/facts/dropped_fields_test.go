package facts_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/facts"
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
