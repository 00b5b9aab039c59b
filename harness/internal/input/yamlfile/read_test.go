package yamlfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAFileOfTooManyEntriesIsRefusedBeforeItIsParsed(t *testing.T) {
	const size = 4 << 20
	for _, shape := range [][2]string{{"[", "1,"}, {"", "- a\n"}, {"", "-\n"}, {"", "a: b\r\n"}, {"", "? a\n"}, {"", "- - - - a\n"}} {
		text := []byte(shape[0] + strings.Repeat(shape[1], size/len(shape[1])))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Parse("big.yaml", text)
		runtime.ReadMemStats(&after)
		NewWithT(t).Expect(err).To(MatchError(HavePrefix("big.yaml: the file has more than the limit of 500000 entries")), shape[1])
		NewWithT(t).Expect(after.TotalAlloc-before.TotalAlloc).To(BeNumerically("<", 3*size), shape[1])
	}
}

func TestALongTextIsOneEntry(t *testing.T) {
	NewWithT(t).Expect(Parse("big.yaml", []byte("text: |\n"+strings.Repeat("  - a: b, c\n", MaxNodes)))).To(HaveLen(1))
	NewWithT(t).Expect(Parse("big.yaml", []byte(`text: "\"`+strings.Repeat("a,", 2*MaxNodes)+`"`))).To(HaveLen(1))
}

func TestAFileIsNotReadPastTheLimit(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "big.yaml")
	g.Expect(os.WriteFile(path, nil, 0o600)).To(Succeed())
	g.Expect(os.Truncate(path, 10*MaxBytes)).To(Succeed())
	data, err := ReadFile(path)
	g.Expect(len(data), err).To(Equal(MaxBytes + 1))
	g.Expect(Parse("big.yaml", data)).Error().To(MatchError("big.yaml: the file is larger than the limit of 8 MiB"))
}
