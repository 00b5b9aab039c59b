package report

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

func TestAStoredReportMergesWithOneThatStatesItsFields(t *testing.T) {
	g := NewWithT(t)
	stored, stated := lintReport(), completed(lintReport())
	stored.Runs, stated.Runs = stored.Runs[:1], stated.Runs[1:]
	emptyShard := &result.Report{FailOn: result.Error}
	merged, err := Merge([]*result.Report{emptyShard, stored, stated})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(merged.Kind).To(Equal(result.LintReport))
	g.Expect(drawn(t, Text, merged)).To(Equal(drawn(t, Text, lintReport())))

	emptyShard.Kind = result.CheckReport
	g.Expect(Merge([]*result.Report{emptyShard, stated})).Error().To(MatchError(ContainSubstring("seatrial check cannot be merged")))
}

func TestRewordingAFindingChangesNothingElseOfAReport(t *testing.T) {
	report := completed(lintReport())
	for _, run := range report.Runs {
		for _, step := range run.Steps {
			for i := range step.Findings {
				step.Findings[i].Message = run.Engine + strings.Repeat(" anew", i)
			}
		}
	}
	NewWithT(t).Expect(drawn(t, Text, report)).To(And(
		ContainSubstring("Likewise for:\n    Secret/b"),
		ContainSubstring("To settle what needs a run"),
		ContainSubstring("1 error and 3 warnings"),
	))
}

func TestErrorsThatNameNoFieldAreEachToldInFull(t *testing.T) {
	report := lintReport()
	report.Runs[0].Steps[2].Findings = []result.Finding{
		predicted("invalid-manifest", result.Error, "Secret/a", "has one fault.", 2),
		predicted("invalid-manifest", result.Error, "Secret/b", "has another.", 8),
	}
	NewWithT(t).Expect(drawn(t, Text, report)).To(And(ContainSubstring("has one fault"), ContainSubstring("has another")))
}

func TestOnlyHeadingsMissesAndTheVerdictAreColoured(t *testing.T) {
	g := NewWithT(t)
	report := titled(lintReport())
	report.Notes = []string{"! This is no warning, and no miss ✗"}
	text := (&page{coloured: true}).report(report, false).String()
	var painted []string
	for _, part := range strings.Split(text, "\x1b[3")[1:] {
		part, _, _ = strings.Cut(part, "\x1b[0m")
		painted = append(painted, strings.NewReplacer("1m", "red ", "3m", "yellow ").Replace(part))
	}
	g.Expect(painted).To(HaveExactElements(
		"red ✗ app  install  hook-needs-later-resource (error)",
		"yellow ! app  install, upgrade  post-hook-deadlock (warning)",
		"yellow ! app  upgrade  secret-regenerated (warning)",
		"red 1 error ✗", "red 1 error ✗",
		"red Failed: 1 error and 3 warnings predicted in 1 chart.",
	))
	uncoloured := strings.NewReplacer(string(red), "", string(yellow), "", "\x1b[0m", "").Replace(text)
	g.Expect(uncoloured).To(Equal(new(page).report(report, false).String()))
}
