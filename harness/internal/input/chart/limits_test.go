package chart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func packed(g *WithT, files map[string]string) []byte {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	writer := tar.NewWriter(compressed)
	files["app/Chart.yaml"] = "{apiVersion: v2, name: app, version: 1.0.0}"
	for name, text := range files {
		g.Expect(writer.WriteHeader(&tar.Header{Name: name, Size: int64(len(text))})).To(Succeed())
		g.Expect(writer.Write([]byte(text))).To(Equal(len(text)))
	}
	g.Expect(errors.Join(writer.Close(), compressed.Close())).To(Succeed())
	return archive.Bytes()
}

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	g := NewWithT(t)
	g.Expect(LoadArchive(make([]byte, MaxArchive+1))).Error().To(MatchError(ErrTooLarge))
	g.Expect(LoadArchive(packed(g, map[string]string{"app/big": strings.Repeat("0", 6<<20)}))).Error().To(MatchError(ContainSubstring("larger than the maximum")))
	g.Expect(LoadArchive(packed(g, map[string]string{"app/../../outside": ""}))).Error().To(MatchError(ContainSubstring("parent directory")))

	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	g.Expect(ReadValuesFile("v.yaml", []byte(bomb))).Error().To(MatchError(ContainSubstring("aliasing")))
	g.Expect(ReadValuesFile("v.yaml", []byte("a: "+strings.Repeat("[", 20000)))).Error().To(MatchError(ContainSubstring("depth")))
}
