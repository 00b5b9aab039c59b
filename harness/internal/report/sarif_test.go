package report

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	gosarif "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/seatrial/seatrial/harness/result"
)

var described = Rules{
	"hook-needs-later-resource": {Cause: "A hook lacks an object."},
	"post-hook-deadlock":        {Cause: "The pods wait for a hook."},
	"secret-regenerated":        {Cause: "A Secret is random."},
	"job-failed":                {Cause: "A Job failed."},
}

func sarifSamples() map[string]*result.Report {
	remote, live := lintReport(), lintReport()
	for i := range remote.Runs {
		remote.Runs[i].ChartFolder, live.Runs[i].ChartFolder = "", ""
		remote.Runs[i].DefinedIn = "apps/release.yaml"
		live.Runs[i].Steps[0].Findings[1].Locations = nil
	}
	return map[string]*result.Report{
		"lint": lintReport(), "check": hostileReport(result.Error), "run": hostileReport(""), "no folder": remote, "no chart": live, "empty": {},
	}
}

func TestEveryFormatPointsAtAFindingsValue(t *testing.T) {
	g, report := NewWithT(t), lintReport()
	for _, run := range report.Runs {
		run.Steps[0].Findings[1].Values = []result.ValueLocation{{Key: "db.<name>", File: "../prod.yaml", Line: 7, RepositoryFile: "envs/prod.yaml"}}
	}
	g.Expect(drawn(t, Brief, report)).To(ContainSubstring("  Value db.<name> is set at ../prod.yaml:7\n"))
	g.Expect(drawn(t, Markdown, report)).To(ContainSubstring("\nValue db.<name> is set at ../prod.yaml:7\n```"))
	g.Expect(drawn(t, HTML, report)).To(ContainSubstring("Value db.&lt;name&gt; is set at ../prod.yaml:7"))
	g.Expect(drawn(t, described.SARIF, report)).To(MatchRegexp(`"relatedLocations": \[[^\]]*"envs/prod.yaml"[^\]]*"startLine": 7`))

	for i := range report.Runs {
		report.Runs[i].ChartFolder = ""
	}
	g.Expect(drawn(t, Annotations, report)).To(ContainSubstring("::error file=envs/prod.yaml,line=7,"))
}

func TestSARIFPutsAFindingOnItsLine(t *testing.T) {
	g := NewWithT(t)
	var log struct {
		Version string
		Runs    []struct{ Results []map[string]json.RawMessage }
	}
	g.Expect(json.Unmarshal([]byte(drawn(t, described.SARIF, lintReport())), &log)).To(Succeed())
	g.Expect(log.Version).To(Equal("2.1.0"))
	g.Expect(log.Runs[0].Results).To(HaveLen(4))
	first := log.Runs[0].Results[0]
	delete(first, "partialFingerprints")
	g.Expect(json.Marshal(first)).To(MatchJSON(`{"ruleId": "hook-needs-later-resource", "ruleIndex": 0, "level": "error", "properties": {"basis": "predicted"},
		"message": {"text": "Job/migrate needs Secret/db.\nPredicted for helm3, argocd.\nAt templates/a.yaml:21\nFix: fix it."},
		"locations": [{"logicalLocations": [{"fullyQualifiedName": "Job/migrate", "kind": "resource"}],
			"physicalLocation": {"artifactLocation": {"uri": "charts/app/templates/a.yaml", "uriBaseId": "%SRCROOT%"}, "region": {"startLine": 21}}}]}`))
}

// These are rules of the standard that its schema cannot state.
func TestSARIFRefersOnlyToWhatItDefines(t *testing.T) {
	g := NewWithT(t)
	for name, report := range sarifSamples() {
		var log sarifLog
		g.Expect(json.Unmarshal([]byte(drawn(t, described.SARIF, report)), &log)).To(Succeed())
		run, prints := log.Runs[0], map[string]bool{}
		g.Expect(run.Results).NotTo(BeNil(), "no results would say that the tool did not run")
		g.Expect(run.Invocations[0].Successful).To(Equal(name != "check" && name != "run"), name)
		for _, one := range run.Results {
			prints[one.Fingerprints["cause/v2"]] = true
			g.Expect(run.Tool.Driver.Rules[one.RuleIndex]).To(And(HaveField("ID", one.RuleID), HaveField("Full.Text", HaveSuffix("."))), name)
			g.Expect(one.Message.Text).NotTo(Or(BeEmpty(), ContainSubstring("](")), name)
			for _, location := range append(one.Locations, one.Related...) {
				if location.Physical != nil {
					g.Expect(url.Parse(location.Physical.Artifact.URI)).To(And(HaveField("Scheme", ""), HaveField("Path", Not(HavePrefix("/")))), name)
				}
			}
		}
		g.Expect(prints).To(HaveLen(len(run.Results)), name)
	}
}

func TestAFingerprintOutlastsAMovedLine(t *testing.T) {
	prints := func(report *result.Report) (all []map[string]string) {
		var log sarifLog
		NewWithT(t).Expect(json.Unmarshal([]byte(drawn(t, described.SARIF, report)), &log)).To(Succeed())
		for _, one := range log.Runs[0].Results {
			all = append(all, one.Fingerprints)
		}
		return all
	}
	moved := lintReport()
	for _, run := range moved.Runs {
		run.Steps[0].Findings[1].Locations[0].Line += 5
	}
	NewWithT(t).Expect(prints(moved)).To(Equal(prints(lintReport())))
}

// oasisSchema is the copy that go-sarif has as a constant. Its own Validate would judge the log only after a trip through its types.
func oasisSchema(t *testing.T) *jsonschema.Schema {
	g := NewWithT(t)
	folder, err := exec.CommandContext(t.Context(), "go", "list", "-f={{.Dir}}", reflect.TypeFor[gosarif.Report]().PkgPath()).Output()
	g.Expect(err).NotTo(HaveOccurred())
	code, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(folder)), "schema.go"))
	g.Expect(err).NotTo(HaveOccurred())
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(strings.Split(string(code), "`")[1]))
	g.Expect(err).NotTo(HaveOccurred())

	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	g.Expect(compiler.AddResource(sarifSchema, document)).To(Succeed())
	return compiler.MustCompile(sarifSchema)
}

func TestSARIFFitsItsSchema(t *testing.T) {
	g, schema := NewWithT(t), oasisSchema(t)
	g.Expect(schema.Validate(map[string]any{"version": "2.1.0", "runs": []any{}, "extra": true})).NotTo(Succeed())
	for name, report := range sarifSamples() {
		log, err := jsonschema.UnmarshalJSON(strings.NewReader(drawn(t, described.SARIF, report)))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(schema.Validate(log)).To(Succeed(), name)
	}
}

// GitHub rejects a whole log for one result that has no physical location.
func TestEverySARIFResultIsInAFileOfTheRepository(t *testing.T) {
	g := NewWithT(t)
	samples := sarifSamples()
	samples["outside"] = lintReport()
	for i := range samples["outside"].Runs {
		samples["outside"].Runs[i].ChartFolder = "../elsewhere/app"
	}
	logs := map[string]sarifRun{}
	for name, report := range samples {
		var log sarifLog
		g.Expect(json.Unmarshal([]byte(drawn(t, described.SARIF, report)), &log)).To(Succeed())
		logs[name] = log.Runs[0]
		for _, one := range log.Runs[0].Results {
			g.Expect(one.Locations).To(HaveLen(1), name)
			g.Expect(append(one.Locations, one.Related...)).To(HaveEach(HaveField("Physical.Artifact.URI", Not(Or(HavePrefix("templates/"), HavePrefix(".."))))), name)
		}
	}
	g.Expect(logs["no folder"].Results).To(And(HaveLen(4), HaveEach(HaveField("Locations", ConsistOf(HaveField("Physical.Artifact.URI", "apps/release.yaml"))))))
	for _, name := range []string{"no chart", "outside"} {
		g.Expect(logs[name].Results).To(BeEmpty(), name)
		g.Expect(logs[name].Invocations[0].Notifications).To(ContainElement(HaveField("Message.Text", ContainSubstring("Job/migrate needs Secret/db"))), name)
	}
}
