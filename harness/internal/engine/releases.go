package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Line is the releases of a controller that share a minor version.
type Line struct {
	// Newest is the last release that is known, such as 3.2.12.
	Newest string
	// Maintained marks a line that may have had releases since.
	Maintained bool
}

// Lines are those that seatrial can drive, oldest first.
type Lines []Line

// Resolve gives the release that a version stands for: itself, or for a minor version the newest that is known.
func (lines Lines) Resolve(version string) (release string, found bool) {
	wanted, err := semver.NewVersion(version)
	if err != nil {
		return "", false
	}
	for _, line := range lines {
		switch newest := semver.MustParse(line.Newest); {
		case version == fmt.Sprintf("%d.%d", newest.Major(), newest.Minor()):
			return line.Newest, true
		case version == wanted.String() && wanted.Major() == newest.Major() && wanted.Minor() == newest.Minor():
			return version, line.Maintained || !wanted.GreaterThan(newest)
		}
	}
	return "", false
}

// Choose is Resolve, but takes a minor version for the first release of it that is at hand. It is empty for an unknown version.
func (lines Lines) Choose(version string, atHand ...string) string {
	release, found := lines.Resolve(version)
	if !found {
		return ""
	}
	for _, other := range atHand {
		if strings.HasPrefix(other, version+".") {
			return other
		}
	}
	return release
}

// Unknown is the error for a version that Resolve does not find. It lists the nearest releases.
func (lines Lines) Unknown(id ID) error {
	const listed = 3
	next := slices.IndexFunc(lines, func(line Line) bool { return id.Before(line.Newest) })
	if next < 0 {
		next = len(lines)
	}
	first := max(0, min(next-1, len(lines)-listed))
	var nearest []string
	for _, line := range lines[first:min(first+listed, len(lines))] {
		nearest = append(nearest, ID{Family: id.Family, Version: line.Newest}.Base())
	}
	return fmt.Errorf("unknown release %q: the nearest are %s", id.Base(), strings.Join(nearest, ", "))
}
