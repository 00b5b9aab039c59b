package render

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

// settings is YAML that packs about as well as a CRD does.
func settings(lines int) string {
	var text strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for range lines {
		fmt.Fprintf(&text, "# the setting %d has the value %d\n", random.IntN(1000), random.IntN(1000))
	}
	return text.String()
}

func packedAsHelm(g *WithT, r Renderer, manifest string) int {
	loaded, err := r.Chart.Parse()
	g.Expect(err).NotTo(HaveOccurred())
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.NewEncoder(writer).Encode(map[string]any{"chart": loaded, "manifest": manifest})).To(Succeed())
	g.Expect(writer.Close()).To(Succeed())
	return base64.StdEncoding.EncodedLen(packed.Len())
}

func TestStoredSizeIsExactNearTheLimit(t *testing.T) {
	g := NewWithT(t)
	const limit = corev1.MaxSecretSize
	release := func(lines int) Renderer {
		r := firstInstall(load(g, map[string]string{"templates/a.yaml": settings(lines)}), "{}")
		r.Cluster = r.Cluster.Cached()
		return r
	}
	g.Expect(release(40_000).StoredSize()).To(BeZero())
	g.Expect(release(140_000).StoredSize()).To(BeNumerically(">", limit*4/3))

	const lines = 81_000
	want := packedAsHelm(g, release(lines), settings(lines))
	g.Expect(want).To(BeNumerically("~", limit, limit/10))
	g.Expect(release(lines).StoredSize()).To(BeNumerically("~", want, limit/200))
}
