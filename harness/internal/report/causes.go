package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/causekey"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// sighting is a finding, and where it was seen.
type sighting struct {
	cell
	result.Finding
	// live marks one of a live release.
	live bool
}

// cause is the sightings that are told as one.
type cause []sighting

// isOfCharts holds for a report whose findings are things to fix in the user's charts.
func isOfCharts(report *result.Report) bool {
	return report.Kind == result.CheckReport || isForeseen(report)
}

// isForeseen holds for a report that was made with no run.
func isForeseen(report *result.Report) bool {
	return report.Kind == result.LintReport || report.Kind == result.PlanReport
}

// fault is a finding's cause in one chart. Only one fix or one error can be printed for it, so those that differ are told apart.
type fault struct{ chart, id, cause, advice string }

func (s sighting) fault() fault {
	place := placeToChange(s.Finding)
	switch {
	case len(s.Objects) == 0 && place.Line > 0: // Helm 3 and Helm 4 word one error differently
		return fault{s.run.Chart, s.ID, position(place), lastWords(s.Message)}
	case len(s.Objects) == 0:
		return fault{s.run.Chart, s.ID, s.Cause, s.Message}
	case s.step.Status == result.Linted && place.Line > 0: // other values may give the same objects other names
		return fault{s.run.Chart, s.ID, s.unnamed(fmt.Sprint(s.Template, s.Objects, place.Field)), s.unnamed(s.Fix)}
	}
	return fault{s.run.Chart, s.ID, s.Cause + " " + fmt.Sprint(each(s.Objects, timeline.Ref.Kind), s.Template), s.Fix}
}

// lastWords is what an error says after the last of its colons.
func lastWords(message string) string {
	message = strings.Join(strings.Fields(message), " ")
	return message[strings.LastIndex(message, ": ")+1:]
}

var namespaceFlag = regexp.MustCompile(` -n [a-z0-9-]+`)

// unnamed takes the names of the finding's objects out of a text, the longest first, and their namespace out of a command.
func (s sighting) unnamed(text string) string {
	text = namespaceFlag.ReplaceAllString(text, "")
	names := lists.Map(s.Objects, timeline.Ref.Name)
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) })
	for _, name := range names {
		text = strings.ReplaceAll(text, name, "")
	}
	return text
}

// causes groups a chart's findings by what is to be fixed, over all its steps and values files, with the gravest first.
// Those of a scenario or a live release are told once for the engines on which a step showed the very same.
func causes(report *result.Report) (all []cause) {
	known := map[string]int{}
	for index, row := range allRows(report) {
		for _, at := range row.cells {
			before := map[string]int{}
			for _, f := range at.step.Findings {
				seen := sighting{at, f, report.Kind == result.DiagnoseReport}
				key := fmt.Sprintln(at.run.Scenario, index, f.ID, f.Severity, f.Message)
				if isOfCharts(report) {
					key = fmt.Sprintln(seen.fault(), f.Severity, f.Accepted, f.Earlier)
				}
				// Two predictions for one step are two things to fix, and so are those for two lines.
				if at.step.Status == result.Linted {
					key += position(placeToChange(f)) + flagsOf(f)
					before[key]++
					key += "#" + strconv.Itoa(before[key])
				}
				if _, isKnown := known[key]; !isKnown {
					known[key], all = len(all), append(all, nil)
				}
				all[known[key]] = append(all[known[key]], seen)
			}
		}
	}
	if !isOfCharts(report) {
		return all
	}
	for _, c := range all {
		// Several values files may bring one cause about, and each is a place to mend.
		c[0].Values = lists.Unique(lists.Map(c, func(s sighting) []result.ValueLocation { return s.Values })...)
		objects := each(lists.Filter(c, func(s sighting) bool { return len(s.Objects) > 0 }), func(s sighting) string { return string(s.Objects[0]) })
		if report.Kind == result.PlanReport && len(objects) > 1 {
			c[0].Message += fmt.Sprintf("\nThe same goes for %s, with the same fix.", words.Few(objects[1:]))
		}
	}
	all = withoutInherited(all)
	slices.SortStableFunc(all, cause.compare)
	return withEffects(all)
}

// withEffects tells the findings that follow from one thing in the words of the gravest, which then names the others.
func withEffects(all []cause) []cause {
	groups := lists.Group(all, func(c cause) string {
		if !causekey.IsShared(c[0].Cause) || len(c[0].Objects) == 0 {
			return strconv.Itoa(slices.IndexFunc(all, c.isMilderFormOf))
		}
		return fmt.Sprintln(c[0].run.Chart, c[0].Cause, c[0].Accepted, c[0].Earlier)
	})
	return lists.Map(groups, func(group []cause) cause {
		first := slices.Clone(group[0])
		for _, effects := range lists.Group(group[1:], func(c cause) string { return c[0].ID }) {
			seen := slices.Concat(effects...)
			// Other values may give the same object another name.
			places := lists.UniqueBy(effects, func(c cause) string { return position(placeToChange(c[0].Finding)) + c[0].Objects[0].Kind() })
			objects := each(places, func(c cause) string { return string(c[0].Objects[0]) })
			first[0].Message += fmt.Sprintf("\nThe same cause gives %s on %s, for %s.", seen[0].ID, words.List(each(seen, sighting.engine)), words.Few(objects))
		}
		return first
	})
}

// isMilderFormOf holds for the cause itself, and for a graver finding that other engines make of the same line and field.
func (c cause) isMilderFormOf(other cause) bool {
	own, theirs := placeToChange(c[0].Finding), placeToChange(other[0].Finding)
	return &c[0] == &other[0] || own.Field != "" && own == theirs && c[0].ID != other[0].ID && c[0].run.Chart == other[0].run.Chart &&
		c[0].Counts() && other.compare(c) < 0 && len(lists.Common(each(c, sighting.engine), each(other, sighting.engine))) == 0
}

// withoutInherited tells a fault that both charts have only as the new one's.
func withoutInherited(all []cause) []cause {
	// Under --explore --changed, a line of the new chart may have a fault of the earlier one.
	isOld := func(c cause) bool {
		return c[0].Earlier && c[0].run.UpgradeFrom != "" && c[0].step.Action == result.Install
	}
	present := map[fault]bool{}
	for _, c := range all {
		if !isOld(c) {
			present[c[0].fault()] = true
		}
	}
	return slices.DeleteFunc(all, func(c cause) bool { return isOld(c) && present[c[0].fault()] })
}

// ofEarlier follows the severity of a finding that is the earlier chart's.
const ofEarlier = "of the earlier chart"

// compare puts the gravest first, and those that do not count last.
func (c cause) compare(other cause) int {
	severity := func(c cause) result.Severity {
		if !c[0].Counts() {
			return ""
		}
		return c[0].Severity
	}
	return severity(c).Compare(severity(other))
}

// toldTogether groups the causes that a terminal tells by their first: under check the warnings of one kind in one chart,
// and under lint the findings that differ only in their objects.
func toldTogether(report *result.Report) [][]cause {
	var count int
	before := map[string]int{}
	return lists.Group(causes(report), func(c cause) string {
		switch count++; {
		case !isOfCharts(report) || len(c[0].Objects) == 0:
		case c[0].Severity == result.Error && len(c[0].Objects) == 1 && placeToChange(c[0].Finding).Field == "":
			// Only its message says what is wrong with the object.
		case c[0].step.Status == result.Linted:
			// An object's second fault is not one more case of its first.
			key := fmt.Sprintln(c.heading(report, everyOne), c.basis(), c[0].Accepted, likeness(c[0].Finding))
			before[fmt.Sprint(key, c[0].Objects)]++
			return fmt.Sprint(key, before[fmt.Sprint(key, c[0].Objects)])
		case c[0].Severity == result.Warning:
			return fmt.Sprintln(c[0].run.Chart, c[0].ID, c[0].Accepted, c[0].Earlier)
		}
		return strconv.Itoa(count)
	})
}

// likeness is what two findings of one rule share if one is just the other for another object.
func likeness(f result.Finding) string {
	return fmt.Sprintln(f.Certainty, each(f.Objects, timeline.Ref.Kind), placeToChange(f).Field, flagsOf(f))
}
