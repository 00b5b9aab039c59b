package explore

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/app/explore/samples"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// cause is the same for one mistake in one template under any values, with or without its lines.
// Of an object's name it keeps only the last word, since values change the rest.
type cause struct {
	id           string
	severity     result.Severity
	place, field string
}

func causeOf(f result.Finding) cause {
	switch {
	case len(f.Locations) == 0:
		return cause{id: f.ID, severity: f.Severity, place: f.Template}
	case len(f.Objects) == 0:
		return causeByLine(f)
	}
	name := f.Objects[0].Name()
	ending := numbers.ReplaceAllString(name[strings.LastIndex(name, "-")+1:], "")
	return cause{f.ID, f.Severity, fmt.Sprintln(f.Template, f.Objects[0].Kind(), ending), numbers.ReplaceAllString(f.Locations[0].Field, "")}
}

var lastKey = regexp.MustCompile(`([^.\[\]]*)(\[[^\]]*\])*$`)

// causeByLine is also the same where several templates include one mistake, or where one line spills many keys.
func causeByLine(f result.Finding) cause {
	if len(f.Locations) == 0 || f.Locations[0].Line == 0 && len(f.Objects) > 0 {
		return causeOf(f)
	}
	at := f.Locations[0]
	c := cause{f.ID, f.Severity, fmt.Sprint(at.File, ":", at.Line), lastKey.FindStringSubmatch(at.Field)[1]}
	if strings.Contains(at.Field, samples.Name) {
		c.field = ""
	}
	return c
}

// sighting is a cause, and a set that shows it on one of a start's engines.
type sighting struct {
	cause
	finding result.Finding
	start   *start
	engine  int
	changes set
	// inInstall marks one for which no later step need be linted.
	inInstall bool
	// isSmallest is set once the changes have been shrunk.
	isSmallest bool
	blame      blame
	// tellings are empty until it is in the report.
	tellings []telling
}

func findingsOf(run result.Run) (all []result.Finding) {
	for _, step := range run.Steps {
		all = append(all, step.Findings...)
	}
	return all
}

// know keeps what a trial shows by itself from being told again.
func (s *search) know(run result.Run) {
	for _, f := range findingsOf(run) {
		s.known[causeOf(f)], s.told[causeByLine(f)] = true, true
	}
}

// isWorthTelling is false for the chart's own refusal, for what lint could not tell, and for what the cluster of a user with such values would have.
func (s *search) isWorthTelling(f result.Finding, done linting, changes set) bool {
	switch {
	case f.Severity == result.Inconclusive, done.guarded && len(f.Objects) == 0:
		return false
	case f.Severity == result.Info && s.prepared.Request.FailOn != string(result.Info):
		return false
	}
	return !lacksSupply(f, changes)
}

// notice keeps the causes of a set that are new.
func (s *search) notice(from *start, done lintedSet) {
	for engine, own := range done.engines {
		for _, f := range findingsOf(own.run) {
			if c := causeOf(f); !s.known[c] && !slices.ContainsFunc(s.excused[c], done.changes.includes) && s.isWorthTelling(f, own, done.changes) {
				s.known[c] = true
				if seen := (sighting{cause: c, finding: f, start: from, engine: engine, changes: done.changes}); s.shrunk[seen.likeness()] < mostAlike {
					first, _ := stepWith(c, own.run)
					seen.inInstall = first.step.Action == result.Install
					s.causes = append(s.causes, seen)
				}
			}
		}
	}
}

// shows gives the finding of a sighting's cause that another set has on the same engine.
func (s *search) shows(seen sighting, changes set) (_ result.Finding, found bool) {
	lint := s.lint
	if seen.inInstall {
		lint = s.lintInstall
	}
	done := lint(seen.start, seen.engine, changes)
	return lists.First(findingsOf(done.run), func(f result.Finding) bool {
		return causeOf(f) == seen.cause && s.isWorthTelling(f, done, changes)
	})
}

// lacksSupply holds if a finding says only that something is not there which a user would bring: a CRD, or what a made-up value names.
func lacksSupply(f result.Finding, changes set) bool {
	switch analysis.Lacking(f.ID) {
	case rules.LacksAPI:
		return true
	case rules.LacksObject:
		return len(changes) > 0 && strings.Contains(f.Message, samples.Name)
	}
	return false
}
