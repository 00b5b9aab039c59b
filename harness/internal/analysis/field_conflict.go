package analysis

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/result"
)

var conflict = regexp.MustCompile(`conflicts? with \\?"([^"\\]+)\\?"[^:]*:\s+(?:- )?\.(\S+)`)

func fieldConflict() Rule {
	return Rule{
		ID: "field-conflict", Severity: result.Error,
		Cause:   "Another manager has changed a field that the chart sets, and server-side apply refuses to take it back.",
		Engines: "Helm 4. Flux and Argo CD force the conflict, and Helm 3 overwrites the field.",
		Fix:     "leave the field out of the chart if something else is meant to own it; else upgrade with --force-conflicts.",
		find: func(e Evidence) []finding {
			match := conflict.FindStringSubmatch(e.Message)
			if e.Claim != result.Failed || match == nil {
				return nil
			}
			named, object := e.namedIn(e.Message), "an object"
			if len(named) > 0 {
				object = e.at(named[0])
			}
			return []finding{about(named...).quoting(e.Message).say("The chart sets %s of %s, which manager %s has changed and now owns.", match[2], object, match[1])}
		},
	}
}
