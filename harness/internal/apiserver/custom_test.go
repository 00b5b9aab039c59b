package apiserver

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

const poolCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pool, plural: pools}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, properties: {size: {type: integer}}}
            spec:
              type: object
              x-kubernetes-validations: [{rule: "!has(self.min) || self.min <= self.size", message: min is above size}]
              properties:
                mode: {type: string, enum: ["Off", Auto]}
                note: {type: string, maxLength: 20}
                min: {type: integer}
                size: {type: integer, default: 3}
                tier: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: tier is fixed}]}
                zones: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
    - {name: v1beta1, served: true, storage: false, deprecated: true, schema: *schema}
    - {name: v1alpha1, served: false, storage: false, schema: *schema}
`

// poolCRDWith takes pairs of an old text and a new one.
func poolCRDWith(t *testing.T, changes ...string) manifest.Object {
	t.Helper()
	return parsed(t, strings.NewReplacer(changes...).Replace(poolCRD))
}

func poolServer(t *testing.T, changes ...string) Server {
	t.Helper()
	return New("1.34", manifest.Manifest{poolCRDWith(t, changes...)})
}

func poolWith(t *testing.T, version, fields string) *unstructured.Unstructured {
	t.Helper()
	return parsed(t, fmt.Sprintf("{apiVersion: example.com/%s, kind: Pool, metadata: {name: a}, %s}", version, fields)).Body
}

func byHelm(method Method, body *unstructured.Unstructured) Write {
	return Write{Body: body, Method: method, Manager: "helm"}
}

// verdict gives each refusal's reason and field.
func verdict(answer Answer) string {
	return strings.Join(lists.Map(answer.Refusals, func(r Refusal) string { return strings.TrimSpace(string(r.Reason) + " " + r.Field) }), ", ")
}

func TestACustomResourceIsHeldToItsSchema(t *testing.T) {
	server := poolServer(t)
	for spec, want := range map[string]struct{ whole, serverSide string }{
		"mode: Auto, min: 3":         {},
		"extra: {any: [thing]}":      {},
		"mode: auto":                 {"invalid spec.mode", "invalid spec.mode"},
		"mode: Off":                  {"invalid spec.mode", "malformed .spec.mode"},
		"mode: null":                 {"", "invalid spec.mode"},
		"moed: Auto":                 {"", "unknown-field .spec.moed"},
		"min: 4":                     {"invalid spec", "invalid spec"},
		"size: -1":                   {"invalid .spec.size", "invalid .spec.size"},
		"zones: [a, a]":              {"invalid spec.zones[1]", "malformed .spec.zones"},
		"template: {apiVersion: v1}": {"invalid spec.template.kind", "invalid spec.template.kind"},
	} {
		for method, want := range map[Method]string{Whole: want.whole, ServerSide: want.serverSide} {
			got, _, _ := strings.Cut(verdict(server.Write(nil, byHelm(method, poolWith(t, "v1", "spec: {"+spec+"}")))), ",")
			NewWithT(t).Expect(got).To(Equal(want), "%s, sent %s", spec, method)
		}
	}
}

func TestAStoredCustomResourceIsPrunedAndHasItsDefaults(t *testing.T) {
	g := NewWithT(t)
	answer := poolServer(t).Write(nil, byHelm(Whole, poolWith(t, "v1", "spec: {moed: Auto, mode: null}, status: {size: 1}")))
	g.Expect(answer.Dropped).To(ConsistOf("spec.moed"))
	g.Expect(answer.Schemaless).To(BeFalse())
	g.Expect(answer.Stored.Object).To(HaveKeyWithValue("spec", map[string]any{"size": int64(3)}))
	g.Expect(answer.Stored.Object).NotTo(HaveKey("status"))
}

func TestAClusterScopedResourceLosesItsNamespace(t *testing.T) {
	body := poolWith(t, "v1", "spec: {}")
	body.SetNamespace("shop")
	NewWithT(t).Expect(poolServer(t, "Namespaced", "Cluster").Write(nil, byHelm(Whole, body)).Stored.GetNamespace()).To(BeEmpty())
}

func TestATransitionRuleHoldsAcrossVersionsUnlessAWebhookConverts(t *testing.T) {
	hooked := poolServer(t, "  scope:", `  conversion:
    {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b}}}}
  scope:`)
	for _, method := range []Method{Whole, ServerSide} {
		g, server := NewWithT(t), poolServer(t)
		stored := server.Write(nil, byHelm(method, poolWith(t, "v1beta1", "spec: {tier: gold}"))).Stored
		g.Expect(server.Write(stored, byHelm(method, poolWith(t, "v1", "spec: {tier: gold, min: 1}"))).Refusals).To(BeEmpty())

		changed := byHelm(method, poolWith(t, "v1", "spec: {tier: iron}"))
		g.Expect(server.Write(stored, changed).Refusals).To(ConsistOf(HaveField("Detail", "tier is fixed")))
		g.Expect(hooked.Write(stored, changed)).To(And(HaveField("Refusals", BeEmpty()), HaveField("Schemaless", false)))
	}
}

func TestAStricterSchemaSparesWhatDoesNotChangeFrom130(t *testing.T) {
	g, strict := NewWithT(t), manifest.Manifest{poolCRDWith(t, "maxLength: 20", "maxLength: 2")}
	stored := poolServer(t).Write(nil, byHelm(Whole, poolWith(t, "v1", "spec: {note: long}"))).Stored
	same := byHelm(Whole, poolWith(t, "v1", "spec: {note: long, min: 1}"))
	g.Expect(verdict(New("1.30", strict).Write(stored, same))).To(BeEmpty())
	g.Expect(verdict(New("1.29", strict).Write(stored, same))).To(HavePrefix("invalid spec.note"))
	g.Expect(verdict(New("1.34", strict).Write(stored, byHelm(Whole, poolWith(t, "v1", "spec: {note: longer}"))))).
		To(HavePrefix("invalid spec.note"))
}

func TestANumberMustFitItsFormatFrom136(t *testing.T) {
	g, crds := NewWithT(t), manifest.Manifest{poolCRDWith(t, "min: {type: integer}", "min: {type: integer, format: int32}")}
	huge := byHelm(Whole, poolWith(t, "v1", "spec: {min: -3000000000}"))
	g.Expect(New("1.35", crds).Write(nil, huge).Refusals).To(BeEmpty())
	g.Expect(New("1.36", crds).Write(nil, huge).Refusals).NotTo(BeEmpty())
}

func TestAVersionIsServedDeprecatedOrUnserved(t *testing.T) {
	g := NewWithT(t)
	write := func(version string) Answer {
		return poolServer(t).Write(nil, byHelm(Whole, poolWith(t, version, "spec: {}")))
	}
	g.Expect(write("v1").Warnings).To(BeEmpty())
	g.Expect(write("v1beta1").Warnings).To(ConsistOf("example.com/v1beta1 Pool is deprecated; use example.com/v1 Pool"))
	g.Expect(verdict(write("v1alpha1"))).To(Equal("unserved apiVersion"))
	g.Expect(verdict(write("v2"))).To(Equal("unserved apiVersion"))
}

func TestAnInvalidCRDIsRefusedAndJudgesNothing(t *testing.T) {
	for old, mistake := range map[string]string{
		"self == oldSelf":          "self ==",
		"{type: integer}":          "{type: int}",
		"default: 3":               "default: three",
		"items: {type: string}":    "items: [{type: string}]",
		"schema: *schema":          "schema: null",
		"storage: true":            "storage: maybe",
		"apiextensions.k8s.io/v1":  "apiextensions.k8s.io/v1beta1",
		"self.min <= self.size":    "[self.min].sort() == [1]", // a function that only later versions take
		"  versions:\n    - name:": "  version:\n    - name:",
	} {
		g, crd := NewWithT(t), poolCRDWith(t, old, mistake)
		server := New("1.31", manifest.Manifest{crd})
		g.Expect(server.Write(nil, byHelm(Whole, crd.Body)).Refusals).NotTo(BeEmpty(), mistake)
		g.Expect(server.Write(nil, byHelm(ServerSide, poolWith(t, "v1", "spec: {tier: 1}")))).
			To(And(HaveField("Refusals", BeEmpty()), HaveField("Schemaless", true)), mistake)
	}
}

func TestAMistakeInACRDIsNamedAsTheChartWritesIt(t *testing.T) {
	NewWithT(t).Expect(New("1.34", nil).Issues(poolCRDWith(t, "self == oldSelf", "self =="))).To(ConsistOf(HaveField("Field",
		"spec.versions[v1].schema.openAPIV3Schema.properties.spec.properties.tier.x-kubernetes-validations[0].rule")))
}

func TestACRDKeepsItsStoredVersionsItsScopeAndItsKind(t *testing.T) {
	for _, method := range []Method{Whole, ServerSide} {
		g, server := NewWithT(t), New("1.34", nil)
		stored := server.Write(nil, byHelm(method, poolCRDWith(t).Body)).Stored
		update := func(changes ...string) string {
			return verdict(server.Write(stored, byHelm(method, poolCRDWith(t, changes...).Body)))
		}
		g.Expect(update("v1alpha1", "v2")).To(BeEmpty())
		g.Expect(update("name: v1\n", "name: v2\n")).To(Equal("invalid status.storedVersions[0]"))
		g.Expect(update("Namespaced", "Cluster")).To(Equal("invalid spec.scope"))
		g.Expect(update("kind: Pool", "kind: Pond")).To(Equal("invalid spec.names.kind"))
	}
}

func TestAKindWithNoSchemaHasItsMetadataChecked(t *testing.T) {
	for _, c := range []struct{ apiVersion, metadata, whole, serverSide string }{
		{"example.com/v1", "name: a", "", ""},
		{"example.com/v1", "name: a, annnotations: {a: b}", "", "unknown-field .metadata.annnotations"},
		{"example.com/v1", "name: a, labels: {a: 1}", "malformed", "malformed .metadata.labels.a"},
		{"example.com/v1", "name: a, labels: {a: b+c}", "invalid metadata.labels", "invalid metadata.labels"},
		{"example.com/v1", "name: My_Pool", "invalid metadata.name", "invalid metadata.name"},
		{"user.openshift.io/v1", "name: My_Pool", "", ""},
	} {
		body := parsed(t, fmt.Sprintf("{apiVersion: %s, kind: Pool, metadata: {%s}, spec: {a: [1, b, null]}}", c.apiVersion, c.metadata)).Body
		for method, want := range map[Method]string{Whole: c.whole, ServerSide: c.serverSide} {
			g, answer := NewWithT(t), New("1.34", nil).Write(nil, byHelm(method, body))
			g.Expect(verdict(answer)).To(Equal(want), "%s, sent %s", c.metadata, method)
			g.Expect(answer.Schemaless).To(BeTrue())
		}
	}
}
