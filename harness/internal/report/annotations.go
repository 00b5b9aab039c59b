package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

// Annotations writes GitHub's workflow commands, which put a note on a template file.
// Under check there is one for each cause that nobody has accepted, and else one for each step that missed.
func Annotations(w io.Writer, report *result.Report) error {
	report = titled(report)
	var text strings.Builder
	annotate := func(level, file, title, message string) {
		data := strings.NewReplacer("%", "%25", "\n", "%0A")
		property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
		if file != "" {
			file = "file=" + property.Replace(plain(file)) + ","
		}
		fmt.Fprintf(&text, "::%s %stitle=%s::%s\n", level, file, property.Replace(plain(title)), data.Replace(strings.TrimSpace(message)))
	}
	for _, run := range report.Runs {
		title := run.Scenario + " on " + run.Engine
		if run.Error != "" {
			annotate("error", "", title, plain(run.Error))
		}
		for _, step := range run.Steps {
			if len(step.Misses) > 0 && !isCheck(report) {
				annotate("error", templateFile(run, append(slices.Clone(step.Findings), result.Finding{})[0]), title, headline(step, false))
			}
		}
	}
	for _, c := range causes(report) {
		if first := c[0]; isCheck(report) && first.Accepted == "" {
			level := cmp.Or(map[result.Severity]string{result.Error: "error", result.Info: "notice"}[first.Severity], "warning")
			lines := slices.Concat([]string{first.Message, c.places(), "Fix: " + first.Fix}, caveats(&result.Report{Runs: []result.Run{*first.run}}))
			annotate(level, templateFile(*first.run, first.Finding), first.ID, strings.Join(each(lines, plain), "\n"))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// templateFile is empty for a chart that is no folder. A dependency's templates are not among its files, so they go on Chart.yaml.
func templateFile(run result.Run, finding result.Finding) string {
	switch {
	case run.ChartFolder == "":
		return ""
	case finding.Template == "" || strings.HasPrefix(finding.Template, "charts/"):
		return path.Join(run.ChartFolder, "Chart.yaml")
	}
	return path.Join(run.ChartFolder, finding.Template)
}
