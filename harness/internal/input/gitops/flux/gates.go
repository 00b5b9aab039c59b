package flux

import (
	"bytes"
	"regexp"
)

// Gates say where a repository's controllers differ from those of Flux 2.9 as it comes.
type Gates struct {
	beforeStrict, strictOn, strictOff bool
	noDigestTracking                  bool
}

var (
	oldController = regexp.MustCompile(`kustomize-controller:v(0\.|1\.[0-8]\.)`)
	// oldDistribution is the version that Flux Operator is to install.
	oldDistribution = regexp.MustCompile(`distribution:\s+(\S.*\s+){0,4}?version: *["']?v?2\.[0-8]\b`)
)

// Learn looks for the controllers' versions and feature gates in a file, where they may be deep in a patch or in a chart's values.
func (g *Gates) Learn(text []byte) {
	has := func(words string) bool { return bytes.Contains(text, []byte(words)) }
	g.strictOn = g.strictOn || has("StrictPostBuildSubstitutions=true")
	g.strictOff = g.strictOff || has("StrictPostBuildSubstitutions=false")
	g.noDigestTracking = g.noDigestTracking || has("DisableChartDigestTracking=true")
	g.beforeStrict = g.beforeStrict || oldController.Match(text) || has("flux") && oldDistribution.Match(text)
}

// isStrict reports whether a variable that is not defined fails a Kustomization, as it does from kustomize-controller 1.9.
func (g Gates) isStrict() bool { return !g.strictOff && (g.strictOn || !g.beforeStrict) }
