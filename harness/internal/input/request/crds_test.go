package request

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/result"
)

const poolCRD = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
 "metadata": {"name": "pools.example.com"},
 "spec": {"group": "example.com", "names": {"kind": "Pool", "plural": "pools"}}}
`

func withCRDs(t *testing.T, locations ...string) *Prepared {
	return prepared(t, Request{Charts: []string{"a"}, CRDs: locations}, "helm3")
}

func TestCRDsAreTheSameHoweverTheyWereSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(poolCRD)
	live := strings.NewReplacer(`"name":`, `"uid": "1", "resourceVersion": "2", "name":`,
		`"spec": {`, `"status": {}, "spec": {"conversion": {"strategy": "Webhook"}, `).Replace(poolCRD)
	for name, text := range map[string]string{
		"windows.YML":  "\ufeff" + strings.ReplaceAll("---\n"+poolCRD, "\n", "\r\n"),
		"wide.yaml":    wide,
		"several.yaml": "# a comment\n---\n{kind: ConfigMap}\n---\n" + poolCRD + "---\n",
		"dump.json":    `{"apiVersion": "v1", "kind": "List", "items": [` + live + `]}`,
	} {
		workspace(t, map[string]string{"a/Chart.yaml": "1.0.0", "clean.yaml": poolCRD, "crds/deep/" + name: text})
		want := withCRDs(t, "clean.yaml").Trials[0].Script.Digest
		for _, location := range []string{"crds", "crds/deep/" + name} {
			NewWithT(t).Expect(withCRDs(t, location).Trials[0].Script.Digest).To(Equal(want), name)
		}
		NewWithT(t).Expect(withCRDs(t).Trials[0].Script.Digest).NotTo(Equal(want))
	}
}

func TestARerunAndAWrittenScenarioKeepTheCRDs(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0", "pool.yaml": poolCRD})
	pipe, writer, err := os.Pipe()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(writer.WriteString(poolCRD)).Error().To(Succeed())
	g.Expect(writer.Close()).To(Succeed())
	c := withCRDs(t, "pool.yaml", fmt.Sprintf("/dev/fd/%d", pipe.Fd()))
	g.Expect(pipe.Close()).To(Succeed())

	flags, err := c.Trials[0].ValueFlags(func(string) bool { return false })
	g.Expect(flags, err).To(HaveExactElements("--crds=pool.yaml", HavePrefix("--crds=")))
	g.Expect(os.ReadFile(strings.TrimPrefix(flags[1], "--crds="))).To(BeEquivalentTo(poolCRD))

	written, err := c.portable(c.Trials[0], ".")
	g.Expect(err).NotTo(HaveOccurred())
	again, err := script.New(script.Files{Scenario: written})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(again.Steps).To(HaveLen(len(c.Trials[0].Script.Steps)))
	g.Expect(again.Steps[0].Objects).To(ConsistOf(HaveField("Ref", BeEquivalentTo("CustomResourceDefinition/pools.example.com"))))
}

func TestACRDThatAPrerequisiteBringsIsLeftToIt(t *testing.T) {
	workspace(t, map[string]string{
		"a/Chart.yaml": "1.0.0", "b/Chart.yaml": "1.0.0", "b/templates/pool.yaml": poolCRD,
		".seatrial.yaml": "{apiVersion: seatrial/v1, rules: [{prerequisites: [{chart: b}]}]}",
	})
	NewWithT(t).Expect(withCRDs(t, "b").Trials[0].Script.Steps[:2]).
		To(HaveExactElements(HaveField("Name", "b"), HaveField("Action", result.Install)))
}
