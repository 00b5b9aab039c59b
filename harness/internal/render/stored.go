package render

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"

	quickflate "github.com/klauspost/compress/flate"
	helmchart "helm.sh/helm/v3/pkg/chart"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// StoredSize estimates the size of the Secret in which Helm stores the release, in bytes. It is 0 where that is well within the limit.
// Only near the limit does it compress as Helm does, which takes twenty times as long.
func (r Renderer) StoredSize() int {
	const wellWithin, wellBeyond = corev1.MaxSecretSize * 9 / 10, corev1.MaxSecretSize * 4 / 3
	cache, out := r.Cluster.Cache.orNew(), r.output(0)
	// One rendering answers this for all, since they differ by far less than the margins.
	size, _ := cache.roughSizes.Get(r.inputs(), func() (int, error) { return r.recordSize(out, roughly) })
	switch {
	case size < wellWithin:
		return 0
	case size <= wellBeyond:
		size, _ = cache.sizes.Get(sizedOutput{r.inputs(), out.digest}, func() (int, error) { return r.recordSize(out, asHelm) })
	}
	return size
}

// compression is a way to pack the record of a release.
type compression int

const (
	asHelm compression = iota
	// roughly gives up to a tenth more.
	roughly
)

type sizedOutput struct {
	inputs
	digest uint64
}

// packedChart names the files of a chart, compressed in one way.
type packedChart struct {
	origin string
	how    compression
}

// recordSize measures what Helm stores. As in Helm's own record, the chart leaves out its dependencies.
func (r Renderer) recordSize(out *output, how compression) (int, error) {
	m, err := r.mergedHelm3()
	if err != nil {
		return 0, err
	}
	// The files are the same for all values, and hold most of a chart with large CRDs.
	files, err := r.Cluster.Cache.orNew().packed.Get(packedChart{r.inputs().origin, how}, func() (int, error) {
		return how.size(&helmchart.Chart{Templates: m.chart.Templates, Schema: m.chart.Schema, Files: m.chart.Files})
	})
	if err != nil {
		return 0, err
	}
	rendered := strings.Join(lists.Map(out.files, func(file *renderedFile) string { return file.text }), "")
	rest, err := how.size(struct {
		Chart    *helmchart.Chart
		Config   json.RawMessage
		Manifest string
	}{&helmchart.Chart{Metadata: m.chart.Metadata, Lock: m.chart.Lock, Values: m.chart.Values}, r.Values.JSON, rendered})
	return files + rest, err
}

// size is that of a part of the record as JSON, compressed, and then in base64.
func (c compression) size(part any) (int, error) {
	const quickLevel = 5
	var packed bytes.Buffer
	var writer io.WriteCloser
	if c == asHelm {
		writer, _ = flate.NewWriter(&packed, flate.BestCompression) // both levels are valid
	} else {
		writer, _ = quickflate.NewWriter(&packed, quickLevel)
	}
	if err := json.NewEncoder(writer).Encode(part); err != nil {
		return 0, err
	}
	err := writer.Close()
	return base64.StdEncoding.EncodedLen(packed.Len()), err
}
