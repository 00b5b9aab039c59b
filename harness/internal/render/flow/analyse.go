package flow

import (
	"math"
	"path"
	"strings"
	"text/template/parse"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// The work is counted in steps, so that the result does not depend on the machine.
const (
	// mostSteps bounds the work on a chart. Beyond it, all values are Lost.
	mostSteps = 4_000_000
	// mostFileSteps and mostCallSteps bound one run, without the runs that it calls. Beyond them, its argument is Lost.
	mostFileSteps = 400_000
	mostCallSteps = 50_000
	// junctionCost is the steps that it takes to join some conditions.
	junctionCost = 10
)

// analysis runs a chart's templates on terms in place of values, through both arms of every branch.
type analysis struct {
	flow *Flow

	sources     []*source
	subcharts   map[Path]bool
	templates   []templated
	trees       map[string]map[string]*parse.Tree
	texts       map[string]*definition
	definitions map[string][]*definition
	resolved    map[candidatesKey][]*definition

	// chart holds the file that is being executed.
	chart *part
	frame *frame
	scope *scope
	// clock counts the tables that were made, and oldestWritten is the first of those that the current call or round has changed.
	clock, oldestWritten   int
	budget, depth, nesting int
	// hasGaps is set once a run has been given up.
	hasGaps bool

	summaries map[callKey]*summary
	// finished has each run before those that call it.
	finished           []*summary
	aliases            []alias
	stored             map[uint64]bool
	suggestions        []suggestion
	apis, kubeVersions map[string]bool
}

func analyse(c *chart.Chart, given []templated) *Flow {
	top := &summary{reach: ways{always}}
	a := &analysis{
		flow: &Flow{root: new(node)}, templates: given, budget: mostSteps, oldestWritten: math.MaxInt,
		frame:     &frame{summary: top, when: always, steps: mostSteps},
		subcharts: map[Path]bool{}, trees: map[string]map[string]*parse.Tree{}, texts: map[string]*definition{},
		definitions: map[string][]*definition{}, resolved: map[candidatesKey][]*definition{}, summaries: map[callKey]*summary{},
		stored: map[uint64]bool{}, apis: map[string]bool{}, kubeVersions: map[string]bool{},
	}
	loaded, err := c.Parse()
	if err != nil {
		a.budget = 0
	} else {
		a.addChart(loaded, &part{Subchart: Subchart{Folder: loaded.Name(), Library: c.Library}, enabled: always})
		a.parseSources()
	}
	for i, file := range a.sources {
		if len(file.definitions) > 0 && !strings.HasPrefix(path.Base(file.name), "_") && a.spend(1) {
			files := &a.executeFile(file).files
			files.SetBit(files, i, 1)
		}
	}
	if a.budget <= 0 || a.frame.steps <= 0 {
		a.hasGaps = true
		a.record("", usage{Use: Use{Kind: Lost, When: always}})
	}
	a.finished = append(a.finished, top)
	a.assemble()
	return a.flow
}

func (a *analysis) executeFile(file *source) *summary {
	top := a.frame
	a.chart, a.scope, top.when, top.at = file.chart, new(scope), file.chart.enabled, site{source: file}
	own := a.execute(file.definitions[0], file.chart.context)
	own.reach = ways{file.chart.enabled}
	a.frame = &frame{summary: own, when: always, at: top.at, steps: mostFileSteps}
	a.print(own.output, path.Base(file.name) != "NOTES.txt")
	isPrinted := a.spend(0)
	a.frame, a.scope.ended = top, true
	if !isPrinted {
		a.lose(own.output)
	}
	return own
}

// spend reports whether the current run may go on.
func (a *analysis) spend(steps int) bool {
	a.budget, a.frame.steps = a.budget-steps, a.frame.steps-steps
	return a.budget > 0 && a.frame.steps > 0
}
