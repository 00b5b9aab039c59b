package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

// flagsOf is empty for a finding that the run's own values show.
func flagsOf(f result.Finding) string {
	if f.With == nil {
		return ""
	}
	return f.With.Flags
}

// triggerLines say which values bring an explored finding about, and how to see it again.
func triggerLines(f result.Finding) (lines []string) {
	if f.With != nil {
		lines = append(lines, "With "+f.With.Flags)
	}
	if f.With != nil && f.With.Command != "" {
		lines = append(lines, "Repeat: "+f.With.Command)
	}
	return lines
}

// trigger is triggerLines for a terminal, from which the command can be pasted.
func (p *page) trigger(f result.Finding) {
	if f.With == nil {
		return
	}
	if p.wrap(2, "With "+shorten(f.With.Flags)); f.With.Command != "" {
		p.line(2, "Repeat:")
		p.command(4, f.With.Command)
	}
}

// obstacleWords complete "12 branches ...". An obstacle that this release does not know stands for itself.
func obstacleWords(obstacle result.Obstacle) string {
	return cmp.Or(map[result.Obstacle]string{
		result.NeverCalled:  "in templates that nothing includes",
		result.NeedsVersion: "for another version of Kubernetes",
		result.NeedsLookup:  "for what lookup would find",
		result.Pinned:       "ruled out by --set",
		result.Guarded:      "behind the chart's own guards",
		result.BehindFault:  "behind an error in rendering",
		result.NotTried:     "beyond the budget",
		result.Unsolved:     "for which no values were found",
	}[obstacle], string(obstacle))
}

// unreached groups the branches by their obstacle, the commonest first.
func unreached(c result.Coverage) [][]result.Branch {
	missed := lists.Filter(c.Branches, func(b result.Branch) bool { return b.Unreached != "" })
	groups := lists.Group(missed, func(b result.Branch) result.Obstacle { return b.Unreached })
	slices.SortStableFunc(groups, func(a, b []result.Branch) int { return len(b) - len(a) })
	return groups
}

// coverageLines has a line for each chart that was explored.
func coverageLines(report *result.Report) []string {
	return lists.Map(report.Coverage, func(c result.Coverage) string {
		text := fmt.Sprintf("%s: explored %s of values", c.Chart, words.Plural(c.Sets, "set"))
		if len(c.Branches) == 0 {
			return text + ". Its templates have no branch."
		}
		// The share is rounded down, so that 100% means all.
		text += fmt.Sprintf(", and reached %d of %d branches (%d%%).", c.Reached(), len(c.Branches), 100*c.Reached()/len(c.Branches))
		counts := lists.Map(unreached(c), func(alike []result.Branch) string {
			places := each(alike, func(b result.Branch) string { return fmt.Sprintf("%s:%d", b.File, b.Line) })
			return fmt.Sprintf("%d %s (%s)", len(alike), obstacleWords(alike[0].Unreached), firstOne(places))
		})
		if len(counts) > 0 {
			text += " Not reached: " + everyOne(counts) + "."
		}
		if c.OutOfBudget {
			text += " Some values were not tried: --explore-budget allows more sets."
		}
		return text
	})
}

// unreachedLines lists every branch that was not reached, in a line for each file and obstacle.
func unreachedLines(report *result.Report) (lines []string) {
	for _, c := range report.Coverage {
		for _, alike := range unreached(c) {
			for _, ofFile := range lists.Group(alike, func(b result.Branch) string { return b.File }) {
				places := lists.Map(ofFile, armAt)
				lines = append(lines, fmt.Sprintf("%s, %s, %s: %s", c.Chart, ofFile[0].File, obstacleWords(ofFile[0].Unreached), everyOne(places)))
			}
		}
	}
	return lines
}

func armAt(b result.Branch) string {
	if b.Arm > 0 {
		return fmt.Sprintf("%d (else)", b.Line)
	}
	return fmt.Sprint(b.Line)
}

// mergeCoverage adds one chart's to those of other shards or versions. A branch is reached if any of them reached it.
func mergeCoverage(all []result.Coverage, one result.Coverage) []result.Coverage {
	samePlace := func(a, b result.Branch) bool { return a.File == b.File && a.Offset == b.Offset && a.Arm == b.Arm }
	at := slices.IndexFunc(all, func(c result.Coverage) bool {
		return c.Chart == one.Chart && slices.EqualFunc(c.Branches, one.Branches, samePlace)
	})
	if at < 0 {
		one.Branches = slices.Clone(one.Branches)
		return append(all, one)
	}
	// The searches may have tried the same sets.
	all[at].Sets, all[at].OutOfBudget = max(all[at].Sets, one.Sets), all[at].OutOfBudget || one.OutOfBudget
	for i, branch := range one.Branches {
		if branch.Unreached == "" {
			all[at].Branches[i] = branch
		}
	}
	return all
}
