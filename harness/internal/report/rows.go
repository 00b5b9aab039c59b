package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// row is one step of a scenario, across its runs. Runs of seatrial check need not have the same steps.
type row struct {
	action result.Action
	// name is empty for a step that has none. nth counts the earlier steps of a run that have the same action and name.
	name  string
	nth   int
	cells []cell
}

type cell struct {
	run  *result.Run
	step result.Step
}

// engine is the one that took the step, which in a hand-over need not be the run's.
func (c cell) engine() string { return cmp.Or(c.step.Engine, c.run.Engine) }

func rowsOf(runs []result.Run) (rows []row) {
	for i := range runs {
		next, count := 0, map[string]int{}
		isLinted := slices.ContainsFunc(runs[i].Steps, func(step result.Step) bool { return step.Status == result.Linted })
		for _, step := range runs[i].Steps {
			// What lint takes for granted, such as the CRDs of --crds, needs no row.
			if isLinted && step.Action == result.Apply && step.Status == result.Skipped {
				continue
			}
			key := string(step.Action) + " " + step.Name
			at := slices.IndexFunc(rows, func(r row) bool { return r.action == step.Action && r.name == step.Name && r.nth == count[key] })
			if at < 0 {
				at, rows = next, slices.Insert(rows, next, row{action: step.Action, name: step.Name, nth: count[key]})
			}
			rows[at].cells, next = append(rows[at].cells, cell{&runs[i], step}), at+1
			count[key]++
		}
	}
	return rows
}

// allRows lists those of every scenario.
func allRows(report *result.Report) []row {
	return slices.Concat(lists.Map(scenarios(report), rowsOf)...)
}

func (r row) label() string { return cmp.Or(r.name, string(r.action)) }

func (r row) scenario() string { return r.cells[0].run.Scenario }

// cellsOf lists every step of the runs.
func cellsOf(runs []result.Run) (cells []cell) {
	for i, run := range runs {
		for _, step := range run.Steps {
			cells = append(cells, cell{&runs[i], step})
		}
	}
	return cells
}

// scenarios groups runs by their scenario, keeping the order.
func scenarios(report *result.Report) [][]result.Run {
	return lists.Group(report.Runs, func(run result.Run) string { return run.Scenario })
}

// each maps the items, and drops repeats.
func each[T any](items []T, word func(T) string) []string {
	return lists.Unique(lists.Map(items, word))
}

// lister joins names for a reader.
type lister func(names []string) string

func everyOne(names []string) string { return strings.Join(names, ", ") }

func firstOne(names []string) string { return names[0] + ifAny(len(names)-1, " and %d more") }

func firstFew(names []string) string {
	const most = 3
	if len(names) > most+1 {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("and %d more", len(names)-most))
	}
	return everyOne(names)
}

// firstFew also notes that the list is cut.
func (p *page) firstFew(names []string) string {
	few := firstFew(names)
	p.cut = p.cut || few != everyOne(names)
	return few
}

// noteObjects notes a finding with more objects than a message lists.
func (p *page) noteObjects(f result.Finding) {
	p.cut = p.cut || len(f.Objects) > words.MostListed
}

// whereTheRestIs says how to see what the page has left out of a list. It is empty if it has left nothing out.
func (p *page) whereTheRestIs() string {
	if !p.cut {
		return ""
	}
	return "Some lists above are cut short. The page that --report-html writes names every run, and each finding's objects."
}

// withoutValuesFile is the name that the scenarios of one chart's values files share.
func withoutValuesFile(run result.Run) string {
	if run.ValuesFile == "" {
		return run.Scenario
	}
	return strings.Replace(run.Scenario, " "+run.ValuesFile, "", 1)
}

// subjects names the scenarios of some runs. Where they differ only in their values files, it says the rest once.
func subjects(report *result.Report, runs []*result.Run, list lister) string {
	names, files := each(runs, func(run *result.Run) string { return run.Scenario }), each(runs, func(run *result.Run) string { return run.ValuesFile })
	charts := each(runs, func(run *result.Run) string { return withoutValuesFile(*run) })
	if len(names) == 1 || len(charts) > 1 || slices.Contains(files, "") {
		return list(names)
	}
	isOther := func(run result.Run) bool {
		return withoutValuesFile(run) == charts[0] && !slices.Contains(files, run.ValuesFile)
	}
	if slices.ContainsFunc(report.Runs, isOther) {
		return charts[0] + " with " + list(files)
	}
	return charts[0] + " with each values file"
}
