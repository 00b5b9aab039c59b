package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// releasePlan is the plan of one release, on all its engines.
type releasePlan struct {
	name, from, to string
	subcharts      []result.SubchartChange
	engines        []string
	entries        []planEntry
	folded         []timeline.Ref
	// messages say why an engine would do nothing.
	messages []string
}

// planEntry is a consequence, and the engines that have it.
type planEntry struct {
	result.Consequence
	engines []string
}

// How many changed fields of an object are shown.
const someFields, allFields = 12, math.MaxInt

// plansOf has the release with the gravest consequence first.
func plansOf(report *result.Report) (all []releasePlan) {
	planned := lists.Filter(cellsOf(report.Runs), func(c cell) bool { return c.step.Plan != nil })
	for _, cells := range lists.Group(planned, func(c cell) string { return c.run.Scenario }) {
		first := cells[0].step.Plan
		r := releasePlan{name: cells[0].run.Scenario, from: first.From, to: first.To, subcharts: first.Subcharts, engines: each(cells, cell.engine)}
		r.name = strings.Replace(r.name, " from "+first.From, "", 1)
		known := map[string]int{}
		for _, c := range cells {
			hooks := lists.Filter(c.step.Plan.Consequences, func(one result.Consequence) bool { return one.Outcome == result.OutcomeRun })
			for _, consequence := range c.step.Plan.Consequences {
				key := fmt.Sprint(consequence)
				if consequence.Outcome == result.OutcomeRun {
					key += fmt.Sprint(hooks) // engines share a list of hooks only if they run the same in the same order
				}
				if _, isKnown := known[key]; !isKnown {
					known[key], r.entries = len(r.entries), append(r.entries, planEntry{Consequence: consequence})
				}
				r.entries[known[key]].engines = lists.Unique(r.entries[known[key]].engines, []string{c.engine()})
			}
			if r.folded = lists.Unique(r.folded, c.step.Plan.Folded); c.step.Message != "" {
				r.messages = append(r.messages, fmt.Sprintf("On %s: %s.", c.engine(), c.step.Message))
			}
		}
		slices.SortStableFunc(r.entries, func(a, b planEntry) int { return a.Outcome.Compare(b.Outcome) })
		all = append(all, r)
	}
	slices.SortStableFunc(all, func(a, b releasePlan) int { return a.gravest().Compare(b.gravest()) })
	return all
}

func (r releasePlan) gravest() result.Outcome {
	return append(r.entries[:min(len(r.entries), 1):min(len(r.entries), 1)], planEntry{})[0].Outcome
}

func (r releasePlan) versions() string {
	switch {
	case r.from == "":
		return "new, at " + r.to
	case r.to == "":
		return "uninstalled, at " + r.from
	case r.from == r.to && len(r.subcharts) > 0:
		return firstFew(lists.Map(r.subcharts, func(sub result.SubchartChange) string { return sub.Name + " " + sub.From + " → " + sub.To }))
	case r.from == r.to:
		return "stays at " + r.to
	}
	return r.from + " → " + r.to
}

func (r releasePlan) heading() string {
	return fmt.Sprintf("%s  %s  on %s", r.name, r.versions(), everyOne(r.engines))
}

var outcomeTitles = map[result.Outcome]string{
	result.OutcomeRefused: "Refused, and so never arrives", result.OutcomeLost: "Lost", result.OutcomeInterrupted: "Interrupted",
	result.OutcomeRestarted: "Restarted", result.OutcomeNotRestarted: "Not restarted, though it should be",
	result.OutcomeEditUndone: "Edits by hand that are undone", result.OutcomeEditKept: "Edits by hand that stay",
	result.OutcomeRun: "Run, in this order", result.OutcomeCreated: "Created", result.OutcomeChanged: "Changed", result.OutcomeDeleted: "Deleted",
	result.OutcomeLeft: "Left in the cluster, outside the release",
}

func (r releasePlan) text(fields int) string {
	p := new(page)
	p.plan(0, r, fields)
	return p.String()
}

func (p *page) plan(indent int, r releasePlan, fields int) {
	for _, message := range r.messages {
		p.wrap(indent, message)
	}
	for _, alike := range lists.Group(r.entries, func(e planEntry) result.Outcome { return e.Outcome }) {
		outcome := alike[0].Outcome
		p.line(indent, "%s:", cmp.Or(outcomeTitles[outcome], string(outcome)))
		for _, own := range lists.Group(alike, func(e planEntry) string { return everyOne(e.engines) }) {
			margin := indent + 2
			if len(own[0].engines) < len(r.engines) {
				p.line(margin, "On %s:", everyOne(own[0].engines))
				margin += 2
			}
			p.entries(margin, own, fields)
		}
	}
	if len(r.folded) > 0 {
		p.wrap(indent, fmt.Sprintf("Only version labels or the order of a list change in %s.", words.Plural(len(r.folded), "object")))
	} else if len(r.entries) == 0 {
		p.line(indent, "No object of the release changes.")
	}
	if r.gravest() == result.OutcomeRefused && r.entries[len(r.entries)-1].Outcome != result.OutcomeRefused {
		p.wrap(indent, "The engine may stop at a refusal. The rest is what it does once there is none.")
	}
}

func (p *page) entries(indent int, entries []planEntry, fields int) {
	for _, e := range entries {
		text := string(e.Object)
		if e.Finding != "" {
			text += " (" + e.Finding + ")"
		}
		p.wrap(indent, strings.TrimSuffix(text+": "+e.Note, ": "))
		shown := e.Fields[:min(len(e.Fields), fields)]
		for _, field := range shown {
			p.fieldChange(indent+2, field, e.Outcome == result.OutcomeCreated || e.Outcome == result.OutcomeRun)
		}
		if more := e.MoreFields + len(e.Fields) - len(shown); more > 0 {
			p.line(indent+2, "and %s", words.Plural(more, "other field"))
		}
	}
}

func (p *page) fieldChange(indent int, field result.FieldChange, isNew bool) {
	path := strings.TrimPrefix(field.Path, "spec.template.spec.")
	value := func(text string) string { return cmp.Or(shorten(text), "(unset)") }
	switch {
	case field.Hidden:
		p.line(indent, "%s changes", path)
	case strings.Contains(field.Old+field.New, "\n"):
		p.line(indent, "%s:", path)
		for i, text := range []string{field.Old, field.New} {
			for line := range strings.Lines(text) {
				p.line(indent+2, "%c %s", "-+"[i], shorten(strings.TrimSuffix(line, "\n")))
			}
		}
	case field.Old == "" && field.New != "" && isNew, field.Old == field.New:
		p.line(indent, "%s: %s", path, value(field.New))
	default:
		p.line(indent, "%s: %s → %s", path, value(field.Old), value(field.New))
	}
}

// planReport has the plans, and then the findings that say more of them.
func (p *page) planReport(report *result.Report) *page {
	for _, r := range plansOf(report) {
		p.blank()
		p.headline(map[result.Outcome]colour{result.OutcomeRefused: red, result.OutcomeLost: red, result.OutcomeInterrupted: yellow}[r.gravest()], r.heading())
		p.plan(2, r, someFields)
	}
	p.findings(report, false)
	p.failures(report)
	if notes := slices.DeleteFunc(slices.Concat([]string{versions(report)}, caveats(report), unplanned(report)), isEmpty); len(notes) > 0 {
		p.blank()
		p.wrap(0, strings.Join(notes, "\n"))
	}
	p.blank()
	return p.verdict(report)
}

// unplanned names the runs that were left out on purpose.
func unplanned(report *result.Report) []string {
	skipped := lists.Filter(report.Runs, func(run result.Run) bool { return run.Skipped != "" })
	return each(skipped, func(run result.Run) string {
		return fmt.Sprintf("%s was not planned: %s.", run.Scenario, strings.TrimSuffix(run.Skipped, "."))
	})
}

// tallies counts the objects of each outcome that bears on a review, gravest first.
func tallies(plans ...releasePlan) (told []string) {
	type counted struct {
		release int
		result.Outcome
		object timeline.Ref
	}
	var all []counted
	for i, r := range plans {
		all = append(all, lists.Map(r.entries, func(e planEntry) counted { return counted{i, e.Outcome, e.Object} })...)
	}
	slices.SortStableFunc(all, func(a, b counted) int { return a.Compare(b.Outcome) })
	for _, alike := range lists.Group(lists.Unique(all), func(c counted) result.Outcome { return c.Outcome }) {
		word := map[result.Outcome]string{result.OutcomeEditUndone: "with edits undone", result.OutcomeEditKept: "with edits kept"}[alike[0].Outcome]
		told = append(told, fmt.Sprintf("%d %s", len(alike), cmp.Or(word, strings.ReplaceAll(string(alike[0].Outcome), "-", " "))))
	}
	return told
}

func planSummary(report *result.Report, t tally) string {
	plans, text := plansOf(report), "no release changes"
	if releases := len(each(report.Runs, func(run result.Run) string { return run.Scenario })); len(plans) > 0 {
		text = cmp.Or(words.List(tallies(plans...)), "no object changes") + " in " + words.Plural(releases, "release")
	} else if releases > 0 {
		text = "nothing could be planned"
	}
	all := lists.Map(causes(report), func(c cause) result.Finding { return c[0].Finding })
	if found := counts(all); len(found) > 0 {
		text += "; " + words.List(found)
	}
	accepted := lists.Filter(all, func(f result.Finding) bool { return f.Accepted != "" })
	return withVerdict(report, t, text) + ifAny(len(accepted), "; %d accepted") + ifAnyOf(t.errored, "run", "; %s with an error") + "."
}
