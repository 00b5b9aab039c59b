package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// Word is a step's answers in a word or two.
func Word(status result.Status, claim result.Claim, reality result.Reality) string {
	switch {
	case status == result.Unsupported:
		return "not supported"
	case status == result.Skipped:
		return "not run"
	case status != result.Judged:
		return string(status)
	case claim == result.Succeeded && reality == result.Unhealthy:
		return "false success"
	case claim == result.Succeeded:
		return "ok"
	case claim == "" && reality == "":
		return "done"
	case claim == "":
		return string(reality)
	}
	return string(claim)
}

// wordOf is Word for a step as a whole. A linted one has no answers, and that of a live release may lack either.
func wordOf(step result.Step) string {
	switch {
	case step.Status == result.Linted:
		return lintWord(step)
	case slices.ContainsFunc(step.Misses, isFailedExec) && step.Action == result.Exec:
		return "failed"
	case step.Status == result.Judged && step.Action.ByEngine() && step.Claim == "":
		return "no claim"
	case step.Status == result.Judged && step.Claim == result.Succeeded && step.Reality == "":
		return "unconfirmed"
	}
	return Word(step.Status, step.Claim, step.Reality)
}

func verdict(step result.Step) string {
	word := wordOf(step)
	switch step.StuckBy {
	case result.Proved:
		return fmt.Sprintf("%s (proved in %.1fs)", word, step.Seconds)
	case result.NoProgress:
		return fmt.Sprintf("%s (no progress, ended at %.1fs)", word, step.Seconds)
	case result.Timeout:
		return fmt.Sprintf("%s (timed out at %.0fs)", word, step.Seconds)
	}
	return word
}

// entry is one cell of a table.
type entry struct {
	text   string
	missed bool
}

func entries(texts ...string) []entry {
	return lists.Map(texts, func(text string) entry { return entry{text: text} })
}

// matrix has a column for each engine. An engine's options get a row of their own under the step, which keeps it within the width.
func (p *page) matrix(report *result.Report) {
	if len(report.Runs) == 0 {
		return
	}
	if report.Kind == result.DiagnoseReport {
		p.table(releaseRows(report))
		p.blank()
		return
	}
	if line := cleanLine(report); line != "" {
		p.wrap(0, line)
		p.blank()
	}
	columns, shown := engineColumns(report), matrixBlocks(report)
	if len(shown) == 0 {
		return
	}
	rows := [][]entry{append(entries(""), entries(columns...)...)}
	for _, b := range shown {
		rows = append(append(rows, entries(subjects(report, b.runs, firstOne))), b.rows...)
	}
	p.table(rows)
	for _, line := range legend(report) {
		p.wrap(0, line)
	}
	p.blank()
}

// block is the rows of the matrix for some runs.
type block struct {
	runs []*result.Run
	rows [][]entry
}

// matrixBlocks has one for each scenario. The values files of a chart that all went alike share one, and lint leaves out what is clean.
func matrixBlocks(report *result.Report) (all []block) {
	columns, known := engineColumns(report), map[string]int{}
	for _, runs := range scenarios(report) {
		if isForeseen(report) && !slices.ContainsFunc(runs, isRemarkable) {
			continue
		}
		var rows [][]entry
		for _, step := range rowsOf(runs) {
			isReached := func(c cell) bool { return c.step.Status != result.Skipped || !doesNotRender(*c.run) }
			if !isForeseen(report) || slices.ContainsFunc(step.cells, isReached) {
				rows = append(rows, stepRows(step, columns)...)
			}
		}
		key := runs[0].Scenario
		if isOfCharts(report) {
			key = fmt.Sprint(withoutValuesFile(runs[0]), rows)
		}
		if _, isKnown := known[key]; !isKnown {
			known[key], all = len(all), append(all, block{rows: rows})
		}
		all[known[key]].runs = append(all[known[key]].runs, &runs[0])
	}
	return all
}

// cleanLine names what the matrix of lint leaves out, if more than one chart or release was linted.
func cleanLine(report *result.Report) string {
	all := lists.Group(report.Runs, withoutValuesFile)
	clean := lists.Filter(all, func(runs []result.Run) bool { return !slices.ContainsFunc(runs, isRemarkable) })
	if !isForeseen(report) || len(all) == 1 || len(clean) == 0 {
		return ""
	}
	return "No error or warning: " + everyOne(lists.Map(clean, func(runs []result.Run) string { return withoutValuesFile(runs[0]) })) + "."
}

// isRemarkable holds for a linted run that has more to tell than that it is clean.
func isRemarkable(run result.Run) bool {
	tells := func(step result.Step) bool {
		return slices.ContainsFunc(step.Findings, func(f result.Finding) bool { return f.Severity != result.Info })
	}
	return run.Error != "" || run.Skipped != "" || !run.Passed() || slices.ContainsFunc(run.Steps, tells)
}

// legend explains those marks of the matrix that do not speak for themselves, if it has any.
func legend(report *result.Report) []string {
	if slices.ContainsFunc(cellsOf(report.Runs), cell.isInDoubt) {
		return []string{`A "?" marks an inconclusive step: seatrial could not tell whether the chart is at fault. Its finding says why.`}
	}
	return nil
}

func engineColumns(report *result.Report) []string {
	columns := each(report.Runs, func(run result.Run) string { return engine.ParseID(run.Engine).Base() })
	rank := func(column string) int { return slices.Index(engine.Families(), engine.ParseID(column).Family) }
	slices.SortStableFunc(columns, func(a, b string) int { return rank(a) - rank(b) })
	return columns
}

func stepRows(step row, columns []string) [][]entry {
	labelled := func(label string) []entry { return append(entries(label), make([]entry, len(columns))...) }
	rows := [][]entry{labelled("  " + step.label())}
	for _, own := range step.cells {
		id := engine.ParseID(own.run.Engine)
		at := 0
		if label := "    " + id.Options.String(); len(id.Options) > 0 {
			if at = slices.IndexFunc(rows, func(row []entry) bool { return row[0].text == label }); at < 0 {
				at, rows = len(rows), append(rows, labelled(label))
			}
		}
		// Merged reports may hold a run twice, and a pass must not hide a failure.
		if shown := &rows[at][1+slices.Index(columns, id.Base())]; shown.text == "" || !own.run.Passed() {
			*shown = entry{text: own.word(), missed: len(own.step.Misses) > 0}
		}
	}
	return rows
}

// isInDoubt holds for a chart's step that missed nothing, and is inconclusive.
func (c cell) isInDoubt() bool { return len(c.step.Misses) == 0 && c.run.Chart != "" && isOpen(c.step) }

func (c cell) word() string {
	word := wordOf(c.step)
	if whyEmpty(c.step) != "" {
		word = emptyWord
	}
	if c.step.Engine != "" {
		word += " (" + c.step.Engine + ")"
	}
	switch {
	case len(c.step.Misses) > 0:
		return word + " ✗"
	case c.isInDoubt():
		return word + " ?"
	}
	return word
}

// table lets a row of one cell run across the columns.
func (p *page) table(rows [][]entry) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			if len(row) > 1 {
				widths[i] = max(widths[i], utf8.RuneCountInString(cell.text))
			}
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			text := harmless(cell.text)
			padding := strings.Repeat(" ", 2+max(0, widths[i]-utf8.RuneCountInString(text)))
			if cell.missed {
				text = p.painted(red, text)
			}
			line.WriteString(text + padding)
		}
		p.harmlessLine(0, line.String())
	}
}

// liveVerdict is verdict for a step that nobody has ended, and that may have begun long ago.
func liveVerdict(step result.Step) string {
	if step.Claim == result.Stuck && step.Seconds > 0 {
		return fmt.Sprintf("stuck (after %s)", words.Duration(step.Seconds))
	}
	isFalseSuccess := func(f result.Finding) bool { return f.ID == "false-success" }
	if step.Claim == result.Succeeded && step.Reality == result.Unhealthy && !slices.ContainsFunc(step.Findings, isFalseSuccess) {
		return "deployed, and broken now"
	}
	return wordOf(step)
}

// releaseRows takes the place of the matrix, since a run is a live release, and its one step the engine's latest attempt.
func releaseRows(report *result.Report) [][]entry {
	rows := [][]entry{entries("release", "engine", "action", "claim", "reality", "finding")}
	for _, c := range cellsOf(report.Runs) {
		var first string
		if len(c.step.Findings) > 0 && c.step.Findings[0].Severity != result.Info {
			first = c.step.Findings[0].ID
		}
		claim, reality := cmp.Or(string(c.step.Claim), "none"), cmp.Or(string(c.step.Reality), "unknown")
		// Its pods are well, and something else is not, such as the latest attempt to deploy it.
		if c.step.Reality == result.Healthy && first != "" && c.step.Findings[0].Severity == result.Error {
			reality = "running"
		}
		rows = append(rows, entries(c.run.Scenario, c.run.Engine, string(c.step.Action), claim, reality, first))
	}
	return rows
}
