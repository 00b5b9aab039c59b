package facts

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// The API server refuses an object so: Job.batch "seed" is invalid: [spec.a: Invalid value: ..., spec.b: Forbidden: ...]
var (
	refusedObject = lazily(`(\w+)(?:\.[\w.-]+)? \\?"([^"\\]+)\\?" is invalid:`)
	refusedField  = lazily(`(?:^ \[?|, |\* )((?:[\w.<>/-]|\[[^\]\[]*\])+): ` +
		`(Invalid value|Forbidden|Required value|Unsupported value|Duplicate value|Not found|Too (?:long|short|many|few)|Internal error)`)
	refusedChange = lazily(immutableWords + `|(?:is|are) immutable|(?:cannot|may not) be (?:changed|updated|modified)|failed rule: .*oldSelf`)
	refusedLabel  = lazily(`(?is)^[^:]*(?:labels|selector)[^:]*: Invalid value.*?(?:a valid label must|must be no more than 63)`)
)

// FieldError is what the API server said of one field of an object.
type FieldError struct {
	Object timeline.Ref
	Field  string
	// Immutable is the API server's words, less the field's value, if the field may not change.
	Immutable string
	TooLong   bool

	// heading is the API server's opening words, which name the object. text runs on to the next error, and may quote values.
	heading, text string
}

// Refusal is the error as apiserver gives its own.
func (err FieldError) Refusal() apiserver.Refusal {
	_, words, _ := strings.Cut(ownWords(unescaped(strings.TrimLeft(err.text, " ,*"))), err.Field+": ")
	if strings.Count(words, "]") > strings.Count(words, "[") {
		words = words[:strings.LastIndex(words, "]")] // the end of a list of errors
	}
	return apiserver.InvalidField(err.Field, words)
}

// FieldErrors splits the message of a failed step, which may hold several objects with several errors each.
func (e Step) FieldErrors() []FieldError {
	if e.Claim != result.Failed {
		return nil
	}
	return once(e, "field errors", func() []FieldError { return e.fieldErrorsIn(e.Message) })
}

func (e Step) fieldErrorsIn(message string) (found []FieldError) {
	for object, errors := range sections(refusedObject(), message) {
		ref := e.refusedAs(timeline.NewRef(object[1], object[2]))
		for field, rest := range sections(refusedField(), errors) {
			err := FieldError{Object: ref, Field: field[1], TooLong: field[2] == "Too long", heading: object[0], text: field[0] + rest}
			if words := refusedChange().FindString(err.text); words != "" {
				err.Immutable = err.heading + " " + err.Field + ": … " + words
			}
			found = append(found, err)
		}
	}
	return found
}

// sections gives the groups of each match of a pattern, with the text up to the next.
func sections(start *regexp.Regexp, text string) iter.Seq2[[]string, string] {
	return func(yield func([]string, string) bool) {
		rests := start.Split(text, -1)
		for i, groups := range start.FindAllStringSubmatch(text, -1) {
			if !yield(groups, rests[i+1]) {
				return
			}
		}
	}
}

// refusedAs finds the object behind a kind and a name. Of several that are alike, it takes one that the step failed to write.
func (e Step) refusedAs(short timeline.Ref) timeline.Ref {
	alike := slices.DeleteFunc(e.Named(), func(ref timeline.Ref) bool { return manifest.Short(ref) != short })
	if at := slices.IndexFunc(alike, e.IsUnwritten); at >= 0 {
		return alike[at]
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return short
}

// IsUnwritten reports whether an object is missing, or is not as the manifest has it.
func (e Step) IsUnwritten(ref timeline.Ref) bool {
	return len(e.EventsOf(ref, timeline.Created)) == 0 && !e.Live.Has(ref) || len(e.Drifted[ref]) > 0
}

// RefusedLabel is a label whose value the API server has refused, on this object or on one before it.
type RefusedLabel struct {
	apiserver.Label
	Object manifest.Object
	// Words are a part of the API server's. The whole is long, and a report would cut out its middle, which holds the value.
	Words string
}

// RefusedLabels lists those of the manifest, by key.
func (e Step) RefusedLabels() (found []RefusedLabel) {
	errs := lists.Filter(e.FieldErrors(), func(err FieldError) bool { return refusedLabel().MatchString(err.text) })
	if len(errs) == 0 {
		return nil
	}
	for _, object := range e.Manifest {
		for _, label := range slices.DeleteFunc(apiserver.PossibleLabels(object.Fields), apiserver.Label.HasValidValue) {
			// A Secret's value may have been taken out of the message.
			refuses := func(err FieldError) bool { return err.Object == object.Ref || strings.Contains(err.text, label.Value) }
			if at := slices.IndexFunc(errs, refuses); at >= 0 {
				words := strings.TrimLeft(refusedLabel().FindString(errs[at].text), " [,*")
				found = append(found, RefusedLabel{label, object, errs[at].heading + " " + words + " …"})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b RefusedLabel) int { return cmp.Compare(a.Key, b.Key) })
	return found
}
