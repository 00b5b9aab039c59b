package render

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v3/pkg/chart"
	corev1 "k8s.io/api/core/v1"
)

// StoredSize estimates the size of the Secret in which Helm stores the release, in bytes. It is 0 where that is well within the limit.
func (r Renderer) StoredSize() int {
	const wellWithin = corev1.MaxSecretSize * 9 / 10
	cache, out := r.Cluster.Cache.orNew(), r.output(0)
	// One rendering answers this for all, since they differ by far less than the margin.
	isSmall, _ := cache.small.Get(r.inputs(), func() (bool, error) {
		record, err := r.record(out)
		return base64.StdEncoding.EncodedLen(len(record)) < wellWithin || packedSize(record, gzip.BestSpeed) < wellWithin, err
	})
	if isSmall {
		return 0
	}
	size, _ := cache.sizes.Get(out, func() (int, error) {
		record, err := r.record(out)
		return packedSize(record, gzip.BestCompression), err
	})
	return size
}

// record is what Helm stores. As in Helm's own, the chart leaves out its dependencies.
func (r Renderer) record(out *output) ([]byte, error) {
	m, err := r.mergedHelm3()
	if err != nil {
		return nil, err
	}
	var rendered strings.Builder
	for _, name := range slices.Sorted(maps.Keys(out.files)) {
		rendered.WriteString(out.files[name])
	}
	return json.Marshal(struct {
		Chart    *helmchart.Chart
		Config   json.RawMessage
		Manifest string
	}{m.chart, r.Values.JSON, rendered.String()})
}

func packedSize(record []byte, level int) int {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, level) // the level is valid, and memory takes every write
	_, _ = writer.Write(record)
	_ = writer.Close()
	return base64.StdEncoding.EncodedLen(packed.Len())
}
