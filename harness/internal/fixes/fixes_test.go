package fixes

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

func examples(t *testing.T) []Example {
	all, err := All()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return all
}

func ruleOf(e Example) rules.Rule {
	rule, _ := lists.First(analysis.Rules(), func(rule rules.Rule) bool { return rule.ID == e.Finding })
	return rule
}

// write gives the folder of a chart.
func write(t *testing.T, files map[string]string) string {
	folder, all := filepath.Join(t.TempDir(), "example"), fstest.MapFS{}
	for name, text := range files {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	NewWithT(t).Expect(os.CopyFS(folder, all)).To(Succeed())
	return folder
}

// upgrading asks for the install of one chart, an upgrade to another, and the uninstall. It also has the second installed fresh.
func upgrading(t *testing.T, h Header, from, to map[string]string) request.Request {
	if h.Padding != "" {
		noise := make([]byte, 1<<20)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
		from[h.Padding], to[h.Padding] = string(noise), string(noise)
	}
	return request.Request{
		Charts: []string{write(t, to)}, UpgradeFrom: []string{write(t, from)}, FailOn: "warning",
		Steps: []string{"upgrade", "uninstall"}, PodSecurity: h.PodSecurity, InstalledBy: h.InstalledBy,
	}
}

type stockCluster struct{}

func (stockCluster) Kubernetes(context.Context) (string, error) { return "v1.34.3", nil }

// linted takes the four default engines if it is given none.
func linted(t *testing.T, asked request.Request, engines ...string) []result.Run {
	g := NewWithT(t)
	prepared, err := request.Prepare(t.Context(), asked, trial.Options{Engines: engines}, stockCluster{}, report.NewProgress(nil))
	g.Expect(err).NotTo(HaveOccurred())
	found, err := lint.Report(t.Context(), prepared, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Runs).To(HaveEach(And(HaveField("Error", BeEmpty()), HaveField("Skipped", BeEmpty()))))
	return found.Runs
}

// told describes the findings that pass a test.
func told(runs []result.Run, test func(result.Finding) bool) (all []string) {
	for _, run := range runs {
		for _, step := range run.Steps {
			for _, f := range lists.Filter(step.Findings, test) {
				all = append(all, fmt.Sprintf("%s on %s, %s: %s (%s): %s Fix: %s", run.Scenario, run.Engine, step.Action, f.ID, f.Severity, f.Message, f.Fix))
			}
		}
	}
	return all
}

func isGrave(f result.Finding) bool { return f.Severity != result.Info }

func (e Example) isShownBy(f result.Finding) bool { return f.ID == e.Finding }

// advised matches a finding, as told describes it, whose fix has the words that the example follows.
func (e Example) advised() OmegaMatcher { return MatchRegexp("Fix: .*" + regexp.QuoteMeta(e.Follows)) }

// isPredicted holds if lint can show the fault.
func (e Example) isPredicted() bool { return ruleOf(e).Predict != nil && !e.Observed }

// showing lints a chart's life with all that the example needs to show its finding.
func (e Example) showing(t *testing.T, c Chart) []result.Run {
	asked := upgrading(t, e.Header, c.Release(1), c.Release(2))
	asked.Steps = append(asked.Steps, e.Steps...)
	return linted(t, asked, strings.Fields(e.Engine)...)
}

// graveIDs lists the warnings and errors of the steps that pass a test.
func graveIDs(runs []result.Run, test func(result.Run, result.Step) bool) (ids []string) {
	for _, run := range runs {
		for _, step := range run.Steps {
			for _, f := range step.Findings {
				if isGrave(f) && test(run, step) {
					ids = append(ids, f.ID)
				}
			}
		}
	}
	return lists.Unique(ids)
}

func anyStep(result.Run, result.Step) bool { return true }

// isUpgradeOfStanding leaves out a release that could not be installed.
func isUpgradeOfStanding(run result.Run, step result.Step) bool {
	isError := func(f result.Finding) bool { return f.Severity == result.Error }
	return step.Action == result.Upgrade && !slices.ContainsFunc(run.Steps[0].Findings, isError)
}

// followsInTwoReleases holds if a part of the fix has to be deployed before the rest.
func (e Example) followsInTwoReleases() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(e.Fixed)), func(name string) bool {
		return strings.HasPrefix(name, earlier) && e.Fixed[name] != e.Faulty[name]
	})
}

func TestEachFixEndsItsFindingAndBringsNoOther(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for _, e := range examples(t) {
		t.Run(e.Name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			g.Expect([]string{ruleOf(e).ID, e.About, e.Follows, e.Diff()}).NotTo(ContainElement(BeEmpty()))
			if e.isPredicted() {
				faulty := e.showing(t, e.Faulty)
				g.Expect(told(faulty, e.isShownBy)).To(ContainElement(e.advised()),
					"the faulty chart has %q", told(faulty, isGrave))
			}

			fixed := linted(t, upgrading(t, e.Header, e.Fixed.Release(1), e.Fixed.Release(2)))
			g.Expect(fixed).To(HaveLen(8), "a fresh install and an upgrade, on four engines")
			g.Expect(graveIDs(fixed, anyStep)).To(ConsistOf(e.Remains), "the fixed chart has %q", told(fixed, isGrave))
			if len(e.Steps) > 0 || e.Engine != "" {
				fixed = append(fixed, e.showing(t, e.Fixed)...)
			}
			g.Expect(told(fixed, e.isShownBy)).To(BeEmpty())

			if !e.followsInTwoReleases() {
				adopting := linted(t, upgrading(t, e.Header, e.Faulty.Release(1), e.Fixed.Release(2)))
				g.Expect(graveIDs(adopting, isUpgradeOfStanding)).To(ConsistOf(slices.Concat(e.Costs, e.Remains)),
					"the upgrade from the faulty chart to the fixed one has %q", told(adopting, isGrave))
			}
		})
	}
}
