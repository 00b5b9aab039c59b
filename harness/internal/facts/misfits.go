package facts

import (
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Misfits lists what is wrong with a well-known custom resource, by its upstream types. Where its CRD is known, that alone decides.
func (p Prediction) Misfits(o manifest.Object) []apiserver.Issue {
	if misfits := apiserver.Misfits(o); len(misfits) > 0 && p.Server().Review(o).Schemaless {
		return misfits
	}
	return nil
}
