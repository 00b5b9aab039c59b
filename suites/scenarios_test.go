//go:build e2e

package suites

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/seatrial/seatrial/harness/matchers"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// describeScenarios gives each scenario of a suite its specs. A new scenario file needs no Go.
func describeScenarios(suite string) {
	for _, s := range catalogue {
		if !slices.Contains(s.Labels, suite) {
			continue
		}
		Context(s.Name, reading(s.Name), func() {
			It("goes as its file expects on each engine", func() {
				for _, run := range runsOf(s.Name) {
					Expect(run).To(MeetExpectations())
				}
			})
			if len(s.Engines) > 0 && !slices.ContainsFunc(s.Engines, func(name string) bool { return strings.HasPrefix(name, "flux") }) {
				return
			}
			It("goes under Flux, or its model, in the order that the real controller was recorded in", func() {
				holdToRecordings(runsOf(s.Name, "flux", "flux-model"))
			})
		})
	}
}

// reading marks a spec that reads a scenario's results, and puts it in that scenario's suites.
func reading(name string) Labels {
	at := slices.IndexFunc(catalogue, func(s *scenario.Scenario) bool { return s.Name == name })
	if at < 0 {
		panic("there is no scenario " + name)
	}
	return append(Label(name), catalogue[at].Labels...)
}

// runsOf gives a scenario's runs on some engines, with any options, or on all. It skips the spec if ENGINES left none.
func runsOf(name string, engines ...string) []result.Run {
	GinkgoHelper()
	runs := slices.DeleteFunc(slices.Clone(report.Runs), func(run result.Run) bool {
		base, _, _ := strings.Cut(run.Engine, "+")
		return run.Scenario != name || len(engines) > 0 && !slices.Contains(engines, base) && !slices.Contains(engines, run.Engine)
	})
	if len(runs) == 0 && len(runOptions.Engines) > 0 {
		Skip("the chosen engines are not this spec's")
	}
	Expect(runs).NotTo(BeEmpty())
	return runs
}
