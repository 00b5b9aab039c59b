package apply

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

const replacePlus = `pipe the version through replace "+" "_" | trunc 63 | trimSuffix "-", as the chart from helm create does.`

var invalidLabel = rules.Rule{
	ID: "invalid-label", Severity: result.Error, Outcome: result.OutcomeRefused, CuredBy: rules.ChartChange,
	Parent:  "invalid-manifest",
	Varies:  "a predicted warning for a label that only a + in the chart's version would break",
	Cause:   "A label's value is too long, or has a character that labels may not have. Most often it is the + of a chart version with build metadata.",
	Engines: "All. Flux itself adds a + and a digest to the version of a chart from an OCIRepository, or with reconcileStrategy: Revision.",
	Fix:     `use only letters, digits, "-", "_" and ".", with a letter or a digit at each end. Put any other text in an annotation.`,
	Find: func(e facts.Step, report rules.Report) {
		var refused mistakes
		for _, label := range e.RefusedLabels() {
			refused.add(label.Key, explainLabel(label.Object, label.Label).Quoting(label.Words))
		}
		report(refused.findings()...)
		findLongSetNames(e, report)
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		found := invalidLabels(p, p.Applied(), explainLabel)
		if len(found) == 0 {
			found = invalidLabels(p, slices.DeleteFunc(slices.Clone(p.WithBuildMetadata), manifest.Object.IsTest), explainPlusInVersion)
		}
		report(found...)
		foreseeLongSetNames(p, report)
	},
}

func invalidLabels(p facts.Prediction, objects manifest.Manifest, explain func(manifest.Object, apiserver.Label) rules.Finding) []rules.Finding {
	var invalid mistakes
	for _, object := range objects {
		for _, label := range p.Server().Review(object).Labels {
			invalid.add(label.Key, explain(object, label))
		}
	}
	return invalid.findings()
}

// explainPlusInVersion is for a label that is valid only until the chart's version has a +.
func explainPlusInVersion(object manifest.Object, label apiserver.Label) rules.Finding {
	fault := "does not cut it to a valid length"
	if label.HasPlus() {
		fault = "does not replace a +"
	}
	return rules.About(object.Ref).At(object.Ref, label.Path).As(result.Warning).WithFix("%s", replacePlus).
		Say("%s copies the chart's version into the label %s, and %s.", facts.At(object), label.Key, fault).
		Say("Flux adds a + and a digest to the version of a chart from an OCIRepository. The API server would then refuse the label.")
}

func explainLabel(object manifest.Object, label apiserver.Label) rules.Finding {
	f := rules.About(object.Ref).At(object.Ref, label.Path)
	switch subject := "The label " + label.Key + " of " + facts.At(object); {
	case label.HasPlus():
		return f.Say("%s has a + in its value, which the API server refuses.", subject).
			Say("A chart's version has a + if it carries build metadata, and Flux adds one to a chart from an OCIRepository.").WithFix("%s", replacePlus)
	case len(label.Value) > validation.LabelValueMaxLength:
		return f.Say("%s is %d characters long, and the limit is %d.", subject, len(label.Value), validation.LabelValueMaxLength).
			WithFix(`pipe the value through trunc 63 | trimAll "-_.", or put it in an annotation.`)
	case label.HasValidValue():
		return f.Say("%s has a key that the API server refuses.", subject).WithFix("%s", apiserver.KeyFix)
	default:
		return f.Say("%s has a character that the API server does not allow there.", subject)
	}
}

// longestSetName leaves room in the label controller-revision-hash for a "-" and a hash, which nearly always has 8 to 10 characters.
const longestSetName = validation.LabelValueMaxLength - 11

func findLongSetNames(e facts.Step, report rules.Report) {
	for _, write := range e.RefusedWrites() {
		set, _ := e.Rendered(write.Owner)
		if set.Ref.Kind() == "StatefulSet" && len(set.Ref.Name()) > longestSetName && write.Refusals.Has(facts.RefusedLongLabel) {
			report(explainLongSetName(set).Blocking().Quoting(write.Message))
		}
	}
}

func foreseeLongSetNames(p facts.Prediction, report rules.Report) {
	for _, set := range p.Applied() {
		// The API server refuses a still longer name itself.
		switch length := len(set.Ref.Name()); {
		case set.Ref.Kind() != "StatefulSet" || length <= longestSetName || length > validation.DNS1123LabelMaxLength || !set.StartsPods():
		case length <= longestSetName+2:
			report(explainLongSetName(set).Unsettled())
		default:
			report(explainLongSetName(set))
		}
	}
}

func explainLongSetName(set manifest.Object) rules.Finding {
	return rules.About(set.Ref).At(set.Ref, "metadata.name").WithFix(`pipe the whole name through trunc %d | trimSuffix "-".`, longestSetName).
		Say("%s cannot create a pod, because its name has %d characters.", facts.At(set), len(set.Ref.Name())).
		Say("Each pod gets that name and a hash as the label controller-revision-hash, which may have only %d.", validation.LabelValueMaxLength)
}
