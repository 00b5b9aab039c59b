package report

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/result"
)

// commentLimit leaves room under the 65,536 characters that GitHub takes for a comment.
const commentLimit = 60_000

// markdownPlan fits a pull request's comment. Each part has its share of the room, so that no release pushes out another.
func markdownPlan(report *result.Report) string {
	plans, names := plansOf(report), new(page)
	blocks := []string{"## seatrial plan", "**" + escaped(summary(report)) + "**"}
	if len(plans) > 1 {
		rows := []string{"| Release | Chart | What happens |", "|---|---|---|"}
		for _, r := range plans {
			rows = append(rows, fmt.Sprintf("| %s | %s | %s |", escaped(r.name), escaped(r.versions()), escaped(strings.Join(tallies(r), ", "))))
		}
		blocks = append(blocks, strings.Join(within(rows, commentLimit/4, "| and %d more | | |"), "\n"))
	}
	var findings []string
	for _, run := range failures(report) {
		findings = append(findings, fenced(Failure(run)))
	}
	for _, c := range causes(report) {
		findings = append(findings, "### "+escaped(c.heading(report, names.firstFew))+"\n\n"+markdownCause(c))
	}
	blocks = append(blocks, within(findings, commentLimit/3, "%d more findings are in the HTML and JSON reports.")...)
	notes := slices.Concat([]string{versions(report)}, caveats(report), unplanned(report))
	last := bullets(within(notes, commentLimit/30, "%d more notes are in the HTML and JSON reports."))
	room := commentLimit - len(strings.Join(blocks, "\n\n")) - len(last)
	var details []string
	for i, r := range plans {
		const least = 400
		details = append(details, r.markdown(max(least, (room-len(strings.Join(details, "\n\n")))/(len(plans)-i)), len(plans) == 1))
	}
	blocks = slices.Concat(blocks, within(details, room, "The plans of %d more releases are in the HTML and JSON reports."), []string{last})
	return strings.Join(slices.DeleteFunc(blocks, isEmpty), "\n\n") + "\n"
}

// markdown leaves out fields before it leaves out an object, and the mildest objects first.
func (r releasePlan) markdown(room int, isAlone bool) string {
	start := "<details><summary>"
	if isAlone || r.gravest().Compare(result.OutcomeLost) <= 0 {
		start = "<details open><summary>"
	}
	start += html.EscapeString(plain(r.heading())) + "</summary>\n\n"
	const frame = 80
	room -= len(start) + frame
	var text string
	for _, fields := range []int{someFields, 3, 1} {
		if text = r.text(fields); len(text) <= room {
			break
		}
	}
	lines := within(strings.Split(strings.TrimSuffix(text, "\n"), "\n"), room, "[and %d more lines]")
	return start + fenced(strings.Join(lines, "\n")) + "\n\n</details>"
}

// within keeps the first items that fit in so many bytes, and then counts the rest.
func within(items []string, room int, rest string) []string {
	for i, item := range items {
		if room -= len(item) + len("\n\n"); room < 0 {
			return append(slices.Clip(items[:i]), fmt.Sprintf(rest, len(items)-i))
		}
	}
	return items
}
