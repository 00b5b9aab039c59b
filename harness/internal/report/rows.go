package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

// row is one step of a scenario, across its runs. Runs of seatrial check need not have the same steps.
type row struct {
	action result.Action
	// nth counts the earlier steps of a run that have the same action.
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
		next, count := 0, map[result.Action]int{}
		for _, step := range runs[i].Steps {
			at := slices.IndexFunc(rows, func(r row) bool { return r.action == step.Action && r.nth == count[step.Action] })
			if at < 0 {
				at, rows = next, slices.Insert(rows, next, row{action: step.Action, nth: count[step.Action]})
			}
			rows[at].cells, next = append(rows[at].cells, cell{&runs[i], step}), at+1
			count[step.Action]++
		}
	}
	return rows
}

// scenarios groups runs by their scenario, keeping the order.
func scenarios(report *result.Report) [][]result.Run {
	return grouped(report.Runs, func(run result.Run) string { return run.Scenario })
}

func grouped[T any](items []T, key func(T) string) (groups [][]T) {
	places := map[string]int{}
	for _, item := range items {
		own := key(item)
		at, known := places[own]
		if !known {
			at, places[own], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// each maps the items, and drops repeats.
func each[T any](items []T, word func(T) string) (words []string) {
	seen := map[string]bool{}
	for _, item := range items {
		if own := word(item); !seen[own] {
			words, seen[own] = append(words, own), true
		}
	}
	return words
}

// lister joins names for a reader.
type lister func(words []string) string

func everyOne(words []string) string { return strings.Join(words, ", ") }

func firstFew(words []string) string {
	const most = 3
	if len(words) > most+1 {
		words = append(slices.Clone(words[:most]), fmt.Sprintf("and %d more", len(words)-most))
	}
	return everyOne(words)
}

var cutList = regexp.MustCompile(`\band\s+\d+\s+more\b`)

// whereTheRestIs says how to see what a drawn text has left out of a list. It is empty if the text leaves nothing out.
func whereTheRestIs(text string) string {
	if !cutList.MatchString(text) {
		return ""
	}
	return "Some lists above are cut short. The page that --report-html writes names every run, and each finding's objects."
}
