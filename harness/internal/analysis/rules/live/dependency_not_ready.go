package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

var dependencyNotReady = rules.Rule{
	ID: "dependency-not-ready", Severity: result.Error,
	Cause:   "A HelmRelease waits for another that its dependsOn names, and that one is missing or not ready.",
	Engines: "Flux, which waits without a time-out.",
	Fix:     "diagnose the release that it depends on. If there is none of that name, correct spec.dependsOn.",
	Find: whileHeld(facts.DependencyNotReady, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		return f.Say("%s has been waiting for a dependency for %s.", e.Record.Object, words.Duration(e.Now)), e.Refused()
	}),
}
