package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var misprintedValue = rules.Rule{
	ID: "misprinted-value", Severity: result.Warning,
	Cause: "A template wrote Go's notation for a value into an object: `<nil>`, `map[key:value]`, `%!s(int=1)` or `1e+06`. " +
		"Or it wrote nothing for a URL's port.",
	Engines: noEngineNotices,
	Fix:     "write a map or a list with toYaml, a large number with int64, and leave out a value that is not set.",
	Predict: func(p facts.Prediction, report rules.Report) {
		for _, object := range p.Applied() {
			for _, misprint := range facts.Misprints(object) {
				// The text itself is not quoted: it may be a credential.
				wording := misprintWording[misprint.Kind]
				f := rules.About(object.Ref).At(object.Ref, misprint.Field)
				report(f.Say("%s has %s in %s.", facts.At(object), wording.what, misprint.Field).WithFix("%s", wording.fix))
			}
		}
	},
}

var misprintWording = map[facts.MisprintKind]struct{ what, fix string }{
	facts.PrintedNil:      {"the text <nil>, for a value that is not set,", "give the value a default, or leave the field out without it."},
	facts.PrintedMap:      {"Go's notation for a map, map[...],", "write the value with toYaml or toJson, or pick the key that is meant."},
	facts.PrintedBadVerb:  {"a complaint of printf, which starts with %!,", "give printf one value for each verb, and use %v for any type."},
	facts.PrintedExponent: {"a whole number in the form 1e+06", "pipe the value through int64: Helm reads a file's numbers as floats."},
	facts.PrintedNoPort:   {"a URL with no port after its colon", "check the path of the value that gives the port, or give it a default."},
}
