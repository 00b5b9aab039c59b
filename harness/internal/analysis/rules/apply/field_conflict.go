package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var fieldConflict = rules.Rule{
	ID: "field-conflict", Severity: result.Error,
	Cause:   "Another field manager has changed a field that the chart sets, so server-side apply reports a conflict.",
	Engines: "Helm 4. Flux and Argo CD force the conflict, and Helm 3 overwrites the field.",
	Fix:     "if something else is meant to own the field, leave it out of the chart. Otherwise, upgrade with --force-conflicts.",
	Find: func(e facts.Step) []rules.Finding {
		if !e.FailedFor(facts.RefusedConflict) {
			return nil
		}
		conflict := e.Refusals().Of(facts.RefusedConflict)[0]
		f, object := rules.About(e.Named()...).Quoting(e.Message), "an object"
		if len(f.Objects) > 0 {
			f, object = f.At(f.Objects[0], conflict.Path()), e.At(f.Objects[0])
		}
		const wording = "The chart sets %s of %s, but the field manager %s has changed that field and now owns it."
		return []rules.Finding{f.Say(wording, conflict.Field, object, conflict.By)}
	},
}
