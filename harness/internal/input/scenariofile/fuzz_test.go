package scenariofile

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/fixtures"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// FuzzParse holds that any bytes are refused with their file's name, or give scenarios that can be planned and written back.
func FuzzParse(f *testing.F) {
	files, _ := fs.Glob(fixtures.FS(), "*.yaml")
	for _, file := range files {
		data, _ := fs.ReadFile(fixtures.FS(), file)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		g := NewWithT(t)
		// With the charts in memory, no input can make it read a file or ask a server.
		scenarios, err := Parse("fixtures/s.yaml", data, checkout{})
		if err != nil {
			g.Expect(err.Error()).To(HavePrefix("fixtures/s.yaml"))
			return
		}
		for _, s := range scenarios {
			planned, err := script.New(script.Files{Scenario: s})
			g.Expect(err).NotTo(HaveOccurred())
			var text bytes.Buffer
			g.Expect(yamlfile.Encode(&text, s)).To(Succeed())
			again, err := Parse(s.File, text.Bytes(), checkout{})
			g.Expect(again, err).To(HaveLen(1))
			g.Expect(script.New(script.Files{Scenario: again[0]})).To(HaveField("Digest", planned.Digest))
		}
	})
}

func TestAnyOneMistypedKeyIsRefusedAtItsLine(t *testing.T) {
	data, err := fs.ReadFile(fixtures.FS(), "incident-1-hook-needs-secret.yaml")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	keys := regexp.MustCompile(`(?m)^[ -]*(name|chart|steps|install|expect|claim|findings|order|absent):`).FindAllSubmatchIndex(data, -1)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		key := keys[random.IntN(len(keys))]
		at := key[2] + random.IntN(key[3]-key[2])
		_, err := Parse("fixtures/s.yaml", slices.Concat(data[:at], []byte("q"), data[at+1:]), checkout{})
		want := fmt.Sprintf(`s.yaml:%d: unknown key "\w+": did you mean %q`, bytes.Count(data[:at], []byte("\n"))+1, data[key[2]:key[3]])
		NewWithT(t).Expect(err).To(MatchError(MatchRegexp(want)))
	}
}
