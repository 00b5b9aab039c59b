package expectation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// Range is a key of except that selects an engine by its version, such as helm@<3.19+nowait.
type Range struct {
	id       engine.ID
	versions *semver.Constraints
}

// ParseRange reads such a key.
func ParseRange(key string) (Range, error) {
	id := engine.ParseID(key)
	if families := []engine.Family{engine.Helm, engine.Flux, engine.ArgoCD}; !slices.Contains(families, id.Family) {
		return Range{}, suggest.Unknown("engine with versions", strings.TrimSuffix(string(id.Family), "@"), families)
	}
	versions, err := semver.NewConstraint(id.Version)
	if err != nil || id.Version == "" {
		return Range{}, fmt.Errorf(`%q must have a version or a range after the @, as "%s@<3.19" has`, key, id.Family)
	}
	return Range{id, versions}, nil
}

// Covers reports whether the range is about that engine, with exactly its options. Helm's SDKs count as Helm, and the model as Flux.
func (r Range) Covers(id engine.ID) bool {
	switch id.Family {
	case engine.Helm3, engine.Helm4:
		id.Family = engine.Helm
	case engine.FluxModel:
		id.Family = engine.Flux
	}
	return id.Family == r.id.Family && slices.Equal(id.Options, r.id.Options)
}

// Has takes a release candidate for its release.
func (r Range) Has(version string) bool {
	parsed, err := semver.NewVersion(version)
	return err == nil && r.versions.Check(semver.New(parsed.Major(), parsed.Minor(), parsed.Patch(), "", ""))
}
