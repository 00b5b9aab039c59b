package apply

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
)

var conflict = regexp.MustCompile(`conflicts? with \\?"([^"\\]+)\\?"[^:]*:\s+(?:- )?\.(\S+)`)

func fieldConflict() rules.Rule {
	return rules.Rule{
		ID: "field-conflict", Severity: result.Error,
		Cause:   "Another manager has changed a field that the chart sets, and server-side apply refuses to take it back.",
		Engines: "Helm 4. Flux and Argo CD force the conflict, and Helm 3 overwrites the field.",
		Fix:     "leave the field out of the chart if something else is meant to own it; else upgrade with --force-conflicts.",
		Find: func(e evidence.Evidence) []rules.Finding {
			match := conflict.FindStringSubmatch(e.Message)
			if e.Claim != result.Failed || match == nil {
				return nil
			}
			named, object := e.NamedIn(e.Message), "an object"
			if len(named) > 0 {
				object = e.At(named[0])
			}
			return []rules.Finding{rules.About(named...).Quoting(e.Message).Say("The chart sets %s of %s, which manager %s has changed and now owns.", match[2], object, match[1])}
		},
	}
}
