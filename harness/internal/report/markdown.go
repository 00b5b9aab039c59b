package report

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// markdownLimit leaves room under the 1 MiB that GitHub takes for a step's summary.
const markdownLimit = 900 << 10

// Markdown is for a job's summary.
func Markdown(w io.Writer, report *result.Report) error {
	if report = titled(report); report.Kind == result.PlanReport {
		_, err := io.WriteString(w, markdownPlan(report))
		return err
	}
	names := new(page)
	blocks := []string{"## seatrial", "**" + escaped(summary(report)) + "**"}
	blocks = append(blocks, bullets(append([]string{versions(report)}, caveats(report)...)))
	for _, run := range failures(report) {
		blocks = append(blocks, fenced(Failure(run)))
	}
	blocks = append(blocks, escaped(cleanLine(report)), markdownMatrix(report), bullets(legend(report)))
	for _, c := range causes(report) {
		blocks = append(blocks, "### "+escaped(c.heading(report, names.firstFew)), markdownCause(c))
		names.noteObjects(c[0].Finding)
	}
	if lines := safety(report); len(lines) > 0 {
		blocks = append(blocks, "### "+safetyHeading, bullets(lines))
	}
	if lines := differences(report, names.firstFew); len(lines) > 0 {
		blocks = append(blocks, "### Where the engines differ", bullets(lines))
	}
	if heading, lines := outcomes(report, names.firstFew); len(lines) > 0 {
		blocks = append(blocks, "### "+heading, bullets(lines))
	}
	blocks = append(blocks, bullets(slices.Concat(rollouts(report), omissions(report, names.firstFew))))
	blocks = append(blocks, escaped(names.whereTheRestIs()))
	if heading, commands := nextCommands(report); commands != "" {
		blocks = append(blocks, "### "+heading, fenced(commands))
	}
	if lines := unreachedLines(report); len(lines) > 0 {
		blocks = append(blocks, "<details><summary>Branches that were not reached</summary>\n\n"+bullets(lines)+"\n\n</details>")
	}

	var text strings.Builder
	for _, block := range blocks {
		if text.Len()+len(block) > markdownLimit {
			text.WriteString("The rest is cut, to fit a job's summary. The HTML report has it all.\n")
			break
		}
		if block != "" {
			text.WriteString(block + "\n\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func markdownMatrix(report *result.Report) string {
	columns := engineColumns(report)
	if len(columns) == 0 {
		return ""
	}
	var rows [][]entry
	if report.Kind == result.DiagnoseReport {
		rows = releaseRows(report)
	} else {
		rows = append(rows, append(entries("", "step"), entries(columns...)...))
		for _, b := range matrixBlocks(report) {
			name := subjects(report, b.runs, firstOne)
			for _, cells := range b.rows {
				rows, name = append(rows, append(entries(name), cells...)), ""
			}
		}
	}
	if len(rows) == 1 {
		return ""
	}
	lines := lists.Map(rows, func(row []entry) string {
		cells := lists.Map(row, func(cell entry) string { return escaped(cell.text) })
		return "| " + strings.Join(cells, " | ") + " |"
	})
	return strings.Join(slices.Insert(lines, 1, strings.Repeat("|---", len(rows[0]))+"|"), "\n")
}

func markdownCause(c cause) string {
	if c[0].Accepted != "" {
		return escaped("Accepted: " + c[0].Accepted)
	}
	blocks := []string{escaped(c[0].Message)}
	if source := new(page); len(c[0].Locations)+len(c[0].Values) > 0 {
		source.places(0, *c[0].run, c[0].Finding)
		blocks = append(blocks, fenced(source.String()))
	}
	lines := []string{c.basis()}
	for _, evidence := range c[0].Evidence {
		lines = append(lines, "Seen: "+shorten(evidence))
	}
	blocks = append(blocks, bullets(append(lines, "Fix: "+c[0].Fix)))
	if c[0].With != nil {
		blocks = append(blocks, fenced(Lines(strings.Join(triggerLines(c[0].Finding), "\n"))))
	}
	return strings.Join(blocks, "\n\n")
}

func bullets(lines []string) string {
	lines = slices.DeleteFunc(slices.Clone(lines), isEmpty)
	return strings.Join(lists.Map(lines, func(line string) string { return "- " + escaped(line) }), "\n")
}

// A dot or a dash means something only at the start of a line, and a colon before another or two slashes.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~#&$!@]|^[-+=]|:[:/]|^\\d+[.)]")

// escaped is one line that stays text, in a table's cell too.
func escaped(text string) string {
	return markup.ReplaceAllStringFunc(plain(text), func(found string) string {
		return found[:len(found)-1] + `\` + found[len(found)-1:]
	})
}

// fenced takes a fence longer than any in the text.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "text\n" + strings.TrimRight(text, "\n") + "\n" + fence
}
