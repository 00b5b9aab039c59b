package manual

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/jsonschema"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

// marker ends the written part of a page. All after it is generated.
const marker = "<!-- make docs writes the rest of this page -->"

func TestPublishedSchemasAreCurrent(t *testing.T) {
	g := NewWithT(t)
	for _, name := range jsonschema.Names() {
		var want bytes.Buffer
		g.Expect(jsonschema.Write(&want, name)).To(Succeed())
		file := "../../../../docs/schemas/" + name + ".json"
		if *update {
			g.Expect(os.WriteFile(file, want.Bytes(), 0o644)).To(Succeed())
		}
		g.Expect(os.ReadFile(file)).To(MatchJSON(want.Bytes()), "%s is out of date: run make docs", file)
	}
}

func TestGeneratedDocsAreCurrent(t *testing.T) {
	g := NewWithT(t)
	catalogue, err := scenariofile.Catalogue()
	g.Expect(err).NotTo(HaveOccurred())
	table, err := Compatibility(catalogue, os.DirFS("../../../../fixtures/recordings"))
	g.Expect(err).NotTo(HaveOccurred())

	for page, generated := range map[string]string{"compatibility.md": table, "findings.md": Findings()} {
		file := "../../../../docs/" + page
		have, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		written, _, found := strings.Cut(string(have), marker)
		g.Expect(found).To(BeTrue(), page+" has no marker")
		want := written + marker + "\n\n" + generated + "\n"
		if *update {
			g.Expect(os.WriteFile(file, []byte(want), 0o644)).To(Succeed())
			continue
		}
		g.Expect(string(have)).To(Equal(want), page+" is out of date: run make docs")
	}
}
