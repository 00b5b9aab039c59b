package apply

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// unreadValue reads no evidence: it holds for a chart and its values, whatever a step does with them.
var unreadValue = rules.Rule{
	ID: "unread-value", Severity: result.Warning, Varies: "info for the chart's own values.yaml, under --explore, unless a subchart has the key",
	Cause:   "A key of the values has no effect, since no branch of the chart or its subcharts reads it.",
	Engines: "All.",
	Fix:     "correct the key, or remove it.",
}

// UnreadKey is a key of the user's values that nothing reads.
type UnreadKey struct {
	// Places has several only if YAML aliases bring one line to several keys.
	Places []result.ValueLocation
	// Meant is the real key that it looks like, if any does. Siblings are those that are read beside it, the most alike first.
	Meant    string
	Siblings []string
	// IsDefault marks one that values.yaml has too.
	IsDefault bool
}

// Finding quotes no value.
func (u UnreadKey) Finding() result.Finding {
	key := u.Places[0].Key
	f := rules.About([]timeline.Ref{}...).Say("The value %s has no effect: no template of the chart or its subcharts reads it.", key)
	switch {
	case u.IsDefault && u.Meant != "":
		f = f.Say("The chart's values.yaml has the key all the same, and the chart reads %s.", u.Meant).
			WithFix("if that is meant, give it in place of this key, in values.yaml too. Or else remove the key.")
	case u.IsDefault:
		f = f.Say("The chart's values.yaml has the key all the same.").WithFix("remove it, or have a template read it.")
	case u.Meant != "":
		f = f.Say("Did you mean %s?", u.Meant)
	case len(u.Siblings) > 0:
		f = f.Say("Beside it, the chart reads %s.", words.Few(u.Siblings))
	}
	return completeUnread(f, key, u.Places)
}

// UnreadDefaults is the one finding for all the keys of a chart's own values.yaml that nothing reads.
func UnreadDefaults(places []result.ValueLocation) result.Finding {
	keys := make([]string, len(places))
	for i, place := range places {
		keys[i] = place.Key
	}
	f := rules.About([]timeline.Ref{}...).As(result.Info)
	f = f.Say("No template of the chart or its subcharts reads %s of values.yaml: %s.", words.Plural(len(keys), "key"), words.List(keys))
	return completeUnread(f.WithFix("have a template read each, or remove it."), "of values.yaml", places)
}

func completeUnread(f rules.Finding, subject string, places []result.ValueLocation) result.Finding {
	f = unreadValue.Complete(f)
	f.Basis, f.Values, f.Cause = result.Predicted, places, f.ID+" "+subject
	return f.Finding
}
