package handover

import (
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
)

var releasePending = rules.Rule{
	ID: "release-pending", Severity: result.Warning, Varies: "an error if the command that frees it fails. On a live release it is an error, or info while the helm command may still be running",
	Cause:   "A helm command was killed before it could record its result. The release stays pending-install or pending-upgrade, and Helm refuses every later upgrade.",
	Engines: "Helm, with any chart. Flux marks the revision as failed and goes on, and Argo CD keeps no such lock.",
	Fix:     "run helm rollback to the last deployed revision, or helm uninstall if the first install was killed. Then deploy again.",
	Find: func(e facts.Step) []rules.Finding {
		if e.Interruption == nil || e.Interruption.Pending == nil || e.Claim == "" && e.Record == nil {
			return nil
		}
		pending := *e.Interruption.Pending
		command, caution := freeing(pending)
		f := rules.About().Say("Revision %d of release %s is left %s, so Helm refuses every upgrade: it does not recover by itself.", pending.Revision, pending.Release, pending.Status)
		if e.Record != nil {
			f.Objects = append(f.Objects, e.Record.Object)
			if f = f.As(result.Error).Say("%s", e.Record.Abandoned); e.Record.Abandoned == "" {
				f = rules.About(e.Record.Object).As(result.Info).
					Say("Revision %d of release %s is %s. If its helm command has been killed, it stays so, and Helm refuses every upgrade.", pending.Revision, pending.Release, pending.Status)
			}
			return []rules.Finding{f.WithFix("if no helm command is still running, run `%s`, and deploy again.%s", command, caution)}
		}
		f = f.Quoting(e.Interruption.Refusal).WithFix("run `%s`, and deploy again.%s", command, caution)
		if e.Interruption.NotFreed != "" {
			return []rules.Finding{f.As(result.Error).Quoting(e.Interruption.NotFreed).Say("seatrial tried the command below, and it did not succeed. The next try %s.", ended(e.Claim))}
		}
		return []rules.Finding{f.Say("seatrial freed it with the command below, and the next try %s.", ended(e.Claim))}
	},
	Predict: func(p facts.Prediction) []rules.Finding {
		if p.Interruption == nil || !p.Semantics.RollsBack() {
			return nil
		}
		return []rules.Finding{rules.About().Say("A killed deployment leaves the release pending, so Helm refuses every later one: it does not recover by itself.")}
	},
}

// freeing gives the command that frees a release, and a sentence on what it costs.
func freeing(p facts.Pending) (command, caution string) {
	if revision := p.RollbackTo(); revision > 0 {
		return fmt.Sprintf("helm rollback %s %d -n %s", p.Release, revision, p.Namespace), ""
	}
	return fmt.Sprintf("helm uninstall %s -n %s", p.Release, p.Namespace), " That deletes what the install has made so far, volume claims too."
}
