package pods

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// keyError holds the kubelet's words for an environment variable, and for an item of a volume.
var keyError = regexp.MustCompile(`couldn't find key|references non-existent (secret|config) key`)

func missingKey() rules.Rule {
	return rules.Rule{
		ID: "missing-key", Severity: result.Error, Refines: []string{rules.Unexplained, jobFailedID},
		Varies:  "inconclusive if a stand-in replaced a program that might have written the key",
		Cause:   "A pod cannot start, because it reads a key that its Secret or ConfigMap does not have.",
		Engines: everyEngineWaits,
		Fix:     "correct the key in the pod's reference, or add the key to the Secret or ConfigMap.",
		Find: func(e evidence.Evidence) []rules.Finding {
			var found []rules.Finding
			for _, pod := range troubled(e) {
				reports := pod.startErrors().Where(func(event timeline.Event) bool { return keyError.MatchString(event.Message) })
				if len(reports) == 0 {
					continue
				}
				reader, _ := e.Manifest.Find(pod.subject)
				for _, source := range reader.Needs {
					if f, lacks := explainMissingKeys(e, reader, source, reports); lacks {
						found = append(found, f)
					}
				}
			}
			return found
		},
	}
}

func explainMissingKeys(e evidence.Evidence, reader manifest.Object, source timeline.Ref, reports timeline.Timeline) (rules.Finding, bool) {
	live, seen := e.Live.Find(source)
	missing := slices.DeleteFunc(reader.NeededKeys(source), func(key string) bool {
		if seen {
			return slices.Contains(live.Keys, key)
		}
		// An object that was there before the run is not recorded, so the kubelet's word must do.
		return !slices.ContainsFunc(reports, func(event timeline.Event) bool {
			return strings.Contains(event.Message, "key "+key+" in "+source.Kind()) && strings.HasSuffix(event.Message, "/"+source.Name())
		})
	})
	if len(missing) == 0 {
		return rules.Finding{}, false
	}
	f := rules.About(reader.Ref, source).Blocking().Citing(reports[len(reports)-1:]).
		Say("%s cannot start a pod: it reads %s of %s, and there is no such key.", evidence.At(reader), nameKeys(missing), e.At(source))
	switch {
	case len(live.Keys) > 0:
		// The nearest key goes first, since a long list is cut.
		nearest, _ := suggest.Nearest(missing[0], live.Keys)
		others := slices.DeleteFunc(slices.Clone(live.Keys), func(key string) bool { return key == nearest })
		f = f.Say("%s has only %s.", source, nameKeys(append([]string{nearest}, others...)))
	case seen:
		f = f.Say("%s is empty.", source)
	}

	rendered, _ := e.Manifest.Find(source)
	if len(evidence.Common(missing, renderedKeys(rendered))) < len(missing) {
		if e.StandIn && mayBeWritten(e, source) {
			f = f.As(result.Inconclusive).Say("A stand-in replaced a program that might have written it.").WithFix("run the real programs, without --stand-in.")
		}
		return f, true
	}
	switch {
	case e.Order.IsHook(reader) && e.Order.Awaits(reader, rendered, e.Action):
		return f.Say("The chart adds that key, but the engine updates %s only after the hook has ended.", source).
			WithFix("give the hook its own copy of %s, under another name, as a %s hook of lower weight.", source, rules.HookOf(reader)), true
	case e.Order.IsHook(rendered) && e.Order.Phase(rendered, e.Action) == manifest.Never:
		return f.Say("The chart adds that key, but %s is a %s hook, which this step does not run.", source, rules.HookOf(rendered)).
			WithFix("put the new key in another object, which the engine creates in this step."), true
	}
	// Until the engine has answered, it may be about to write the key.
	return f.Say("The chart has that key, but the object in the cluster does not.").WithFix("find what changed %s, and deploy the chart's version again.", source), e.Answered()
}

func mayBeWritten(e evidence.Evidence, source timeline.Ref) bool {
	_, found := e.Manifest.Maker(source, func(ref timeline.Ref) bool { return e.History().Has(ref, timeline.Created) })
	return found
}

func renderedKeys(object manifest.Object) (keys []string) {
	if object.Body == nil {
		return nil
	}
	for _, section := range []string{"data", "stringData", "binaryData"} {
		entries, _ := object.Body.Object[section].(map[string]any)
		keys = slices.AppendSeq(keys, maps.Keys(entries))
	}
	return keys
}

func nameKeys(keys []string) string {
	if len(keys) == 1 {
		return "the key " + keys[0]
	}
	return "the keys " + rules.Few(keys)
}
