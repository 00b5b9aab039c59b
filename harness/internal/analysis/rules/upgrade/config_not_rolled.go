package upgrade

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var configNotRolled = rules.Rule{
	ID: "config-not-rolled", Severity: result.Warning, Outcome: result.OutcomeNotRestarted, Varies: "info where nothing has changed yet, and lint sees no checksum",
	Cause:   "A ConfigMap or Secret changed, but the pods that use it were not replaced. They read it only when they start, or have a checksum that does not follow it, so they still run with the old values.",
	Engines: "All.",
	Fix:     "add a checksum of it to the annotations of the pod template, so that a change replaces the pods. Adding it replaces them once.",
	Remedy:  "run kubectl rollout restart on the workload after the upgrade.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Redeploys() || e.Claim != result.Succeeded {
			return
		}
		for _, c := range e.Changes().Current {
			hasNewPods := c.Effect == facts.EffectCreate || c.Effect == facts.EffectReplace || len(c.Changed(facts.PodTemplate)) > 0
			if !manifest.IsWorkload(c.Ref) || !e.Order.IsOrdinary(c.New) || hasNewPods {
				continue
			}
			for _, config := range c.New.ReadsAtStart {
				if events := e.EventsOf(config, timeline.Changed); len(events) > 0 {
					report(explainNotRolled(c.New, config, e.Changes().Of(config).New, e.ChangedFields(config)).Citing(events))
				}
			}
			for _, config := range e.Changes().Unfollowed(c.New) {
				if !slices.Contains(c.New.ReadsAtStart, config.Ref) {
					report(explainUnfollowed(c.New, config).Citing(e.EventsOf(config.Ref, timeline.Changed)))
				}
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		foreseeStaleBeside(p, report)
		for _, c := range p.Updates() {
			workload := c.New
			if !c.KeepsPods() || !p.Order.IsOrdinary(workload) || facts.AsksForRestarts(workload) {
				continue
			}
			stays := len(c.Changed(facts.PodTemplate)) == 0
			var unwatched, told []timeline.Ref
			for _, ref := range workload.ReadsAtStart {
				config := p.Changes().Of(ref)
				switch changed := config.Changed("data.", "binaryData."); {
				case stays && readsAnyAtStart(workload, ref, changed):
					report(explainNotRolled(workload, ref, config.New, changed))
					told = append(told, ref)
				case config.IsSentAgain() && ref.Kind() == "ConfigMap" &&
					config.New.Text("immutable") != "true" && !facts.IsNamedByHash(config.New):
					unwatched = append(unwatched, ref)
				}
			}
			for _, config := range p.Changes().Unfollowed(workload) {
				if !slices.Contains(told, config.Ref) {
					report(explainUnfollowed(workload, config))
				}
			}
			// An upgrade to the same chart changes no setting, so it can only show the trap.
			isTrap := p.SameChart && p.Action == result.Upgrade && len(unwatched) > 0 && c.Rolls()
			if isTrap && len(c.Redrawn(facts.PodTemplate)) == 0 && !facts.HasChecksum(workload) {
				f := rules.About(append([]timeline.Ref{c.Ref}, unwatched...)...).At(c.Ref, "spec.template.metadata").As(result.Info).Affecting()
				f = f.Say("The pods of %s read %s only when they start, and their template has no checksum.",
					facts.At(workload), rules.Few(unwatched))
				report(f.Say("An upgrade that changes only a setting there will not replace them."))
			}
		}
	},
}

// foreseeStaleBeside is for new values from beside the release, which need no deployment. A key that has gone has a finding of its own.
func foreseeStaleBeside(p facts.Prediction, report rules.Report) {
	if !p.Redeploys() || len(p.SuppliedBefore) == 0 {
		return
	}
	for _, c := range p.Changes().Current {
		if c.Old.Ref == "" || !c.KeepsPods() || !p.Order.IsOrdinary(c.New) || facts.AsksForRestarts(c.New) || len(c.Changed(facts.PodTemplate)) > 0 {
			continue
		}
		for _, config := range c.New.ReadsAtStart {
			if readsAnyAtStart(c.New, config, p.NewValuesBeside(config)) {
				report(explainNotRolled(c.New, config, manifest.Object{}, nil))
			}
		}
	}
}

// explainUnfollowed is for a file that the kubelet does update. The checksum shows that the author wants new pods all the same.
func explainUnfollowed(workload manifest.Object, config *facts.Change) rules.Finding {
	return rules.About(workload.Ref, config.Ref).At(workload.Ref, facts.Checksums(workload)[0]).At(config.Ref, config.Settings()[0]).
		Say("%s changes, but the pods of %s, which mount it, are not replaced.", facts.At(config.New), facts.At(workload)).
		Say("Their template has a checksum, and that does not follow this change.").
		WithFix("take a checksum of the whole template that renders %s, unless the program reads its files again by itself.", config.Ref)
}

// readsAnyAtStart reports whether a workload's containers read one of the given paths of a ConfigMap or Secret only when they start.
func readsAnyAtStart(workload manifest.Object, config timeline.Ref, paths []string) bool {
	return len(paths) > 0 && slices.ContainsFunc(workload.References(), func(read manifest.Reference) bool {
		changed := read.Key == "" || slices.Contains(paths, "data."+read.Key) || slices.Contains(paths, "binaryData."+read.Key)
		return read.AtStart && read.Ref == manifest.Short(config) && changed
	})
}

// explainNotRolled advises a checksum only where one can be taken, and would not replace the pods on every deployment.
func explainNotRolled(workload manifest.Object, config timeline.Ref, rendered manifest.Object, changed []string) rules.Finding {
	configAt := cmp.Or(facts.At(rendered), string(config))
	f := rules.About(workload.Ref, config).At(workload.Ref, "spec.template.metadata").
		Say("%s changes, but the pods of %s are not replaced. They read it only when they start.", configAt, facts.At(workload))
	if len(changed) > 0 {
		f = f.At(config, changed[0])
	}
	switch {
	case rendered.Ref == "":
		return f.WithFix("restart %s whenever %s changes. The chart does not render it, so it cannot take a checksum of it.", workload.Ref, config)
	case len(lists.Common(changed, rendered.Random)) > 0:
		return f.WithFix("first stop the random value in %s from changing. Only then add a checksum of it to the annotations of the pod template.", config)
	}
	return f
}
