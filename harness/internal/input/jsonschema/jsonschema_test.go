package jsonschema

import (
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/fixtures"
)

func validate(t *testing.T, name, document string) error {
	g := NewWithT(t)
	var text bytes.Buffer
	g.Expect(Write(&text, name)).To(Succeed())
	schema, err := validator.UnmarshalJSON(&text)
	g.Expect(err).NotTo(HaveOccurred())
	compiler := validator.NewCompiler()
	g.Expect(compiler.AddResource("schema.json", schema)).To(Succeed())
	encoded, err := kubeyaml.YAMLToJSON([]byte(document))
	g.Expect(err).NotTo(HaveOccurred())
	value, err := validator.UnmarshalJSON(bytes.NewReader(encoded))
	g.Expect(err).NotTo(HaveOccurred())
	return compiler.MustCompile("schema.json").Validate(value)
}

func TestTheSchemaTakesEveryBuiltInScenario(t *testing.T) {
	files, err := fs.Glob(fixtures.FS(), "*.yaml")
	NewWithT(t).Expect(files, err).NotTo(BeEmpty())
	for _, file := range files {
		text, err := fs.ReadFile(fixtures.FS(), file)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		for document := range strings.SplitSeq(string(text), "\n---\n") {
			NewWithT(t).Expect(validate(t, "scenario", document)).To(Succeed(), file)
		}
	}
}

func TestTheSchemasRefuseMistakes(t *testing.T) {
	g := NewWithT(t)
	const head = "apiVersion: seatrial/v1\nname: a\nchart: b\n"
	for _, rest := range []string{"", "steps: [{instal: {}}]", "steps: [{expect: {claim: stuk}}]", "steps: []\nengines: [helm3+legacy]", "steps: []\ntimeout: 5"} {
		g.Expect(validate(t, "scenario", head+rest)).NotTo(Succeed(), rest)
	}
	g.Expect(validate(t, "config", "{apiVersion: seatrial/v1, rules: [{accept: [{finding: old-pods}]}]}")).To(Succeed())
	g.Expect(validate(t, "config", "{apiVersion: seatrial/v1, rules: [{accept: [{finding: new-pods}]}]}")).NotTo(Succeed())
}

func TestTheReportsSchemaTakesARealOne(t *testing.T) {
	saved, err := os.ReadFile("../../report/testdata/schema-1.json")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(validate(t, "report", string(saved))).To(Succeed())
	NewWithT(t).Expect(validate(t, "report", `{"schemaVersion": 1, "runs": [{"scenario": "s"}]}`)).NotTo(Succeed())
}
