package explore

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/app/explore/samples"
	"github.com/seatrial/seatrial/harness/result"
)

// followsFromSample reports whether a finding only says that something is missing which a made-up value names.
// A user who gives such a name has the thing too.
func (s *search) followsFromSample(f result.Finding, changes set) bool {
	if f.ID == "missing-crd" {
		return true
	}
	lacks := slices.Contains([]string{"needs-missing-object", "missing-key", "missing-class", "volume-unbound"}, f.ID) ||
		strings.Contains(f.Message, "Not found") || strings.Contains(f.Message, "no volume")
	return lacks && len(changes) > 0 && strings.Contains(f.Message, samples.Name)
}
