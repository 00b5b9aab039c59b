package chart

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
func (r Release) StoredSize(cluster Capabilities) int {
	size, _ := cluster.Cache.orNew().sizes.get(r.inputs(), func() (int, error) {
		m, err := cluster.Cache.mergedHelm3(r)
		if err != nil {
			return 0, err
		}
		files := cluster.Cache.output(r, cluster, 0).files
		var rendered strings.Builder
		for _, name := range slices.Sorted(maps.Keys(files)) {
			rendered.WriteString(files[name])
		}
		// As in Helm's own record, the chart leaves out its dependencies.
		record, err := json.Marshal(struct {
			Chart    *helmchart.Chart
			Config   json.RawMessage
			Manifest string
		}{m.chart, r.Values.JSON, rendered.String()})
		const wellWithin = corev1.MaxSecretSize * 9 / 10
		if base64.StdEncoding.EncodedLen(len(record)) < wellWithin || packedSize(record, gzip.BestSpeed) < wellWithin {
			return 0, err
		}
		return packedSize(record, gzip.BestCompression), err
	})
	return size
}

func packedSize(record []byte, level int) int {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, level) // the level is valid, and memory takes every write
	_, _ = writer.Write(record)
	_ = writer.Close()
	return base64.StdEncoding.EncodedLen(packed.Len())
}
