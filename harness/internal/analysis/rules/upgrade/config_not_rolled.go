package upgrade

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func configNotRolled() rules.Rule {
	return rules.Rule{
		ID: "config-not-rolled", Severity: result.Warning, Varies: "info where nothing has changed yet, and lint sees no checksum",
		Cause:   "A ConfigMap or Secret changed, but the pods that use it were not replaced. They read it only when they start, so they still run with the old values.",
		Engines: "All.",
		Fix:     "add a checksum of it to the annotations of the pod template, so that a change replaces the pods.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.Redeploys() || e.Claim != result.Succeeded {
				return nil
			}
			var found []rules.Finding
			for _, workload := range e.Ordinary() {
				if !manifest.IsWorkload(workload.Ref) || e.Events.Has(workload.Ref, timeline.Created) || len(changedTemplate(e, workload.Ref)) > 0 {
					continue
				}
				for _, config := range workload.ReadsAtStart {
					if changes := e.EventsOf(config, timeline.Changed); len(changes) > 0 {
						rendered, _ := e.Manifest.Find(config)
						found = append(found, explainNotRolled(workload, config, e.At(config), rendered, e.ChangedFields(config)).Citing(changes))
					}
				}
			}
			return found
		},
		Predict: foreseeNotRolled,
	}
}

func foreseeNotRolled(p facts.Prediction) (found []rules.Finding) {
	updates := p.Updates()
	configs, changes := map[timeline.Ref]manifest.Object{}, map[timeline.Ref][]string{}
	for _, u := range updates {
		if kind := u.New.Ref.Kind(); kind == "ConfigMap" || kind == "Secret" {
			configs[u.New.Ref], changes[u.New.Ref] = u.New, p.Changes(u, "data.", "binaryData.")
		}
	}
	for _, u := range updates {
		workload := u.New
		if !keepsPods(p, u) || len(workload.ReadsAtStart) == 0 || hasAnnotation(workload, asksForRestart) {
			continue
		}
		stays := len(p.Changes(u, podTemplate)) == 0
		var unwatched []timeline.Ref
		for _, ref := range workload.ReadsAtStart {
			config, inChart := configs[ref]
			if stays && readsAnyAtStart(workload, ref, changes[ref]) {
				found = append(found, explainNotRolled(workload, ref, facts.At(config), config, changes[ref]))
			} else if inChart && ref.Kind() == "ConfigMap" && config.Fields["immutable"] != "true" && !hashed.MatchString(ref.Name()) {
				unwatched = append(unwatched, ref)
			}
		}
		// An upgrade to the same chart changes no setting, so it can only show the trap.
		if p.SameChart && p.Action == result.Upgrade && len(unwatched) > 0 && rollsPods(p, u) && len(redrawn(p, u, podTemplate)) == 0 && !hasChecksum(workload) {
			found = append(found, rules.About(append([]timeline.Ref{workload.Ref}, unwatched...)...).At(workload.Ref, "spec.template.metadata").As(result.Info).
				Say("The pods of %s read %s only when they start, and their template has no checksum.", facts.At(workload), rules.Few(unwatched)).
				Say("An upgrade that changes only a setting there will not replace them."))
		}
	}
	return found
}

var (
	// asksForRestart matches the annotations of controllers, such as Reloader and Wave, that restart a workload when its configuration changes.
	asksForRestart = regexp.MustCompile(`reloader|update-on-config-change`)
	hashed         = regexp.MustCompile(`\b[0-9a-f]{8,}\b`)
)

func hasAnnotation(o manifest.Object, key *regexp.Regexp) bool {
	for path := range o.Fields {
		if _, name, isAnnotation := strings.Cut(path, "metadata.annotations."); isAnnotation && key.MatchString(name) {
			return true
		}
	}
	return false
}

// hasChecksum holds if a label, an annotation or a variable of the pod template looks like a hash or a revision.
func hasChecksum(workload manifest.Object) bool {
	for path, value := range workload.Fields {
		if strings.HasPrefix(path, podTemplate+"metadata.") || strings.HasSuffix(path, "].value") {
			if lower := strings.ToLower(path); hashed.MatchString(value) || strings.Contains(lower, "checksum") || strings.Contains(lower, "revision") {
				return true
			}
		}
	}
	return false
}

// readsAnyAtStart reports whether a workload's containers read one of the given paths of a ConfigMap or Secret only when they start.
func readsAnyAtStart(workload manifest.Object, config timeline.Ref, paths []string) bool {
	return len(paths) > 0 && slices.ContainsFunc(workload.KeyReads(), func(read manifest.KeyRead) bool {
		changed := read.Key == "" || slices.Contains(paths, "data."+read.Key) || slices.Contains(paths, "binaryData."+read.Key)
		return read.AtStart && read.Source == manifest.Short(config) && changed
	})
}

// explainNotRolled advises a checksum only where one can be taken, and would not replace the pods on every deployment.
func explainNotRolled(workload manifest.Object, config timeline.Ref, configAt string, rendered manifest.Object, changed []string) rules.Finding {
	f := rules.About(workload.Ref, config).At(workload.Ref, "spec.template.metadata").
		Say("%s changes, but the pods of %s are not replaced. They read it only when they start.", configAt, facts.At(workload))
	if len(changed) > 0 {
		f = f.At(config, changed[0])
	}
	switch {
	case rendered.Ref == "":
		return f.WithFix("restart %s whenever %s changes. The chart does not render it, so it cannot take a checksum of it.", workload.Ref, config)
	case len(facts.Common(changed, rendered.Random)) > 0:
		return f.WithFix("first stop the random value in %s from changing. Only then add a checksum of it to the annotations of the pod template.", config)
	}
	return f
}

// changedTemplate lists the paths of a workload's pod template that this step changed.
func changedTemplate(e facts.Step, workload timeline.Ref) []string {
	return slices.DeleteFunc(e.ChangedFields(workload), func(path string) bool { return !strings.HasPrefix(path, podTemplate) })
}
