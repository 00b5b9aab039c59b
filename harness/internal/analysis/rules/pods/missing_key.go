package pods

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// keyError holds the kubelet's words for an environment variable, and for an item of a volume.
var keyError = regexp.MustCompile(`couldn't find key|references non-existent (secret|config) key`)

func missingKey() rules.Rule {
	return rules.Rule{
		ID: "missing-key", Severity: result.Error, CuredBy: rules.APIWrite,
		Varies:  "inconclusive if a stand-in replaced a program that might have written the key; a predicted warning if a program of the chart may write it, or for a CronJob",
		Cause:   "A pod cannot start, because it reads a key that its Secret or ConfigMap does not have.",
		Engines: everyEngineWaits,
		Fix:     "correct the key in the pod's reference, or add the key to the Secret or ConfigMap.",
		Find: func(e facts.Step) []rules.Finding {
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
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			applied := p.Applied()
			all, rendered := sourcesOf(p, applied), p.Manifest.ByRef()
			for _, reader := range applied {
				for _, source := range reader.Needs {
					if f, lacks := foreseeMissingKeys(all, reader, rendered[source]); lacks {
						found = append(found, f)
					}
				}
			}
			return found
		},
	}
}

func explainMissingKeys(e facts.Step, reader manifest.Object, source timeline.Ref, reports timeline.Timeline) (rules.Finding, bool) {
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
	f := sayingMissingKeys(reader, source, e.At(source), missing).Blocking().Citing(reports[len(reports)-1:])
	if seen {
		f = sayingKeys(f, source, live.Keys, missing[0])
	}

	rendered, _ := e.Manifest.Find(source)
	if len(facts.Common(missing, renderedKeys(rendered))) < len(missing) {
		if e.StandIn && mayBeWritten(e, source) {
			f = f.As(result.Inconclusive).Say("A stand-in replaced a program that might have written it.").WithFix("run the real programs, without --stand-in.")
		}
		return f, true
	}
	if f, isLate := sayingLateKey(e, f, reader, rendered); isLate {
		return f, true
	}
	// Until the engine has answered, it may be about to write the key.
	return f.Say("The chart has that key, but the object in the cluster does not.").WithFix("find what changed %s, and deploy the chart's version again.", source), e.Answered()
}

func foreseeMissingKeys(all sources, reader, source manifest.Object) (rules.Finding, bool) {
	forms := all.seenBy(reader, source.Ref)
	if len(forms) == 0 || !reader.StartsPods() && reader.Ref.Kind() != "CronJob" {
		return rules.Finding{}, false
	}
	var missing []string
	for _, read := range reader.KeyReads() {
		given := func(o manifest.Object) bool { return hasKey(o, read.Key) }
		if read.Required && read.Source == manifest.Short(source.Ref) && !slices.ContainsFunc(forms, given) && !slices.Contains(missing, read.Key) {
			missing = append(missing, read.Key)
		}
	}
	if len(missing) == 0 || slices.ContainsFunc(forms, isFilledLater) {
		return rules.Finding{}, false
	}
	f := sayingKeys(sayingMissingKeys(reader, source.Ref, facts.At(source), missing), source.Ref, slices.Sorted(slices.Values(renderedKeys(forms[len(forms)-1]))), missing[0])
	if len(facts.Common(missing, renderedKeys(source))) == len(missing) {
		var isLate bool
		if f, isLate = sayingLateKey(all.p.Step, f, reader, source); !isLate {
			return f, false // it waits for a later wave or hook, which other rules tell
		}
	}
	if all.chartMayWrite(source.Ref) {
		return f.Say("A program of the chart is allowed to write the key.").Unsettled(), true
	}
	return neverStarting(all.p, f, reader), true
}

func hasKey(source manifest.Object, key string) bool {
	_, isText := source.Fields["data."+key]
	_, isBinary := source.Fields["binaryData."+key]
	return isText || isBinary
}

func sayingMissingKeys(reader manifest.Object, source timeline.Ref, sourceAt string, missing []string) rules.Finding {
	f := rules.About(reader.Ref, source)
	for _, read := range reader.KeyReads() {
		if read.Source == manifest.Short(source) && read.Key == missing[0] && len(f.Locations) == 0 {
			f = f.At(reader.Ref, read.Field).At(source, "data")
		}
	}
	return f.Say("%s cannot start a pod: it reads %s of %s, and there is no such key.", facts.At(reader), nameKeys(missing), sourceAt)
}

func sayingKeys(f rules.Finding, source timeline.Ref, keys []string, wanted string) rules.Finding {
	if len(keys) == 0 {
		return f.Say("%s is empty.", source)
	}
	// The nearest key goes first, since a long list is cut.
	nearest, _ := suggest.Nearest(wanted, keys)
	others := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == nearest })
	return f.Say("%s has only %s.", source, nameKeys(append([]string{nearest}, others...)))
}

// sayingLateKey explains a key that the chart has, if the engine's order keeps it from the reader.
func sayingLateKey(e facts.Step, f rules.Finding, reader, source manifest.Object) (rules.Finding, bool) {
	switch {
	case e.Order.IsHook(reader) && e.Order.Awaits(reader, source, e.Action):
		return f.Say("The chart adds that key, but the engine updates %s only after the hook has ended.", source.Ref).
			WithFix("give the hook its own copy of %s, under another name, as a %s hook of lower weight.", source.Ref, rules.HookOf(reader)), true
	case e.Order.IsHook(source) && e.Order.Phase(source, e.Action) == lifecycle.Never:
		return f.Say("The chart adds that key, but %s is a %s hook, which this step does not run.", source.Ref, rules.HookOf(source)).
			WithFix("put the new key in another object, which the engine creates in this step."), true
	}
	return f, false
}

func mayBeWritten(e facts.Step, source timeline.Ref) bool {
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
