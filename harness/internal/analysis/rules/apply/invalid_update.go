package apply

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// foreseeInvalidUpdates finds the objects that are sound by themselves, and that the API server refuses over what it has stored.
func foreseeInvalidUpdates(p facts.Prediction, report rules.Report) {
	for _, c := range p.Updates() {
		// The other errors of such an object follow from that change.
		if slices.ContainsFunc(c.Refusals(), isImmutable) {
			continue
		}
		refused := refusalsOf(c, func(u facts.RefusedUpdate) bool { return !isConflict(u) })
		for _, u := range lists.UniqueBy(refused, func(u facts.RefusedUpdate) facts.FieldChange { return u.Changes[0] }) {
			report(sayingController(explainInvalidUpdate(p.Step, c.New, u), u))
		}
	}
}

func explainInvalidUpdate(e facts.Step, o manifest.Object, u facts.RefusedUpdate) rules.Finding {
	paths := facts.PathsOf(u.Changes)
	f := rules.About(o.Ref).At(o.Ref, paths[0])
	if cause, fix := knownUpdateFault(o, u.Refusal); cause != "" {
		return f.Say("%s %s.", facts.At(o), cause).WithFix("%s", fix)
	}
	f = f.QuotingPaths(paths).
		Say("This %s changes %s of %s, and the API server refuses that over the live object.", e.Action, rules.Few(paths), facts.At(o))
	f = sayingValues(f, u.Changes).Say("Its reason is %s.", strings.TrimPrefix(apiserver.PathIn(o, u.Field)+": "+u.Words(), ": "))
	if facts.IsCustom(o) {
		return f.WithFix("make only the changes that its CRD allows, or give the object a new name.")
	}
	return f.WithFix("if the live object keeps a field that the chart has dropped, remove that with kubectl patch just before the %s. "+
		"Otherwise keep the field as it is, or give the object a new name.", e.Action)
}

// asUpdateFault rewords an issue that a real API server has told of, if it is one of the common ones.
func asUpdateFault(e facts.Step, issue facts.Issue) facts.Issue {
	for _, err := range e.FieldErrors() {
		if err.Object != issue.Object.Ref || apiserver.PathIn(issue.Object, err.Field) != issue.Field {
			continue
		}
		if cause, fix := knownUpdateFault(issue.Object, err.Refusal()); cause != "" {
			issue.Problem, issue.Fix = cause, fix
		}
	}
	return issue
}

// knownUpdateFault words the common ones. The cause ends a sentence that starts with the object, and is empty for any other.
func knownUpdateFault(o manifest.Object, r apiserver.Refusal) (cause, fix string) {
	switch {
	case r.IsUnmergeable():
		return "cannot be patched from the client, which happens where a list has or had two entries with one key",
			"remove the repeated entry from the live object with kubectl edit, and from the chart."
	case r.Field == "spec.strategy.rollingUpdate" && o.Mapping("spec", "strategy", "rollingUpdate") == nil:
		return "changes its strategy to Recreate, while the live object keeps the defaults of rollingUpdate",
			"first release a version that writes out maxSurge and maxUnavailable, so that the engine owns them and can remove them. " +
				"Or patch the live strategy before the upgrade."
	case strings.HasPrefix(r.Field, "status.storedVersions") && r.Value != "":
		return "no longer has the version " + r.Value + ", in which the cluster may have stored objects",
			"keep that version, with served: false and storage: false. " +
				"It can go once every object has been written again, and it has been removed from status.storedVersions."
	}
	return "", ""
}
