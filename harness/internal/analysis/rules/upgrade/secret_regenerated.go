package upgrade

import (
	"encoding/base64"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func secretRegenerated() rules.Rule {
	return rules.Rule{
		ID: "secret-regenerated", Severity: result.Error, Varies: "a warning where only a password's hash changed",
		Cause:   "A Secret got a new random value. Anything that was set up with the old value, such as a database's password, no longer matches it.",
		Engines: "Argo CD, if the chart keeps the Secret with lookup or creates it in an install hook. Every engine that renders the chart again, if the value is simply random.",
		Fix:     "take the value from the chart's values, or from a Secret that the chart does not render. Give an existing release the value that it already uses.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.Redeploys() {
				return nil
			}
			var found []rules.Finding
			for _, secret := range e.Where(func(o manifest.Object) bool { return o.Ref.Kind() == "Secret" }) {
				keys := facts.Common(e.ChangedFields(secret.Ref), secret.Random)
				if len(keys) > 0 {
					found = append(found, explainRegenerated(e, secret, keys).Citing(e.EventsOf(secret.Ref, timeline.Changed)))
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			for _, u := range p.Updates() {
				// The API server refuses to change an immutable one.
				if u.New.Ref.Kind() != "Secret" || u.Old.Fields["immutable"] == "true" && !p.Order.IsHook(u.New) {
					continue
				}
				if keys := redrawn(p, u, "data."); len(keys) > 0 {
					found = append(found, explainRegenerated(p.Step, u.New, keys))
				}
			}
			return found
		},
	}
}

// redrawn lists the paths at which an update would put a new random value in the place of an earlier one.
func redrawn(p facts.Prediction, u facts.Update, prefix string) []string {
	if len(u.New.Random) == 0 {
		return nil
	}
	return slices.DeleteFunc(facts.Common(p.Changes(u, prefix), u.New.Random), func(path string) bool { return u.Old.Fields[path] == "" })
}

func explainRegenerated(e facts.Step, secret manifest.Object, keys []string) rules.Finding {
	f := rules.About(secret.Ref).At(secret.Ref, keys[0]).QuotingPaths(keys).
		Say("This %s gives %s a new random value in %s.", e.Action, facts.At(secret), rules.Few(keys))
	switch {
	case e.Order.WithoutLookup && secret.LookedUp:
		f = f.Say("The chart keeps it with lookup, but lookup finds nothing under Argo CD.")
	case e.Order.Syncs && secret.IsInstallOnly():
		f = f.Say("It is a %s hook, which Argo CD creates again on every sync.", rules.HookOf(secret))
	}
	if !slices.ContainsFunc(keys, func(key string) bool { return !isBcryptHash(secret.Fields[key]) }) {
		f = f.As(result.Warning).Say("It is a bcrypt hash, which gets a new salt each time. If the password is the same, it still works.").
			WithFix("take the finished hash from the chart's values, in place of calling htpasswd or bcrypt in the template.")
	}
	return f
}

// bcryptHash is one hash, alone or as a line of an htpasswd file.
var bcryptHash = regexp.MustCompile(`^([^:\s]+:)?\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}\s*$`)

func isBcryptHash(encoded string) bool {
	value, err := base64.StdEncoding.DecodeString(encoded)
	return err == nil && bcryptHash.Match(value)
}
