package chart

import (
	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// AsRendered is the release with the defaults and the values that Helm renders it with. They differ from its own if it Reuses another's.
//
// Helm then puts all values of the stored release in the place of the new values.yaml. So a changed default keeps its old value,
// and a new one is missing. Only the subcharts' own values.yaml files still fill in what is left.
// Values that Helm cannot merge leave the release as it is: the earlier step has failed on them, and has stored nothing.
func (r Release) AsRendered() Release {
	if r.Reuses == nil {
		return r
	}
	stored := r.Reuses.AsRendered()
	r.Reuses = nil
	reused, err := r.Chart.reusing.Get(reuseKey{stored.Chart.Digest, stored.Values.String()}, func() (*Chart, error) {
		defaults, err := stored.storedValues()
		if err != nil {
			return nil, err
		}
		return r.Chart.WithDefaults(defaults)
	})
	if err != nil {
		return r
	}
	if values, err := r.Values.over(stored.Values); err == nil {
		r.Chart, r.Values = reused, values
	}
	return r
}

type reuseKey struct{ digest, values string }

// storedValues merges what Helm's storage has of a release. That is JSON, with no subcharts but for the defaults that they lent.
func (r Release) storedValues() (map[string]any, error) {
	loaded, err := r.Chart.Parse()
	if err != nil {
		return nil, err
	}
	given, err := chartutil.ReadValues(r.Values.JSON)
	if err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(loaded, given); err != nil {
		return nil, err
	}
	return chartutil.CoalesceValues(&helmchart.Chart{Metadata: loaded.Metadata, Values: loaded.Values}, given)
}

// over lays values over the stored ones, whose integers have become floats.
func (v Values) over(stored Values) (Values, error) {
	tree, err := v.Tree()
	if err != nil {
		return v, err
	}
	below, err := chartutil.ReadValues(stored.JSON)
	if err != nil {
		return v, err
	}
	return NewValues(chartutil.CoalesceTables(tree, below))
}
