package apply

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const replacePlus = `pipe the version through replace "+" "_" | trunc 63 | trimSuffix "-", as the chart from helm create does.`

func invalidLabel() rules.Rule {
	return rules.Rule{
		ID: "invalid-label", Severity: result.Error, Refines: []string{invalidManifestID},
		Cause:   "A label's value is too long, or has a character that labels may not have. Most often it is the + of a chart version with build metadata.",
		Engines: "All. Flux itself adds a + and a digest to the version of a chart from an OCIRepository, or with reconcileStrategy: Revision.",
		Fix:     `use only letters, digits, "-", "_" and ".", with a letter or a digit at each end. Put any other text in an annotation.`,
		Find: func(e evidence.Evidence) []rules.Finding {
			// One helper often labels every object, so there is one finding for each key.
			objects, values := map[string][]timeline.Ref{}, map[string]string{}
			errs := fieldErrors(e)
			for _, object := range e.Manifest {
				for _, label := range refusedLabels(object, errs) {
					objects[label.Key], values[label.Key] = including(objects[label.Key], object.Ref), label.Value
				}
			}
			var found []rules.Finding
			for _, key := range slices.Sorted(maps.Keys(objects)) {
				found = append(found, explainLabel(e, objects[key], key, values[key]))
			}
			return found
		},
	}
}

// refusedLabels lists an object's invalid labels whose value the API server has refused, on this object or on one before it.
func refusedLabels(object manifest.Object, errs []fieldError) []manifest.Label {
	if len(errs) == 0 {
		return nil
	}
	return slices.DeleteFunc(object.Fields.Labels(), func(label manifest.Label) bool {
		return len(validation.IsValidLabelValue(label.Value)) == 0 || !slices.ContainsFunc(errs, func(err fieldError) bool {
			// A Secret's value may have been taken out of the message.
			return labelRefusal.MatchString(err.text) && (err.object == object.Ref || strings.Contains(err.text, label.Value))
		})
	})
}

var labelRefusal = regexp.MustCompile(`(?is)^[^:]*(?:labels|selector)[^:]*: Invalid value.*?(?:a valid label must|must be no more than 63)`)

func explainLabel(e evidence.Evidence, objects []timeline.Ref, key, value string) rules.Finding {
	f := rules.About(objects...)
	// The engine's message is long, and a report would cut out its middle, which holds the value.
	for _, err := range fieldErrors(e) {
		if refusal := labelRefusal.FindString(err.text); refusal != "" && len(f.Evidence) == 0 && (err.object == objects[0] || strings.Contains(refusal, value)) {
			f = f.Quoting(err.heading + " " + strings.TrimLeft(refusal, " [,*") + " …")
		}
	}
	switch {
	case strings.Contains(value, "+"):
		f = f.Say("The label %s of %s has a + in its value, which the API server refuses.", key, e.At(objects[0])).
			Say("A chart's version has a + if it carries build metadata, and Flux adds one to a chart from an OCIRepository.").WithFix("%s", replacePlus)
	case len(value) > validation.LabelValueMaxLength:
		f = f.Say("The label %s of %s is %d characters long, and the limit is %d.", key, e.At(objects[0]), len(value), validation.LabelValueMaxLength).
			WithFix(`pipe the value through trunc 63 | trimAll "-_.", or put it in an annotation.`)
	default:
		f = f.Say("The label %s of %s has a character that the API server does not allow there.", key, e.At(objects[0]))
	}
	if len(objects) > 1 {
		f = f.Say("The same goes for %s.", rules.Few(objects[1:]))
	}
	return f
}
