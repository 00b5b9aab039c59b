package report

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const hostile = "<script>alert(1)</script> | `a` ``` ]]> \x1b[31m\u202e\r\n::error::x ##[error]y [l](http://e) %0A"

// hostileReport has that text wherever a chart, a program or an engine can put one.
func hostileReport(failOn result.Severity) *result.Report {
	ref := timeline.Ref("Job/" + hostile)
	step := result.Step{
		Action: result.Install, Status: result.Judged, Claim: result.Stuck, Reality: result.Unhealthy, Message: hostile, Seconds: 2,
		Findings: []result.Finding{{
			ID: "job-failed", Severity: result.Error, Objects: []timeline.Ref{ref}, Template: hostile, Message: hostile, Evidence: []string{hostile}, Fix: hostile,
			Locations: []result.Location{{File: hostile, Line: 3, Text: hostile, Object: ref, Field: hostile}, {File: hostile, Line: 4, Text: "::error::" + hostile}},
		}},
		Predictions: []result.Prediction{{ID: "job-failed", Severity: result.Error, Objects: []timeline.Ref{ref}}},
		Misses:      []result.Miss{{Key: "claim", Expected: hostile, Actual: hostile}},
		Timeline: timeline.Timeline{
			{Seconds: 1, Object: ref, Verb: timeline.Created, Hook: hostile, Missing: []timeline.Ref{"Secret/" + hostile}},
			{Seconds: 2, Object: ref, Verb: timeline.Logged, Container: hostile, Message: hostile},
			{Seconds: 3, Object: "Release/a", Verb: timeline.Claimed},
		},
	}
	return &result.Report{SchemaVersion: 1, FailOn: failOn, Notes: []string{hostile}, Runs: []result.Run{
		{Scenario: hostile, Engine: "helm3", ChartFolder: "charts/a", Namespace: "a", Rerun: hostile, Steps: []result.Step{step}},
		{Scenario: hostile, Engine: "argocd", Error: hostile, StandIn: true, Steps: []result.Step{
			{Action: result.Install, Status: result.Errored, Message: hostile}, {Action: result.Test, Status: result.Unsupported, Message: hostile},
		}},
	}}
}

func drawn(t *testing.T, draw func(io.Writer, *result.Report) error, report *result.Report) string {
	var out strings.Builder
	NewWithT(t).Expect(draw(&out, report)).To(Succeed())
	return out.String()
}

func TestHostileTextStaysText(t *testing.T) {
	g := NewWithT(t)
	for _, report := range []*result.Report{hostileReport(""), hostileReport(result.Error)} {
		for name, draw := range map[string]func(io.Writer, *result.Report) error{"text": Text, "junit": JUnit, "markdown": Markdown, "html": HTML} {
			text := drawn(t, draw, report)
			g.Expect(text).To(And(ContainSubstring("alert(1)"), ContainSubstring("programs were not tested")), name)
			g.Expect(text).NotTo(MatchRegexp(`[\x1b\r\x{202e}]|(?m)^\s*::|##\[`), name)
		}
		g.Expect(drawn(t, HTML, report)).NotTo(ContainSubstring("<script"))
		outsideFences := regexp.MustCompile("(?s)````text\n.*?\n````\n").ReplaceAllString(drawn(t, Markdown, report), "")
		g.Expect(outsideFences).NotTo(MatchRegexp("[^\\\\][<`\\[]"))
		g.Expect(outsideFences).To(MatchRegexp(`(?m)^\| ([^|]|\\\|)+ \| install \| stuck ✗ \| error \|$`))
		g.Expect(strings.Split(strings.TrimSpace(drawn(t, Annotations, report)), "\n")).To(And(
			HaveLen(2), HaveEach(MatchRegexp(`^::error (file=charts/a/[^:,]+,line=3,)?title=[^:,]+::[^\x1b]*%250A`)),
		))
	}
}

func TestJUnitKeepsFailuresErrorsAndSkipsApart(t *testing.T) {
	g := NewWithT(t)
	var read junitSuites
	g.Expect(xml.Unmarshal([]byte(drawn(t, JUnit, hostileReport(""))), &read)).To(Succeed())
	g.Expect(read.junitCounts).To(Equal(junitCounts{Name: "seatrial", Tests: 3, Failures: 1, Errors: 1, Skipped: 1, Time: 2}))
	g.Expect(read.Suites[0].Cases[0].Failure).To(And(HaveField("Message", ContainSubstring("job-failed: <script>")), HaveField("Text", ContainSubstring("]]>"))))
}

func TestMergedVersionsStayApart(t *testing.T) {
	older := sample()
	older.Kubernetes = "v1.33.1"
	merged, err := Merge([]*result.Report{sample(), older, sample()})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(drawn(t, Text, merged)).To(MatchRegexp(`(?s)s @ v1.34.3\n.*s @ v1.33.1\n.*8 runs`))
}

func TestReportsThatWereJudgedDifferentlyAreNotMerged(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Merge([]*result.Report{sample(), hostileReport(result.Error)})).Error().To(MatchError(ContainSubstring("of seatrial run")))
	g.Expect(Merge([]*result.Report{hostileReport(result.Error), hostileReport(result.Warning)})).Error().To(MatchError(ContainSubstring("--fail-on warning")))
}

func TestALongCommandIsBrokenOnlyWhereAShellAllows(t *testing.T) {
	p := new(page)
	p.rerun(result.Run{Rerun: "seatrial check '" + strings.Repeat("a", 60) + " --not-a-flag' --engines=helm3"})
	NewWithT(t).Expect(p.String()).To(HaveSuffix(" --not-a-flag' \\\n    --engines=helm3\n"))
}

func TestLiveProgressErasesItsListAndFitsTheScreen(t *testing.T) {
	var out bytes.Buffer
	p := NewProgress(&out)
	p.screen, p.ticking = func() (int, int) { return 40, 24 }, true
	p.Doing("app on helm3", "install: Deployment/app has 0 of 1 pods ready")
	p.Say("first")
	p.Done("app on helm3")
	NewWithT(t).Expect(out.String()).To(Equal(" 0:00 first\n      app on helm3 (0s): install: Deplo\n\x1b[1F\x1b[J"))
}

func TestAfterTheVerdictOnlyACleanUpThatFailsLeavesALine(t *testing.T) {
	g := NewWithT(t)
	var out bytes.Buffer
	p := NewProgress(&out)
	p.Quiet()
	g.Expect(p.Reporter().Do("remove the namespaces", func() error { return nil })).To(Succeed())
	g.Expect(p.Reporter().Do("delete the cluster", func() error { return io.EOF })).To(MatchError(io.EOF))
	g.Expect(out.String()).To(Equal(" 0:00 delete the cluster: failed\n"))
}

func TestProgressMarksAMissAndAnErrorAtOnce(t *testing.T) {
	var out bytes.Buffer
	p := NewProgress(&out)
	met := result.Step{Status: result.Judged, Claim: result.Stuck}
	missed := met
	missed.Misses = make([]result.Miss, 1)
	p.RunEnded(result.Run{Scenario: "app", Engine: "helm3", Steps: []result.Step{met, missed}}, 1, 2)
	p.RunEnded(result.Run{Scenario: "app", Engine: "flux", Steps: []result.Step{met}, Error: "the engine restarted\nits log"}, 2, 2)
	NewWithT(t).Expect(out.String()).To(Equal(" 0:00 1/2 app on helm3: stuck, stuck ✗\n 0:00 2/2 app on flux: error: the engine restarted\n"))
}

// The file is from a real run. It must never be changed: users have reports like it.
func TestASavedReportOpensWhole(t *testing.T) {
	g := NewWithT(t)
	saved, err := os.ReadFile("testdata/schema-1.json")
	g.Expect(err).NotTo(HaveOccurred())
	report, err := Read(saved)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(drawn(t, JSON, report)).To(MatchJSON(saved))
}

func TestRepeatsThatDisagreeAreShown(t *testing.T) {
	report := &result.Report{}
	for i, claim := range []result.Claim{result.Stuck, result.Failed, result.Stuck} {
		steps := []result.Step{{Action: result.Install, Status: result.Judged, Claim: claim}}
		report.Runs = append(report.Runs, result.Run{Scenario: "s", Engine: "helm3", Repeat: i + 1, Steps: steps})
	}
	NewWithT(t).Expect(drawn(t, Text, report)).To(ContainSubstring("Repeats disagree: s  install on helm3: 2 × stuck; 1 × failed."))
	report.Runs = slices.Delete(report.Runs, 1, 2)
	NewWithT(t).Expect(disagreements(report)).To(BeEmpty())
}
