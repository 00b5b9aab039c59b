package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// About starts a finding. Each line of its message is one sentence or two.
func About(objects ...timeline.Ref) Finding {
	return Finding{Finding: result.Finding{Objects: objects}}
}

// And adds to the objects that the finding is about.
func (f Finding) And(objects ...timeline.Ref) Finding {
	f.Objects = slices.Concat(f.Objects, objects)
	return f
}

// Say adds a line to the message.
func (f Finding) Say(format string, args ...any) Finding {
	f.Message = strings.TrimPrefix(f.Message+"\n"+fmt.Sprintf(format, args...), "\n")
	return f
}

// WithFix replaces the rule's general fix.
func (f Finding) WithFix(format string, args ...any) Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

// WithRemedy replaces the rule's general remedy.
func (f Finding) WithRemedy(format string, args ...any) Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// Affecting says which objects a plan lists under the finding's outcome.
func (f Finding) Affecting(objects ...timeline.Ref) Finding {
	f.Affects = append([]timeline.Ref{}, objects...)
	return f
}

// As replaces the rule's severity.
func (f Finding) As(severity result.Severity) Finding {
	f.Severity = severity
	return f
}

// At points to a field of a rendered object, by its path in manifest.Fields or the start of one. The first call names the place to change.
// With an empty field it points to the object. A finding with no such call points to each of its objects.
func (f Finding) At(object timeline.Ref, field string) Finding {
	f.Locations = append(slices.Clone(f.Locations), result.Location{Object: object, Field: field})
	return f
}

// Unsettled marks a prediction that only a run can settle. It is at most a warning, and says so.
func (f Finding) Unsettled() Finding {
	if f.Severity != result.Info {
		f.Severity = result.Warning
	}
	f.Certainty = result.NeedsRun
	return f.Say("%s", NeedsARun)
}

// TooEarly marks a fault of a live release that may yet pass. It only informs, and says so.
func (f Finding) TooEarly() Finding {
	f.Severity, f.Certainty = result.Info, result.TooEarly
	return f.Say("It is too early to call this the cause: it may yet pass.")
}

// NeedsARun ends the message of an unsettled prediction.
const NeedsARun = "Only a run can settle this."

// Blocking marks a finding that explains a hang. Patience ends a step early only when such a finding is present.
func (f Finding) Blocking() Finding {
	f.Blocks = true
	return f
}

// Citing adds the last few of the events as evidence.
func (f Finding) Citing(events timeline.Timeline) Finding {
	const most = 3
	for _, event := range events[max(0, len(events)-most):] {
		f = f.Quoting(event.String())
	}
	return f
}

// Quoting adds a text as evidence.
func (f Finding) Quoting(text string) Finding {
	if text = strings.Join(strings.Fields(text), " "); text != "" && !slices.Contains(f.Evidence, text) {
		f.Evidence = append(slices.Clone(f.Evidence), text)
	}
	return f
}

// QuotingPaths adds all the paths as evidence, if Few would leave some of them out of a message.
func (f Finding) QuotingPaths(paths []string) Finding {
	if all := List(paths); all != Few(paths) {
		return f.Quoting("All fields: " + all + ".")
	}
	return f
}

// HookOf is a hook's annotation, as the chart has it.
func HookOf(object manifest.Object) string {
	if len(object.HelmHooks) == 0 {
		return strings.Join(object.ArgoHooks, ",")
	}
	return strings.Join(object.HelmHooks, ",")
}

// Few is List for names of which there may be many.
func Few[S ~string](names []S) string { return words.Few(names) }

// List joins names as in a sentence.
func List[S ~string](names []S) string { return words.List(names) }

// NameByHash is the fix for a plain Job whose name does not follow its content. A hash of the values would miss a new chart's image.
const NameByHash = `put the Job's spec in a named template, and end its name with a hash of that, as in {{ include "job.spec" . | sha256sum | trunc 8 }}. ` +
	"It then runs again whenever its spec changes, and only then."

// PlainJobCost follows all advice to turn a hook into a plain Job.
const PlainJobCost = "Helm reports success even if a plain Job fails, unless you deploy with --wait --wait-for-jobs."

// MakePlain starts that advice.
func MakePlain(hook timeline.Ref) string { return fmt.Sprintf("make %s a plain Job", hook) }

// PlainJobFix advises turning a hook into an ordinary Job that waits for something, if that is not empty.
func PlainJobFix(hook manifest.Object, awaited string) string {
	fix := MakePlain(hook.Ref)
	if awaited != "" {
		fix += " that waits for " + awaited
	}
	if hook.Text("spec", "ttlSecondsAfterFinished") != "" {
		fix += ", with no ttlSecondsAfterFinished"
	}
	return fix + ". Then " + NameByHash + " " + PlainJobCost
}
