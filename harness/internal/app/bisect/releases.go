package bisect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
)

// Range is the two ends of a search. Each field is the flag that its tag names.
type Range struct {
	From string `flag:"from" help:"Start from this release of Helm, such as helm@3.9.0. Options, such as +nowait, hold for every release."`
	To   string `flag:"to" help:"End at this release of Helm, such as helm@4.2.0."`
}

// ends reads them. The options of either hold for both.
func (r Range) ends() (from, to engine.ID, err error) {
	from, to = engine.ParseID(r.From), engine.ParseID(r.To)
	if from.Family != engine.Helm || to.Family != engine.Helm {
		return from, to, errors.New("--from and --to must each name a release of the helm command, such as helm@3.19.0")
	}
	if len(from.Options) > 0 && len(to.Options) > 0 && !slices.Equal(slices.Sorted(slices.Values(from.Options)), slices.Sorted(slices.Values(to.Options))) {
		return from, to, errors.New("--from and --to must have the same options, or a change could be owed to those")
	}
	if len(from.Options) == 0 {
		from.Options = to.Options
	}
	to.Options = from.Options
	if err := errors.Join(registry.Check(from.String()), registry.Check(to.String())); err != nil {
		return from, to, err
	}
	if !isBefore(from.Version, to.Version) {
		return from, to, fmt.Errorf("--from %s must be an earlier release than --to %s", r.From, r.To)
	}
	return from, to, nil
}

// Check says what is wrong with the range.
func (r Range) Check() error {
	_, _, err := r.ends()
	return err
}

// Releases names both ends, and those of the available versions that lie between them. The versions must be in order.
func (r Range) Releases(available []string) ([]string, error) {
	from, to, err := r.ends()
	names := []string{from.String()}
	for _, version := range available {
		if id := from; isBefore(from.Version, version) && isBefore(version, to.Version) {
			id.Version = version
			names = append(names, id.String())
		}
	}
	return append(names, to.String()), err
}

func isBefore(a, b string) bool {
	first, firstErr := semver.NewVersion(a)
	second, secondErr := semver.NewVersion(b)
	return firstErr == nil && secondErr == nil && first.LessThan(second)
}
