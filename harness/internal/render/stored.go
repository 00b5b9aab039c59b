package render

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"
	"sync"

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
	if r.isBelow(wellWithin, out) {
		return 0
	}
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

// isBelow is a quick test, which takes the parts that other values share. Packed one by one, they take more room than together.
func (r Renderer) isBelow(limit int, out *output) bool {
	size, err := r.packedChart(roughly)
	if err != nil {
		return false
	}
	// JSON takes six bytes for a character at worst.
	const escaped = 6
	size += base64.StdEncoding.EncodedLen(len(r.Values.JSON))
	for _, file := range out.files {
		if unpacked := base64.StdEncoding.EncodedLen(escaped * len(file.text)); unpacked*len(out.files) < limit/2 {
			size += unpacked
		} else {
			size += file.packed()
		}
	}
	return size < limit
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

// packedChart measures the chart in Helm's record, which leaves out its dependencies.
func (r Renderer) packedChart(how compression) (int, error) {
	m, err := r.mergedHelm3()
	if err != nil {
		return 0, err
	}
	return m.packed.Get(how, func() (int, error) {
		// The files are the same for all choices of subcharts, and hold most of a chart with large CRDs.
		files, err := r.Cluster.Cache.orNew().packed.Get(packedChart{r.Chart.Original().Digest, how}, func() (int, error) {
			return how.size(&helmchart.Chart{Templates: m.chart.Templates, Schema: m.chart.Schema, Files: m.chart.Files})
		})
		rest, restErr := how.size(&helmchart.Chart{Metadata: m.chart.Metadata, Lock: m.chart.Lock, Values: m.chart.Values})
		return files + rest, cmp.Or(err, restErr)
	})
}

// recordSize measures what Helm stores.
func (r Renderer) recordSize(out *output, how compression) (int, error) {
	files, err := r.packedChart(how)
	if err != nil {
		return 0, err
	}
	rest, err := how.size(struct {
		Config   json.RawMessage
		Manifest string
	}{r.Values.JSON, strings.Join(lists.Map(out.files, func(file *renderedFile) string { return file.text }), "")})
	return files + rest, err
}

// quickWriters are kept, since each takes a megabyte.
var quickWriters = sync.Pool{New: func() any {
	const level = 5
	writer, _ := quickflate.NewWriter(nil, level) // the level is valid
	return writer
}}

// size is that of a part of the record as JSON, compressed, and then in base64.
func (c compression) size(part any) (int, error) {
	var packed bytes.Buffer
	var writer io.WriteCloser
	if c == asHelm {
		writer, _ = flate.NewWriter(&packed, flate.BestCompression) // the level is valid
	} else {
		quick := quickWriters.Get().(*quickflate.Writer)
		defer quickWriters.Put(quick)
		quick.Reset(&packed)
		writer = quick
	}
	if err := json.NewEncoder(writer).Encode(part); err != nil {
		return 0, err
	}
	err := writer.Close()
	return base64.StdEncoding.EncodedLen(packed.Len()), err
}
