package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	projectURL  = "https://github.com/seatrial/seatrial"
	// repositoryRoot is where each file's URI starts.
	repositoryRoot = "%SRCROOT%"
)

// Rule describes a kind of finding in general.
type Rule struct {
	Severity   result.Severity
	Cause, Fix string
}

// Rules describes the kinds of finding, by their IDs.
type Rules map[string]Rule

// SARIF writes what Annotations does as a SARIF 2.1.0 log. A run's error is a notification, not a result.
// So is a finding with no file in the repository, since GitHub rejects a whole log for one result without.
func (rules Rules) SARIF(w io.Writer, report *result.Report) error {
	report = titled(report)
	invocation := sarifInvocation{Successful: !report.Interrupted}
	for _, run := range report.Runs {
		if run.Error != "" {
			invocation.Successful = false
			invocation.notify("error", plain(run.Scenario+" on "+run.Engine+": "+run.Error))
		}
	}
	for _, note := range slices.DeleteFunc(slices.Concat([]string{versions(report)}, caveats(report), omissions(report, everyOne)), isEmpty) {
		invocation.notify("note", plain(note))
	}
	driver, results := sarifDriver{Name: "seatrial", URI: projectURL, Rules: []sarifRule{}}, []sarifResult{}
	occurrences := map[string]int{}
	for _, p := range problems(report) {
		if file, _ := inRepository(*p.run, p.Finding); file == "" {
			invocation.notify(sarifLevel(p.Severity), plain(p.run.Scenario+": "+p.ID)+"\n"+strings.Join(p.lines, "\n"))
			continue
		}
		index := slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == p.ID })
		if index < 0 {
			index, driver.Rules = len(driver.Rules), append(driver.Rules, rules.describe(p.Finding))
		}
		identity := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, cmp.Or(p.run.ChartFolder, p.run.Chart), p.ID, p.identity)))
		occurrences[identity]++
		one := newSARIFResult(p)
		one.RuleIndex, one.Fingerprints = index, map[string]string{"cause/v2": fmt.Sprintf("%s:%d", identity, occurrences[identity])}
		results = append(results, one)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(sarifLog{sarifSchema, "2.1.0", []sarifRun{{sarifTool{driver}, []sarifInvocation{invocation}, results}}})
}

func (i *sarifInvocation) notify(level, text string) {
	i.Notifications = append(i.Notifications, sarifNotification{level, sarifMessage(text)})
}

func sarifLevel(severity result.Severity) string {
	return cmp.Or(map[result.Severity]string{result.Error: "error", result.Info: "note"}[severity], "warning")
}

// sarifMessage keeps a text from being read as a placeholder or a link.
func sarifMessage(text string) sarifText {
	return sarifText{strings.NewReplacer("{", "{{", "}", "}}", "](", "] (").Replace(text)}
}

// describe also describes a finding that this release does not know, from a report of a later one.
func (rules Rules) describe(f result.Finding) sarifRule {
	rule := cmp.Or(rules[f.ID], Rule{Severity: f.Severity, Cause: f.ID, Fix: f.Fix})
	if f.ID == missedID {
		rule = Rule{result.Error, "A step did not do what its scenario expects.", "correct the chart, or the scenario's expectation."}
	}
	return sarifRule{
		ID:            f.ID,
		Short:         sarifMessage(plain(f.ID)),
		Full:          sarifMessage(plain(rule.Cause)),
		Help:          sarifMessage(plain(rule.Cause + " Fix: " + rule.Fix)),
		HelpURI:       projectURL + "/blob/main/docs/findings.md",
		Configuration: sarifConfiguration{sarifLevel(rule.Severity)},
	}
}

func newSARIFResult(p problem) sarifResult {
	lines := p.lines
	if p.ID == missedID {
		lines = append([]string{plain(p.title) + ":"}, lines...)
	}
	one := sarifResult{
		RuleID:     p.ID,
		Level:      sarifLevel(p.Severity),
		Message:    sarifMessage(strings.Join(lines, "\n")),
		Properties: sarifProperties{p.Basis},
	}
	main := sarifLocation{Physical: physical(inRepository(*p.run, p.Finding))}
	for _, l := range distinct(p.Locations) {
		at := physical(path.Join(p.run.ChartFolder, l.File), l.Line)
		if filepath.IsLocal(p.run.ChartFolder) && inFolder(l) && *at != *main.Physical {
			label := sarifMessage(plain(string(l.Object) + " " + l.Field))
			one.Related = append(one.Related, sarifLocation{ID: len(one.Related) + 1, Physical: at, Message: label})
		}
	}
	for _, v := range p.Values {
		if at := physical(v.RepositoryFile, v.Line); v.RepositoryFile != "" && *at != *main.Physical {
			one.Related = append(one.Related, sarifLocation{ID: len(one.Related) + 1, Physical: at, Message: sarifMessage(plain(cmp.Or(string(v.Object), "value "+v.Key)))})
		}
	}
	for _, name := range each(p.Objects, func(ref timeline.Ref) string { return plain(string(ref)) }) {
		main.Logical = append(main.Logical, sarifLogical{name, "resource"})
	}
	one.Locations = []sarifLocation{main}
	return one
}

// physical gives a file without a line its first, as code scanning shows no alert that has none.
func physical(file string, line int) *sarifPhysical {
	return &sarifPhysical{sarifArtifact{(&url.URL{Path: file}).String(), repositoryRoot}, sarifRegion{max(line, 1)}}
}
