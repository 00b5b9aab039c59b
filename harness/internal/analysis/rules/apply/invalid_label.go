package apply

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

const replacePlus = `pipe the version through replace "+" "_" | trunc 63 | trimSuffix "-", as the chart from helm create does.`

func invalidLabel() rules.Rule {
	return rules.Rule{
		ID: "invalid-label", Severity: result.Error, CuredBy: rules.ChartChange,
		Varies:  "a predicted warning for a label that only a + in the chart's version would break",
		Cause:   "A label's value is too long, or has a character that labels may not have. Most often it is the + of a chart version with build metadata.",
		Engines: "All. Flux itself adds a + and a digest to the version of a chart from an OCIRepository, or with reconcileStrategy: Revision.",
		Fix:     `use only letters, digits, "-", "_" and ".", with a letter or a digit at each end. Put any other text in an annotation.`,
		Find: func(e facts.Step) []rules.Finding {
			var refused mistakes[string]
			values, errs := map[string]string{}, fieldErrors(e)
			for _, object := range e.Manifest {
				for _, label := range refusedLabels(object, errs) {
					refused.add(label.Key, object, label.Path)
					values[label.Key] = label.Value
				}
			}
			slices.Sort(refused.keys)
			return append(refused.findings(func(f rules.Finding, key string, first manifest.Object) rules.Finding {
				return explainLabel(quotingLabelRefusal(f, errs, values[key]), first, apiserver.Label{Key: key, Value: values[key]})
			}), findLongSetNames(e)...)
		},
		Predict: func(p facts.Prediction) []rules.Finding {
			invalid, firsts := invalidLabels(p.Applied())
			found := invalid.findings(func(f rules.Finding, key string, first manifest.Object) rules.Finding {
				return explainLabel(f, first, firsts[key])
			})
			if len(found) == 0 {
				found = plusInVersion(p)
			}
			return append(found, foreseeLongSetNames(p)...)
		},
	}
}

// invalidLabels gathers them by key, and gives the first of each.
func invalidLabels(objects manifest.Manifest) (invalid *mistakes[string], firsts map[string]apiserver.Label) {
	invalid, firsts = new(mistakes[string]), map[string]apiserver.Label{}
	for _, object := range objects {
		for _, label := range apiserver.InvalidLabels(object) {
			if invalid.add(label.Key, object, label.Path); firsts[label.Key].Path == "" {
				firsts[label.Key] = label
			}
		}
	}
	return invalid, firsts
}

// plusInVersion warns of labels that are valid only until the chart's version has a +.
func plusInVersion(p facts.Prediction) []rules.Finding {
	invalid, firsts := invalidLabels(slices.DeleteFunc(slices.Clone(p.WithBuildMetadata), manifest.Object.IsTest))
	return invalid.findings(func(f rules.Finding, key string, first manifest.Object) rules.Finding {
		fault := "does not replace a +"
		if !strings.Contains(firsts[key].Value, "+") {
			fault = "does not cut it to a valid length"
		}
		return f.As(result.Warning).WithFix("%s", replacePlus).Say("%s copies the chart's version into the label %s, and %s.", facts.At(first), key, fault).
			Say("Flux adds a + and a digest to the version of a chart from an OCIRepository. The API server would then refuse the label.")
	})
}

// refusedLabels lists an object's invalid labels whose value the API server has refused, on this object or on one before it.
func refusedLabels(object manifest.Object, errs []fieldError) []apiserver.Label {
	if len(errs) == 0 {
		return nil
	}
	return slices.DeleteFunc(apiserver.PossibleLabels(object.Fields), func(label apiserver.Label) bool {
		return len(validation.IsValidLabelValue(label.Value)) == 0 || !slices.ContainsFunc(errs, func(err fieldError) bool {
			// A Secret's value may have been taken out of the message.
			return labelRefusal.MatchString(err.text) && (err.object == object.Ref || strings.Contains(err.text, label.Value))
		})
	})
}

var labelRefusal = regexp.MustCompile(`(?is)^[^:]*(?:labels|selector)[^:]*: Invalid value.*?(?:a valid label must|must be no more than 63)`)

// quotingLabelRefusal quotes a part. The engine's message is long, and a report would cut out its middle, which holds the value.
func quotingLabelRefusal(f rules.Finding, errs []fieldError, value string) rules.Finding {
	for _, err := range errs {
		if refusal := labelRefusal.FindString(err.text); refusal != "" && (err.object == f.Objects[0] || strings.Contains(refusal, value)) {
			return f.Quoting(err.heading + " " + strings.TrimLeft(refusal, " [,*") + " …")
		}
	}
	return f
}

func explainLabel(f rules.Finding, object manifest.Object, label apiserver.Label) rules.Finding {
	switch subject := "The label " + label.Key + " of " + facts.At(object); {
	case strings.Contains(label.Value, "+"):
		return f.Say("%s has a + in its value, which the API server refuses.", subject).
			Say("A chart's version has a + if it carries build metadata, and Flux adds one to a chart from an OCIRepository.").WithFix("%s", replacePlus)
	case len(label.Value) > validation.LabelValueMaxLength:
		return f.Say("%s is %d characters long, and the limit is %d.", subject, len(label.Value), validation.LabelValueMaxLength).
			WithFix(`pipe the value through trunc 63 | trimAll "-_.", or put it in an annotation.`)
	case len(validation.IsValidLabelValue(label.Value)) == 0:
		return f.Say("%s has a key that the API server refuses.", subject).WithFix("%s", apiserver.KeyFix)
	default:
		return f.Say("%s has a character that the API server does not allow there.", subject)
	}
}

// longestSetName leaves room in the label controller-revision-hash for a "-" and a hash, which nearly always has 8 to 10 characters.
const longestSetName = validation.LabelValueMaxLength - 11

func findLongSetNames(e facts.Step) (found []rules.Finding) {
	for _, a := range attempts(e) {
		set, _ := e.Manifest.Find(a.owner)
		if set.Ref.Kind() == "StatefulSet" && len(set.Ref.Name()) > longestSetName && strings.Contains(a.message, "must be no more than 63") {
			found = append(found, explainLongSetName(set).Blocking().Quoting(a.message))
		}
	}
	return found
}

func foreseeLongSetNames(p facts.Prediction) (found []rules.Finding) {
	for _, set := range p.Applied() {
		// The API server refuses a still longer name itself.
		switch length := len(set.Ref.Name()); {
		case set.Ref.Kind() != "StatefulSet" || length <= longestSetName || length > validation.DNS1123LabelMaxLength || !set.StartsPods():
		case length <= longestSetName+2:
			found = append(found, explainLongSetName(set).Unsettled())
		default:
			found = append(found, explainLongSetName(set))
		}
	}
	return found
}

func explainLongSetName(set manifest.Object) rules.Finding {
	return rules.About(set.Ref).At(set.Ref, "metadata.name").WithFix(`pipe the whole name through trunc %d | trimSuffix "-".`, longestSetName).
		Say("%s cannot create a pod, because its name has %d characters.", facts.At(set), len(set.Ref.Name())).
		Say("Each pod gets that name and a hash as the label controller-revision-hash, which may have only %d.", validation.LabelValueMaxLength)
}
