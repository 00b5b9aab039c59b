package hooks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func needsLaterWave() rules.Rule {
	return rules.Rule{
		ID: "needs-later-wave", Severity: result.Error, CuredBy: rules.APIWrite,
		Varies:  "a predicted warning unless a pod cannot even start",
		Cause:   "An object cannot become healthy without another of a later sync wave, and that wave starts only once this one is healthy.",
		Engines: "Argo CD. It also takes helm.sh/hook-weight on an ordinary resource for a wave. Helm and Flux create all ordinary resources together.",
		Fix:     "put what is needed in the same wave as what needs it, or in an earlier one.",
		Find: func(e facts.Step) []rules.Finding {
			if !e.Order.ByWave || !e.Deploys() || e.Claim == result.Succeeded {
				return nil
			}
			var found []rules.Finding
			for _, waiter := range e.Where(func(o manifest.Object) bool { return holdsItsWave(e, o) }) {
				later := e.Where(func(o manifest.Object) bool {
					return orderedByWave(e, waiter, o) && !e.Events.Has(o.Ref, timeline.Created)
				})
				if len(later) == 0 {
					continue
				}
				for _, find := range []func(facts.Step, manifest.Object, manifest.Manifest) (rules.Finding, bool){laterObject, laterKey, laterService, laterJob, laterConsumer} {
					if f, waits := find(e, waiter, later); waits {
						found = append(found, f)
						break
					}
				}
			}
			return found
		},
		Predict: foreseeLaterWaves,
	}
}

// orderedByWave reports whether only a sync wave puts later after first. Between two hooks, a weight alone is an order that Helm has too.
func orderedByWave(e facts.Step, first, later manifest.Object) bool {
	byWeight := e.Order.IsHook(first) && e.Order.IsHook(later) && !first.HasSyncWave() && !later.HasSyncWave()
	return e.Order.ByWave && !byWeight && e.Order.Phase(first, e.Action) == e.Order.Phase(later, e.Action) && e.Order.Awaits(first, later, e.Action)
}

// holdsItsWave reports whether the engine has created an object, and it is not healthy.
func holdsItsWave(e facts.Step, o manifest.Object) bool {
	if o.Ref.Kind() == "Job" {
		return e.Events.Has(o.Ref, timeline.Created) && facts.Ending(e.Events, o.Ref) != timeline.Completed
	}
	live, exists := e.Live.Find(o.Ref)
	return exists && (live.Awaits == state.Volume || live.Workload != nil && (!live.Workload.IsReady() || live.Workload.IsRollingOut()) ||
		live.Pod != nil && !live.Pod.Ready && live.Pod.Ending != timeline.Completed)
}

// laterObject finds a Secret, ConfigMap, ServiceAccount or claim that is in a later wave, or that a Job of one writes.
func laterObject(e facts.Step, waiter manifest.Object, _ manifest.Manifest) (rules.Finding, bool) {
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
func laterKey(e facts.Step, waiter manifest.Object, later manifest.Manifest) (rules.Finding, bool) {
	for _, source := range later {
		if !slices.Contains(waiter.Needs, source.Ref) {
			continue
		}
		live, exists := e.Live.Find(source.Ref)
		for _, key := range waiter.NeededKeys(source.Ref) {
			reports := e.SymptomsOf(waiter.Ref).Where(func(s facts.Symptom) bool {
				return !s.Earlier && s.AbsentKey != nil && s.AbsentKey.Key == key
			})
			if exists && facts.HasKey(source, key) && !slices.Contains(live.Keys, key) && len(reports) > 0 {
				return explainLaterKey(e, waiter, source, key).Blocking().Citing(reports[:1].Events()), true
			}
		}
	}
	return rules.Finding{}, false
}

func laterService(e facts.Step, waiter manifest.Object, _ manifest.Manifest) (rules.Finding, bool) {
	wait, waits := findServiceWait(e, waiter)
	// A workload is given many addresses, and has many ways to be unready.
	if !waits || !orderedByWave(e, waiter, wait.later) || !wait.certain && !manifest.RunsToEnd(waiter.Ref) {
		return rules.Finding{}, false
	}
	return explainWaves(e, wait.finding(waiter).Say("%s cannot become healthy. %s", facts.At(waiter), wait.needs()), waiter, wait.later), true
}

// laterJob finds a Job that a blocked init container has in its command.
func laterJob(e facts.Step, waiter manifest.Object, later manifest.Manifest) (rules.Finding, bool) {
	pod := waiter.PodSpec()
	if pod == nil {
		return rules.Finding{}, false
	}
	for _, container := range pod.InitContainers {
		events := e.Events.About(waiter.Ref).Where(func(event timeline.Event) bool { return event.Container == container.Name })
		log := strings.Join(lastLines(events), "\n")
		if len(facts.Having(events, timeline.Started)) == 0 || len(facts.Having(events, timeline.Completed)) > 0 || otherFaultWords.MatchString(log) {
			continue
		}
		words := hostLike.FindAllString(commandOf(container), -1)
		for _, job := range later {
			if job.Ref.Kind() == "Job" && !e.Live.Has(job.Ref) && slices.Contains(words, job.Ref.Name()) && jobWord.MatchString(commandOf(container)) {
				return explainLaterJob(e, waiter, container, job).Blocking().Citing(facts.Having(events, timeline.Started, timeline.Logged)), true
			}
		}
	}
	return rules.Finding{}, false
}

var jobWord = regexp.MustCompile(`(?i)\bjobs?\b`)

// laterConsumer finds a claim that only later pods use. Many storage classes bind a claim only for its first pod.
func laterConsumer(e facts.Step, claim manifest.Object, later manifest.Manifest) (rules.Finding, bool) {
	users := e.Users(claim.Ref)
	isEarly := func(o manifest.Object) bool { return !slices.Contains(later.Refs(), o.Ref) }
	// A warning on the claim shows that it is unbound for another reason.
	if claim.Ref.Kind() != "PersistentVolumeClaim" || len(users) == 0 || slices.ContainsFunc(users, isEarly) || e.Events.Has(claim.Ref, timeline.Warned) {
		return rules.Finding{}, false
	}
	first := slices.MinFunc(users, func(a, b manifest.Object) int { return cmp.Compare(a.Wave, b.Wave) })
	f := aboutWave(claim, first).Blocking().Citing(e.EventsOf(claim.Ref, timeline.Created)).
		Say("%s is not bound, and no pod uses it yet. Many storage classes bind a claim only for its first pod.", facts.At(claim))
	return explainEarlyClaim(e, f, claim, first), true
}

func aboutWave(claim, user manifest.Object) rules.Finding {
	return rules.About(claim.Ref, user.Ref).At(claim.Ref, "metadata.annotations."+manifest.SyncWave).At(user.Ref, facts.NeedField(user, claim.Ref))
}

func explainEarlyClaim(e facts.Step, f rules.Finding, claim, user manifest.Object) rules.Finding {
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

func explainLaterJob(e facts.Step, waiter manifest.Object, gate corev1.Container, job manifest.Object) rules.Finding {
	f := rules.About(waiter.Ref, job.Ref).At(waiter.Ref, waiter.CommandField(gate)).At(job.Ref, "").
		Say("%s is held up by its init container %s, which waits for %s.", facts.At(waiter), gate.Name, job.Ref)
	return explainWaves(e, f, waiter, job)
}

func explainWaves(e facts.Step, f rules.Finding, waiter, later manifest.Object) rules.Finding {
	return f.Say("%s is in %s, and %s in %s. Argo CD starts a wave only when the earlier ones are healthy.", waiter.Ref, waveOf(waiter), facts.At(later), waveOf(later)).
		WithFix("%s", waveFix(e, waiter, later))
}

func waveOf(o manifest.Object) string {
	if o.Wave != 0 && !o.HasSyncWave() {
		return fmt.Sprintf("sync wave %d by its helm.sh/hook-weight", o.Wave)
	}
	return fmt.Sprintf("sync wave %d", o.Wave)
}
