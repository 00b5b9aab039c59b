package report

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func predicted(id string, severity result.Severity, object timeline.Ref, message string, line int) result.Finding {
	return result.Finding{
		ID: id, Severity: severity, Basis: result.Predicted, Objects: []timeline.Ref{object}, Template: "templates/a.yaml", Message: string(object) + " " + message, Fix: "fix it.",
		Locations: []result.Location{{File: "templates/a.yaml", Line: line, Text: "    name: db", Object: object}},
	}
}

// lintReport states no kind, certainty or cause, as an older release stored it. It has an error on every engine's install,
// a warning on every step, and two more like it on one engine.
func lintReport() *result.Report {
	report := &result.Report{SchemaVersion: 1, FailOn: result.Error, Kubernetes: "v1.34.3"}
	for _, engine := range []string{"helm3", "argocd"} {
		warnings := []result.Finding{predicted("post-hook-deadlock", result.Warning, "Job/seed", "may wait.\nOnly a run can settle this.", 30)}
		if engine == "argocd" {
			warnings = append(warnings,
				predicted("secret-regenerated", result.Warning, "Secret/a", "is drawn anew.", 4), predicted("secret-regenerated", result.Warning, "Secret/b", "is drawn anew.", 9))
		}
		install := result.Step{
			Action: result.Install, Status: result.Linted, Misses: []result.Miss{{Key: "findings", Actual: "hook-needs-later-resource"}},
			Findings: []result.Finding{warnings[0], predicted("hook-needs-later-resource", result.Error, "Job/migrate", "needs Secret/db.", 21)},
		}
		report.Runs = append(report.Runs, result.Run{
			Scenario: "app", Chart: "./app", ChartFolder: "charts/app", Engine: engine, Rerun: "seatrial check ./app",
			Steps: []result.Step{install, {Action: result.Upgrade, Status: result.Linted, Findings: warnings}, {Action: result.Uninstall, Status: result.Linted}},
		})
	}
	return report
}

func TestLintShowsEachCauseOnceAndEndsWithTheVerdict(t *testing.T) {
	NewWithT(t).Expect(drawn(t, Brief, lintReport())).To(Equal(`✗ app  install  hook-needs-later-resource (error)
  Predicted for helm3, argocd.
  Job/migrate needs Secret/db.
  At app/templates/a.yaml:21
    21 | name: db
  Fix: fix it.

! app  install, upgrade  post-hook-deadlock (warning)
  Predicted for helm3, argocd.
  Job/seed may wait.
  Only a run can settle this.
  At app/templates/a.yaml:30
    30 | name: db
  Fix: fix it.

! app  upgrade  secret-regenerated (warning)
  Predicted for argocd.
  Secret/a is drawn anew.
  At app/templates/a.yaml:4
    4 | name: db
  Fix: fix it.
  Likewise for:
    Secret/b at app/templates/a.yaml:9

To settle what needs a run:
  seatrial check ./app

Rendered for Kubernetes v1.34.3, as helm3 and argocd would. Nothing was
  deployed.

             helm3      argocd
app
  install    1 error ✗  1 error ✗
  upgrade    1 warning  3 warnings
  uninstall  clean      clean

Failed: 1 error and 3 warnings predicted in 1 chart.
`))
}

func TestTwoPredictionsForOneLineAreBothShown(t *testing.T) {
	report := lintReport()
	report.Runs[0].Steps[2].Findings = []result.Finding{
		predicted("invalid-manifest", result.Warning, "Pod/a", "has one fault.", 2), predicted("invalid-manifest", result.Warning, "Pod/a", "has another.", 2),
	}
	NewWithT(t).Expect(drawn(t, Text, report)).To(And(ContainSubstring("has one fault"), ContainSubstring("has another")))
}

func TestTheVerdictOfLintNeverCallsAGapAPass(t *testing.T) {
	clean := result.Run{Scenario: "a", Chart: "a", Engine: "helm3", Steps: []result.Step{{Action: result.Install, Status: result.Linted}}}
	accepted := predicted("job-failed", result.Error, "Job/a", "fails.", 1)
	accepted.Accepted = "it is known"
	for want, other := range map[string]result.Run{
		"Passed: nothing predicted in 2 charts.":                           clean,
		"Passed: nothing predicted in 2 charts; 1 accepted.":               {Steps: []result.Step{{Status: result.Linted, Findings: []result.Finding{accepted}}}},
		"Passed: nothing predicted in 1 chart; 1 run skipped.":             {Skipped: "by the config"},
		"Not finished: nothing predicted in 1 chart; 1 run with an error.": {Error: "it cannot be fetched"},
	} {
		other.Chart = "b"
		NewWithT(t).Expect(summary(&result.Report{Kind: result.LintReport, Runs: []result.Run{clean, other}})).To(Equal(want))
	}
}

func TestLintingNothingIsNoPass(t *testing.T) {
	for want, runs := range map[string][]result.Run{
		"Nothing was linted.\n":                                    nil,
		"Nothing was linted; 1 run skipped.\n":                     {{Skipped: "by the config"}},
		"Not finished: nothing was linted; 1 run with an error.\n": {{Error: "it cannot be fetched"}},
	} {
		report := &result.Report{Kind: result.LintReport, Kubernetes: "v1.34.3", Runs: runs}
		NewWithT(t).Expect(drawn(t, Text, report)).To(And(HaveSuffix(want), Not(ContainSubstring("Rendered"))))
	}
}

func TestEveryFormatGivesTheBasisAndTheLine(t *testing.T) {
	g := NewWithT(t)
	for name, draw := range map[string]func(io.Writer, *result.Report) error{"junit": JUnit, "markdown": Markdown, "html": HTML, "predictions": Predictions} {
		g.Expect(drawn(t, draw, lintReport())).To(And(
			ContainSubstring("templates/a.yaml:21"), ContainSubstring("21 | name: db"), MatchRegexp("[Pp]redicted"), Not(ContainSubstring("imelines"))), name)
	}
	g.Expect(drawn(t, Annotations, lintReport())).To(HavePrefix(
		"::error file=charts/app/templates/a.yaml,line=21,title=hook-needs-later-resource::Job/migrate needs Secret/db.%0APredicted for helm3, argocd.%0A"))
	var read junitSuites
	g.Expect(xml.Unmarshal([]byte(drawn(t, JUnit, lintReport())), &read)).To(Succeed())
	g.Expect(read.junitCounts).To(Equal(junitCounts{Name: "seatrial", Tests: 6, Failures: 2}))
}

func TestAFindingIsPutOnlyOnAFileThatTheRepositoryHas(t *testing.T) {
	g := NewWithT(t)
	own, sub := result.Location{File: "templates/a.yaml", Line: 3}, result.Location{File: "charts/db/templates/b.yaml", Line: 7}
	packed, earlier := sub, own
	packed.Packed, earlier.Earlier = true, true
	for want, locations := range map[string][]result.Location{
		"app/charts/db/templates/b.yaml:7": {sub, own}, "app/templates/a.yaml:3": {packed, own}, "app/Chart.yaml": {packed, earlier},
	} {
		file, line := inRepository(result.Run{ChartFolder: "app"}, result.Finding{Template: own.File, Locations: locations})
		g.Expect(position(result.Location{File: file, Line: line})).To(Equal(want))
	}
}

func TestPredictionsBeforeTheRunsAreShort(t *testing.T) {
	g := NewWithT(t)
	g.Expect(drawn(t, Predictions, lintReport())).To(HaveSuffix(`
! app  upgrade  secret-regenerated (warning)
  Secret/a at app/templates/a.yaml:4, Secret/b at app/templates/a.yaml:9

`))
	g.Expect(drawn(t, Predictions, &result.Report{FailOn: result.Error})).To(BeEmpty())
}

func TestAReportSaysWhichPredictionsWereBorneOut(t *testing.T) {
	report := &result.Report{FailOn: result.Error}
	for i, confirmed := range []*bool{new(true), new(false), nil} {
		report.Runs = append(report.Runs, result.Run{Scenario: "app", Engine: []string{"helm3", "flux", "argocd"}[i], Steps: []result.Step{
			{Action: result.Install, Predictions: []result.Prediction{{ID: "a", Severity: result.Error, Objects: []timeline.Ref{"Job/m-1"}, Confirmed: confirmed}}},
			{Action: result.Upgrade, Predictions: []result.Prediction{{ID: "b", Severity: result.Warning}, {ID: "a", Severity: result.Error, Objects: []timeline.Ref{"Job/m-2"}}}},
		}})
	}
	NewWithT(t).Expect(drawn(t, Text, report)).To(HavePrefix(`Predictions: 1 borne out, 1 not tested
  app  a for Job/m-1: borne out on helm3; not borne out on flux; not tested on
    argocd.
  app  b: not tested on helm3, flux, argocd.
`))
	for _, draw := range []func(io.Writer, *result.Report) error{Markdown, HTML} {
		NewWithT(t).Expect(drawn(t, draw, report)).To(ContainSubstring("not borne out on flux"))
	}
}

func TestExpectedFindingsAreShownOnlyOnRequest(t *testing.T) {
	g := NewWithT(t)
	report := sample()
	g.Expect(drawn(t, Brief, report)).To(ContainSubstring("probe-failing"), "another run of its scenario missed")
	report.Runs = report.Runs[1:3]
	g.Expect(drawn(t, Brief, report)).To(And(Not(ContainSubstring("probe-failing")), ContainSubstring("--verbose shows the 1 finding")))
	g.Expect(drawn(t, Text, report)).To(ContainSubstring("probe-failing"))
}

func TestAStepOfAnotherEngineNamesIt(t *testing.T) {
	report := sample()
	report.Runs[3].Steps[0].Engine = "helm3"
	NewWithT(t).Expect(strings.Split(drawn(t, Text, report), "\n")).To(ContainElements(HaveSuffix("  ok (helm3) ✗"), HaveSuffix("step 1 (install by helm3)")))
}

func TestPredictionsAreNotMergedWithRuns(t *testing.T) {
	NewWithT(t).Expect(Merge([]*result.Report{lintReport(), hostileReport(result.Error)})).Error().To(MatchError(ContainSubstring("of seatrial lint")))
}
