package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

// Annotations writes GitHub's workflow commands, which put a note on a line of a template.
// Under check and lint there is one for each cause that nobody has accepted, and else one for each step that missed.
func Annotations(w io.Writer, report *result.Report) error {
	report = titled(report)
	var text strings.Builder
	annotate := func(level, file string, line int, title, message string) {
		data := strings.NewReplacer("%", "%25", "\n", "%0A")
		property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
		var place string
		if file != "" {
			place = "file=" + property.Replace(harmless(file)) + ","
		}
		if line > 0 {
			place += fmt.Sprintf("line=%d,", line)
		}
		fmt.Fprintf(&text, "::%s %stitle=%s::%s\n", level, place, property.Replace(plain(title)), data.Replace(message))
	}
	for _, run := range report.Runs {
		if run.Error != "" {
			annotate("error", "", 0, run.Scenario+" on "+run.Engine, plain(run.Error))
		}
	}
	for _, p := range problems(report) {
		level := cmp.Or(map[result.Severity]string{result.Error: "error", result.Info: "notice"}[p.Severity], "warning")
		file, line := inRepository(*p.run, p.Finding)
		annotate(level, file, line, p.title, strings.Join(p.lines, "\n"))
	}
	_, err := io.WriteString(w, text.String())
	return err
}
