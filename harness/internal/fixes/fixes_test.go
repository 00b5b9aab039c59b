package fixes

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	return request.Request{
		Charts: []string{write(t, to)}, UpgradeFrom: []string{write(t, from)}, FailOn: "warning",
		Steps: append([]string{"upgrade", "uninstall"}, h.Steps...), PodSecurity: h.PodSecurity, InstalledBy: h.InstalledBy,
	}
}

type stockCluster struct{}

func (stockCluster) Kubernetes(context.Context) (string, error) { return "v1.34.3", nil }

func linted(t *testing.T, asked request.Request) []result.Run {
	g := NewWithT(t)
	prepared, err := request.Prepare(t.Context(), asked, trial.Options{}, stockCluster{}, report.NewProgress(nil))
	g.Expect(err).NotTo(HaveOccurred())
	found, err := lint.Report(t.Context(), prepared, nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Runs).To(HaveEach(And(HaveField("Error", BeEmpty()), HaveField("Skipped", BeEmpty()))))
	g.Expect(lists.Unique(lists.Map(found.Runs, func(run result.Run) string { return run.Engine }))).To(HaveLen(4))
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

func TestEachFixEndsItsFindingAndBringsNoOther(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for _, e := range examples(t) {
		t.Run(e.Name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect([]string{ruleOf(e).ID, e.About, e.Follows, e.Diff()}).NotTo(ContainElement(BeEmpty()))

			fixed := linted(t, upgrading(t, e.Header, e.Fixed.Release(1), e.Fixed.Release(2)))
			if left := told(fixed, func(f result.Finding) bool { return isGrave(f) || e.isShownBy(f) }); len(left) > 0 {
				t.Errorf("the fixed chart has findings:\n%s", report.Paragraph(2, left[0]))
			}
			faulty := linted(t, upgrading(t, e.Header, e.Faulty.Release(1), e.Faulty.Release(2)))
			if ruleOf(e).Predict != nil {
				g.Expect(told(faulty, e.isShownBy)).To(ContainElement(ContainSubstring(e.Follows)), "the faulty chart has %q", told(faulty, isGrave))
			}
			var costs []string
			for _, run := range linted(t, upgrading(t, e.Header, e.Faulty.Release(1), e.Fixed.Release(2))) {
				if !slices.ContainsFunc(run.Steps[0].Findings, func(f result.Finding) bool { return f.Severity == result.Error }) {
					costs = append(costs, told([]result.Run{run}, func(f result.Finding) bool { return isGrave(f) && !f.Earlier })...)
				}
			}
			if len(costs) > 0 {
				t.Errorf("COST %d %s", len(costs), costs[0])
			}
		})
	}
}
