package apply

import (
	"regexp"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var conflict = regexp.MustCompile(`conflicts? with \\?"([^"\\]+)\\?"[^:]*:\s+(?:- )?\.(\S+)`)

// namedEntry is how server-side apply writes what manifest.Fields writes as [name].
var namedEntry = regexp.MustCompile(`\[name=\\?"([^"\\]*)\\?"\]`)

func fieldConflict() rules.Rule {
	return rules.Rule{
		ID: "field-conflict", Severity: result.Error,
		Cause:   "Another field manager has changed a field that the chart sets, so server-side apply reports a conflict.",
		Engines: "Helm 4. Flux and Argo CD force the conflict, and Helm 3 overwrites the field.",
		Fix:     "if something else is meant to own the field, leave it out of the chart. Otherwise, upgrade with --force-conflicts.",
		Find: func(e facts.Step) []rules.Finding {
			match := conflict.FindStringSubmatch(e.Message)
			if e.Claim != result.Failed || match == nil {
				return nil
			}
			named, object := e.NamedIn(e.Message), "an object"
			f := rules.About(named...)
			if len(named) > 0 {
				f, object = f.At(named[0], namedEntry.ReplaceAllString(match[2], "[$1]")), e.At(named[0])
			}
			return []rules.Finding{f.Quoting(e.Message).Say("The chart sets %s of %s, but the field manager %s has changed that field and now owns it.", match[2], object, match[1])}
		},
	}
}
