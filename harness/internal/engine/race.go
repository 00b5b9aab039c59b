package engine

import (
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

var (
	// lostUpdate is the API server's answer to a write that another has overtaken.
	lostUpdate = regexp.MustCompile(`the object has been modified; please apply your changes to the latest version`)
	// notCaughtUp is what admission says until a controller has seen a new quota or namespace.
	notCaughtUp  = regexp.MustCompile(`status unknown for quota|error looking up service account [\w-]+/default:`)
	unmappedKind = regexp.MustCompile(`no matches for kind \\?"(\w+)\\?" in version \\?"([\w./-]+)`)
)

// LostRace reports whether an engine's failure came of timing alone, so that the same chart would pass another time.
func LostRace(message string, objects manifest.Manifest) bool {
	if chartSpeaking.MatchString(message) {
		return false
	}
	// An object that is rendered with a resourceVersion is overtaken every time.
	isStale := func(o manifest.Object) bool { return o.Body != nil && o.Body.GetResourceVersion() != "" }
	return notCaughtUp.MatchString(message) || lostUpdate.MatchString(message) && !slices.ContainsFunc(objects, isStale)
}

// UnmappedKinds lists the kinds that a message says are not served, each as GROUP/VERSION/KIND.
func UnmappedKinds(message string) (kinds []string) {
	for _, match := range unmappedKind.FindAllStringSubmatch(message, -1) {
		kinds = append(kinds, match[2]+"/"+match[1])
	}
	return kinds
}
