package render

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// Vet finds the mistakes that no cluster could cure. Any other error of rendering is left for the engines to meet.
func (r Renderer) Vet() error {
	merged, err := r.mergedHelm3()
	if err != nil {
		return err
	}
	loaded := merged.chart
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, r.Cluster.Kubernetes) {
		const text = "%s asks for Kubernetes %s, and the cluster has %s; --kubernetes picks another"
		return fmt.Errorf(text, chartutil.ChartfileName, wanted, r.Cluster.Kubernetes)
	}
	if err := r.CheckSchema(); err != nil {
		return err
	}
	_, err = r.sharedDraw(0)
	if err != nil && (chart.Halts(err) || strings.Contains(err.Error(), "parse error") || !r.actions().askCluster) {
		return r.failure(err)
	}
	return nil
}

// CheckSchema does what Helm does with the schemas of the charts that are turned on.
// Helm's own check reads whatever a schema names, so an engine may have the release only if the error is none that Halts.
func (r Renderer) CheckSchema() error {
	if r.SkipSchema {
		return nil
	}
	_, err := r.Cluster.Cache.orNew().checked.Get(outputKey{inputs: r.inputs(), helm4: r.Helm4}, func() (struct{}, error) {
		return struct{}{}, r.checkValues()
	})
	return err
}

func (r Renderer) checkValues() error {
	m, err := r.mergedHelm3()
	if err != nil {
		return err
	}
	if !r.Helm4 {
		return r.Chart.CheckValues(m.chart, m.values)
	}
	// The two differ in which nulls they keep.
	own, err := r.mergedHelm4()
	if err != nil {
		return err
	}
	if isSame(m.values, own.values) {
		r.Helm4 = false
		return r.CheckSchema()
	}
	return r.Chart.CheckValues(m.chart, own.values)
}
