package apiserver

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// gearsWith is a CRD whose spec has the given schema.
func gearsWith(spec string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gears.example.com}, spec: {
		group: example.com, scope: Namespaced, names: {kind: Gear, plural: gears},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: ` + spec + `}}}}]}}`
}

func TestEqualBodiesShareADryRun(t *testing.T) {
	g, server := NewWithT(t), New("1.34", nil)
	defer emulate(server.minor)()
	first := server.dryRun(parsed(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: Bad}}`))
	again := server.dryRun(parsed(t, "kind: ConfigMap # the same\napiVersion: v1\nmetadata:\n  name: Bad"))
	g.Expect(first.Refusals).To(HaveLen(1))
	g.Expect(&again.Refusals[0]).To(BeIdenticalTo(&first.Refusals[0]))
}

func TestAnotherVersionOrCRDHasADryRunOfItsOwn(t *testing.T) {
	g := NewWithT(t)
	const policy = `{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}`
	g.Expect(New("1.24", nil).Issues(parsed(t, policy))).To(BeEmpty())
	g.Expect(New("1.34", nil).Issues(parsed(t, policy))).To(HaveLen(1))

	gear := parsed(t, `{apiVersion: example.com/v1, kind: Gear, metadata: {name: a}, spec: 7}`)
	g.Expect(New("1.34", manifest.Manifest{parsed(t, gearsWith("{type: integer}"))}).Issues(gear)).To(BeEmpty())
	g.Expect(New("1.34", manifest.Manifest{parsed(t, gearsWith("{type: integer, maximum: 5}"))}).Issues(gear)).To(HaveLen(1))
}
