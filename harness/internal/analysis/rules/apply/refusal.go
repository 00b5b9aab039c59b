package apply

import (
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// The API server refuses an object so: Job.batch "seed" is invalid: [spec.a: Invalid value: ..., spec.b: Forbidden: ...]
var (
	refusedObject = regexp.MustCompile(`(\w+)(?:\.[\w.-]+)? \\?"([^"\\]+)\\?" is invalid:`)
	refusedField  = regexp.MustCompile(`(?:^ \[?|, |\* )([\w.\[\]/-]+): (?:Invalid value|Forbidden|Required value|Unsupported value|Duplicate value|Not found|Too long|Too many)`)
)

// A fieldError is what the API server said of one field of an object.
type fieldError struct {
	object timeline.Ref
	field  string
	// heading is the API server's opening words, which name the object. text runs on to the next error, and may quote values.
	heading, text string
}

// fieldErrors splits the message of a failed step, which may hold several objects with several errors each.
func fieldErrors(e facts.Step) []fieldError {
	if e.Claim != result.Failed {
		return nil
	}
	var found []fieldError
	for _, object := range sections(refusedObject, e.Message) {
		ref := resolve(e, timeline.NewRef(object.groups[1], object.groups[2]))
		for _, field := range sections(refusedField, object.rest) {
			found = append(found, fieldError{object: ref, field: field.groups[1], heading: object.groups[0], text: field.groups[0] + field.rest})
		}
	}
	return found
}

// resolve finds the object behind a kind and a name. Of several that are alike, it takes one that the step failed to write.
func resolve(e facts.Step, short timeline.Ref) timeline.Ref {
	alike := slices.DeleteFunc(e.NamedIn(e.Message), func(ref timeline.Ref) bool { return manifest.Short(ref) != short })
	if at := slices.IndexFunc(alike, func(ref timeline.Ref) bool { return isUnwritten(e, ref) }); at >= 0 {
		return alike[at]
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return short
}

// isUnwritten reports whether the object is missing, or is not as the manifest has it.
func isUnwritten(e facts.Step, ref timeline.Ref) bool {
	return !e.Live.Has(ref) && !e.Events.Has(ref, timeline.Created) || len(e.Drifted[ref]) > 0
}

// A section is one match of a pattern, with the text up to the next.
type section struct {
	groups []string
	rest   string
}

func sections(start *regexp.Regexp, text string) []section {
	var found []section
	rests := start.Split(text, -1)
	for i, groups := range start.FindAllStringSubmatch(text, -1) {
		found = append(found, section{groups, rests[i+1]})
	}
	return found
}

// including appends the references that the list lacks.
func including(refs []timeline.Ref, more ...timeline.Ref) []timeline.Ref {
	for _, ref := range more {
		if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}
