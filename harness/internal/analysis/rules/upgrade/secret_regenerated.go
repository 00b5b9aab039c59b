package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var secretRegenerated = rules.OfChanges(rules.Rule{
	ID: "secret-regenerated", Severity: result.Error, Outcome: result.OutcomeLost, Varies: "a warning where only a password's hash changed, or a certificate that the chart does not try to keep",
	Cause:   "A Secret got a new random value. Anything that was set up with the old value, such as a database's password, no longer matches it.",
	Engines: "Argo CD, if the chart keeps the Secret with lookup or creates it in an install hook. Every engine that renders the chart again, if the value is simply random.",
	Fix:     "take the value from the chart's values, or from a Secret that the chart does not render. Give an existing release the value that it already uses.",
	Remedy:  "put the value that the release uses now in your values, or in a Secret of your own that the chart is told to use.",
}, findRegeneratedSecrets)

func findRegeneratedSecrets(e facts.Step, changes facts.Changes, report rules.Report) {
	for _, c := range changes.Current {
		// The API server refuses to change an immutable one.
		if c.Ref.Kind() != "Secret" || c.Old.Text("immutable") == "true" && c.Effect != facts.EffectReplace && !e.Order.IsHook(c.New) {
			continue
		}
		if keys := c.Redrawn("data."); len(keys) > 0 {
			report(explainRegenerated(e, c.New, keys).Citing(e.EventsOf(c.Ref, timeline.Changed)))
		}
	}
}

func explainRegenerated(e facts.Step, secret manifest.Object, keys []string) rules.Finding {
	f := rules.About(secret.Ref).At(secret.Ref, keys[0]).QuotingPaths(keys).
		Say("This %s gives %s a new random value in %s.", e.Action, facts.At(secret), rules.Few(keys))
	switch {
	case e.Order.WithoutLookup && secret.LookedUp:
		f = f.Say("The chart keeps it with lookup, but lookup finds nothing under Argo CD.")
	case e.Order.RerunsInstallHooks && secret.IsInstallOnly():
		f = f.Say("It is a %s hook, which Argo CD creates again on every sync.", rules.HookOf(secret))
	case !secret.LookedUp && facts.HasOnlyCertificates(secret, keys):
		return f.As(result.Warning).
			Say("It is a certificate, which the chart issues anew each time. A client that still trusts only the earlier one is refused.").
			WithFix("if that is on purpose, see that the pods load the new one, and accept this finding. Otherwise have cert-manager issue it.")
	}
	if facts.HasOnlyBcryptHashes(secret, keys) {
		f = f.As(result.Warning).Say("It is a bcrypt hash, which gets a new salt each time. If the password is the same, it still works.").
			WithFix("take the finished hash from the chart's values, in place of calling htpasswd or bcrypt in the template.")
	}
	return f
}
