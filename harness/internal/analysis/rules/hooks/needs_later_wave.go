package hooks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var needsLaterWave = rules.Rule{
	ID: "needs-later-wave", Severity: result.Error, CuredBy: rules.APIWrite,
	Symptoms: slices.Concat(rules.AbsentPeer, []string{
		"init-waits-for-job", "needs-missing-object", "missing-key", "volume-unbound", "probe-failing", "probe-port-closed", "post-hook-deadlock",
	}),
	Varies:  "a predicted warning unless a pod cannot even start",
	Cause:   "An object cannot become healthy without another of a later sync wave, and that wave starts only once this one is healthy.",
	Engines: "Argo CD. It also takes helm.sh/hook-weight on an ordinary resource for a wave. Helm and Flux create all ordinary resources together.",
	Fix:     "put what is needed in the same wave as what needs it, or in an earlier one.",
	// It gives one cause for each object that holds up its wave.
	Find: func(e facts.Step, report rules.Report) {
		if !e.Order.ByWave || !e.Deploys() || e.Claim == result.Succeeded {
			return
		}
		for _, waiter := range e.Where(func(o manifest.Object) bool { return holdsItsWave(e, o) }) {
			report(firstCause(e, waiter, laterObject, laterKey, laterService, laterJob, laterConsumer)...)
		}
	},
	Predict: foreseeLaterWaves,
}

func firstCause[S, W any](step S, waiter W, causes ...func(S, W) (rules.Finding, bool)) []rules.Finding {
	for _, cause := range causes {
		if f, waits := cause(step, waiter); waits {
			return []rules.Finding{f}
		}
	}
	return nil
}

// isHeldBack reports whether the engine has not created an object, because it is in a later wave than the waiter.
func isHeldBack(e facts.Step, waiter, o manifest.Object) bool {
	return orderedByWave(e, waiter, o) && len(e.EventsOf(o.Ref, timeline.Created)) == 0
}

// orderedByWave reports whether only a sync wave puts later after first. Between two hooks, a weight alone is an order that Helm has too.
func orderedByWave(e facts.Step, first, later manifest.Object) bool {
	byWeight := e.Order.IsHook(first) && e.Order.IsHook(later) && !first.HasSyncWave() && !later.HasSyncWave()
	inOnePhase := e.Order.Phase(first, e.Action) == e.Order.Phase(later, e.Action)
	return e.Order.ByWave && !byWeight && inOnePhase && e.Order.Awaits(first, later, e.Action)
}

// holdsItsWave reports whether the engine has created an object, and it is not healthy.
func holdsItsWave(e facts.Step, o manifest.Object) bool {
	if o.Ref.Kind() == "Job" {
		return e.Events.Has(o.Ref, timeline.Created) && facts.Ending(e.Events, o.Ref) != timeline.Completed
	}
	switch live, _ := e.Live.Find(o.Ref); {
	case live.Workload != nil:
		return live.Workload.LacksPods()
	case live.Pod != nil:
		return !live.Pod.Ready && live.Pod.Ending != timeline.Completed
	default:
		return live.Awaits == state.Volume
	}
}

// laterObject finds a Secret, ConfigMap, ServiceAccount or claim that is in a later wave, or that a Job of one writes.
func laterObject(e facts.Step, waiter manifest.Object) (rules.Finding, bool) {
	for _, need := range e.Lacks() {
		isLater := need.User.Ref == waiter.Ref && need.Supply.Presence == facts.Later && orderedByWave(e, waiter, need.Supply.Object)
		// For a hook, hook-needs-later-resource says the same.
		if isLater && (need.Indirect || !e.IsHookJob(waiter)) {
			return explainLaterObject(e, need), true
		}
	}
	return rules.Finding{}, false
}

// laterKey finds a key that a later wave would add to a Secret or ConfigMap of the earlier release.
func laterKey(e facts.Step, waiter manifest.Object) (rules.Finding, bool) {
	for _, ref := range waiter.Needs {
		source, inChart := e.Rendered(ref)
		live, exists := e.Live.Find(ref)
		if !inChart || !exists || !isHeldBack(e, waiter, source) {
			continue
		}
		for _, key := range waiter.NeededKeys(ref) {
			reports := e.SymptomsOf(waiter.Ref).Where(func(s facts.Symptom) bool {
				return !s.Earlier && s.AbsentKey != nil && s.AbsentKey.Key == key
			})
			if facts.HasKey(source, key) && !slices.Contains(live.Keys, key) && len(reports) > 0 {
				return explainLaterKey(e, waiter, source, key).Blocking().Citing(reports[:1].Events()), true
			}
		}
	}
	return rules.Finding{}, false
}

func laterService(e facts.Step, waiter manifest.Object) (rules.Finding, bool) {
	wait, waits := e.ServiceWaitOf(waiter)
	// A workload is given many addresses, and has many ways to be unready.
	if !waits || !orderedByWave(e, waiter, wait.Later) || !wait.Certain && !manifest.RunsToEnd(waiter.Ref) {
		return rules.Finding{}, false
	}
	f := aboutServiceWait(wait).Say("%s cannot become healthy. %s", facts.At(waiter), needOfService(wait))
	return explainWaves(e, f, waiter, wait.Later), true
}

// laterJob finds a Job that a blocked init container has in its command.
func laterJob(e facts.Step, waiter manifest.Object) (rules.Finding, bool) {
	for _, gate := range e.Programs(waiter) {
		events := e.Events.About(waiter.Ref).Where(func(event timeline.Event) bool { return event.Container == gate.Name })
		isRunning := len(facts.Having(events, timeline.Started)) > 0 && len(facts.Having(events, timeline.Completed)) == 0
		if !gate.Init || !isRunning || e.LogOf(waiter.Ref, gate.Name).ShowsOtherFault() {
			continue
		}
		for _, name := range gate.JobWords() {
			if job, inChart := e.Find("Job", gate.Namespace, name); inChart && isHeldBack(e, waiter, job) && !e.Live.Has(job.Ref) {
				return explainLaterJob(e, gate, job).Blocking().Citing(facts.Having(events, timeline.Started, timeline.Logged)), true
			}
		}
	}
	return rules.Finding{}, false
}

// laterConsumer finds a claim that only later pods use.
func laterConsumer(e facts.Step, claim manifest.Object) (rules.Finding, bool) {
	isEarly := func(user manifest.Object) bool { return !isHeldBack(e, claim, user) }
	users := e.Users(claim.Ref)
	// A warning on the claim shows that it is unbound for another reason.
	if len(users) == 0 || slices.ContainsFunc(users, isEarly) || e.Events.Has(claim.Ref, timeline.Warned) {
		return rules.Finding{}, false
	}
	f := explainEarlyClaim(e, claim, "is not bound, and no pod uses it yet")
	return f.Blocking().Citing(e.EventsOf(claim.Ref, timeline.Created)), true
}

func explainEarlyClaim(e facts.Step, claim manifest.Object, isUnused string) rules.Finding {
	user := slices.MinFunc(e.Users(claim.Ref), func(a, b manifest.Object) int { return cmp.Compare(a.Wave, b.Wave) })
	f := rules.About(claim.Ref, user.Ref)
	f = f.At(claim.Ref, "metadata.annotations."+manifest.SyncWave).At(user.Ref, facts.NeedField(user, claim.Ref))
	f = f.Say("%s %s. Many storage classes bind a claim only for its first pod.", facts.At(claim), isUnused)
	return explainWaves(e, f, claim, user).WithFix("set %s: \"%d\" on %s.", manifest.SyncWave, user.Wave, claim.Ref)
}

func explainLaterObject(e facts.Step, need facts.Need) rules.Finding {
	return explainWaves(e, sayNeed(need), need.User.Object, need.Supply.Object)
}

func explainLaterKey(e facts.Step, waiter, source manifest.Object, key string) rules.Finding {
	f := rules.About(waiter.Ref, source.Ref).At(waiter.Ref, facts.NeedField(waiter, source.Ref)).At(source.Ref, "")
	f = f.Say("%s needs the key %s, which this %s has yet to add to %s.", facts.At(waiter), key, e.Action, source.Ref)
	return explainWaves(e, f, waiter, source)
}

func explainLaterJob(e facts.Step, gate *facts.Program, job manifest.Object) rules.Finding {
	waiter := gate.Owner
	f := rules.About(waiter.Ref, job.Ref).At(waiter.Ref, gate.CommandField()).At(job.Ref, "")
	f = f.Say("%s is held up by its init container %s, which waits for %s.", facts.At(waiter), gate.Name, job.Ref)
	return explainWaves(e, f, waiter, job)
}

func explainWaves(e facts.Step, f rules.Finding, waiter, later manifest.Object) rules.Finding {
	f = f.Say("%s is in %s, and %s in %s. Argo CD starts a wave only when the earlier ones are healthy.",
		waiter.Ref, waveOf(waiter), facts.At(later), waveOf(later))
	return f.WithFix("%s", waveFix(e, waiter, later))
}

func waveOf(o manifest.Object) string {
	if o.Wave != 0 && !o.HasSyncWave() {
		return fmt.Sprintf("sync wave %d by its helm.sh/hook-weight", o.Wave)
	}
	return fmt.Sprintf("sync wave %d", o.Wave)
}
