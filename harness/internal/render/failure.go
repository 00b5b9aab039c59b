package render

import (
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/render/valuemap"
)

// failure is an error of rendering, in Helm's own words, that can look for the value behind it.
type failure struct {
	error
	release chart.Release
}

func (r Renderer) failure(err error) error { return failure{err, r.Release} }

func (f failure) Unwrap() error { return f.error }

// Misfit names the value whose shape the template cannot take. The key is empty if the error is of another kind.
func (f failure) Misfit() (key, has, wanted string) {
	given, err := f.release.Values.Tree()
	// With reused values, the earlier chart's defaults hold.
	if err != nil || f.release.Reuses != nil {
		return "", "", ""
	}
	misfit, _ := valuemap.New(f.release.Chart, given).MisfitIn(f.Error())
	return misfit.Address.String(), misfit.Has, misfit.Wanted
}
