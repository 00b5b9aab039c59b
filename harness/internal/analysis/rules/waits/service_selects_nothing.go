package waits

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func serviceSelectsNothing() rules.Rule {
	return rules.Rule{
		ID: "service-selects-nothing", Severity: result.Error, OfPrograms: true,
		Varies:  "a warning if no container is seen to wait for the Service",
		Cause:   "A Service's selector matches no pod and no pod template, so the Service has no endpoints.",
		Engines: "All. None checks a Service's endpoints: each notices only if a pod waits for the Service.",
		Fix:     "give the Service a selector that its pods' labels match.",
		Find: func(e facts.Step) []rules.Finding {
			found := each(holdUps, explainSelector)(e)
			for _, b := range idleServices(e) {
				// With no pod near, it may be meant for another release's.
				if _, near := b.nearest(e, ""); near && b.selectsNothing(e) {
					found = append(found, b.saySelector(e, rules.About(b.Ref).As(result.Warning).Say("%s has no endpoints.", e.At(b.Ref)), ""))
				}
			}
			return found
		},
		Predict: foreseeIdleSelectors,
	}
}

func explainSelector(e facts.Step, w wait, f rules.Finding) (rules.Finding, bool) {
	fault := w.serviceFault(e)
	if fault.kind != selectsNothing {
		return f, false
	}
	return fault.backends.saySelector(e, fault.finding(e, f), w.pod.Subject()), true
}

func foreseeIdleSelectors(p facts.Prediction) (found []rules.Finding) {
	s := p.Schedule()
	idle := slices.DeleteFunc(slices.Clone(facts.Derive(s, plannedServices)), func(b plannedService) bool {
		return len(b.owners) > 0 || len(authored(b.Service.Selector)) == 0
	})
	operated := func(o manifest.Object) bool {
		return mayBecomePods(state.Object{Ref: o.Ref, Custom: facts.IsCustom(o)})
	}
	if len(idle) == 0 || slices.ContainsFunc(p.Manifest, operated) || chartAllows(p.Step, []string{"create"}, "pods", "deployments", "statefulsets", "daemonsets") {
		return nil
	}
	relabels := chartAllows(p.Step, []string{"patch", "update"}, "pods")
	for _, b := range idle {
		e, mayBeRelabelled := b.near, false
		for _, key := range slices.Sorted(maps.Keys(b.Service.Selector)) {
			for _, maker := range s.Resembling(b.Service.Namespace, key, b.Service.Selector[key]) {
				e.Manifest, e.Live = append(slices.Clip(e.Manifest), maker.Object), append(e.Live, plannedPod(s, maker))
				mayBeRelabelled = mayBeRelabelled || relabels && !labels.Conflicts(b.Service.Selector, maker.Labels)
			}
		}
		// With no pod near, it may be meant for another release's.
		if _, near := b.nearest(e, ""); near && !mayBeRelabelled {
			found = append(found, b.saySelector(e, rules.About(b.Ref).As(result.Warning).Say("%s would have no endpoints.", e.At(b.Ref)), ""))
		}
	}
	return found
}

// pointFirst names a field as the place to change, ahead of those that a finding has.
func pointFirst(f rules.Finding, object timeline.Ref, field string) rules.Finding {
	f.Locations = append([]result.Location{{Object: object, Field: field}}, f.Locations...)
	return f
}

func (b backends) saySelector(e facts.Step, f rules.Finding, client timeline.Ref) rules.Finding {
	f = pointFirst(f, b.Ref, "spec.selector").Say("The Service's selector, %s, matches no pod.", labels.Set(b.Service.Selector))
	nearest, near := b.nearest(e, client)
	if !near {
		return f
	}
	// A workload's own selector cannot change, so the fix is the Service's.
	return f.Say("The nearest pods are those of %s, with the labels %s.", e.At(nearest.ref), nearest.labels).
		WithFix("if %s is meant for %s, change the Service's selector to labels that those pods have.", b.Ref, nearest.ref)
}

// nearest finds the pods that the Service was most likely meant for, other than its client's.
func (b backends) nearest(e facts.Step, client timeline.Ref) (nearest podMaker, found bool) {
	if !slices.ContainsFunc(e.Live, func(o state.Object) bool { return o.Pod != nil && o.Pod.Namespace == b.Service.Namespace }) {
		return nearest, false // the pods of that namespace are not the release's
	}
	var best, fewestEdits int
	for _, maker := range podMakers(e, b.Service.Namespace) {
		score := b.likeness(maker)
		_, edits := suggest.Nearest(labels.Set(b.Service.Selector).String(), []string{maker.labels.String()})
		if maker.ref != client && len(maker.labels) > 0 && (score > best || score == best && edits < fewestEdits) {
			nearest, best, fewestEdits = maker, score, edits
		}
	}
	return nearest, best > 0
}

// likeness counts a matching label above a shared name, and that above a shared key or value.
func (b backends) likeness(maker podMaker) (score int) {
	for key, value := range b.Service.Selector {
		switch {
		case maker.labels.Has(key) && maker.labels[key] == value:
			score += 3
		case maker.labels.Has(key), slices.Contains(slices.Collect(maps.Values(maker.labels)), value):
			score++
		}
	}
	if maker.ref.Name() == b.Ref.Name() {
		score += 2
	}
	return score
}
