package hooks

import (
	"slices"
	"strconv"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var jobDeletedByTTL = rules.Rule{
	ID: "job-deleted-by-ttl", Severity: result.Error, OfPrograms: true,
	Symptoms: []string{"invalid-manifest"},
	Varies:   "a warning under Argo CD for a plain Job whose TTL did no harm in this step, and when predicted",
	Cause:    "ttlSecondsAfterFinished deleted a Job while the engine still needed to see it.",
	Engines:  "Flux takes a Job that has vanished for a success, even one that failed. Helm 4 waits for ever for a plain Job that vanishes during its wait. Argo CD takes a plain Job that has vanished for missing, and creates it again on the next sync.",
	Fix:      "remove ttlSecondsAfterFinished. To clean up after a hook, use helm.sh/hook-delete-policy.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Action.ByEngine() {
			return
		}
		for _, job := range e.Manifest {
			if ttl, expires := ttlOf(job); expires {
				findExpiry(e, job, ttl, report)
			}
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		turns := p.Schedule().FirstTurns()
		isWorkload := func(t facts.Turn) bool { return manifest.IsWorkload(t.Ref) && p.Order.IsOrdinary(t.Object) }
		hasWorkload := slices.ContainsFunc(turns, isWorkload)
		for _, turn := range turns {
			if ttl, expires := ttlOf(turn.Object); expires {
				foreseeTTL(p, turn.Object, ttl, hasWorkload, report)
			}
		}
	},
}

const missedByArgoCD = "Once Kubernetes deletes it, Argo CD reports the Application as out of sync. The next sync runs the Job again."

func ttlOf(job manifest.Object) (seconds int, expires bool) {
	seconds, err := strconv.Atoi(job.Text("spec", "ttlSecondsAfterFinished"))
	return seconds, err == nil && job.Ref.Kind() == "Job"
}

func sayTTL(e facts.Step, job manifest.Object, ttl int) rules.Finding {
	f := rules.About(job.Ref).At(job.Ref, "spec.ttlSecondsAfterFinished").Say("%s has ttlSecondsAfterFinished: %d.", facts.At(job), ttl)
	if e.Order.IsHook(job) {
		return f.WithFix("remove ttlSecondsAfterFinished. To clean up, set helm.sh/hook-delete-policy: " +
			"before-hook-creation,hook-succeeded, which acts only after the engine has seen the result.")
	}
	// The pod template of a Job that stays cannot be changed.
	return f.WithFix("remove ttlSecondsAfterFinished. The finished Job then stays, so %s", rules.NameByHash)
}

func foreseeTTL(p facts.Prediction, job manifest.Object, ttl int, hasWorkload bool, report rules.Report) {
	// Flux polls every 5 s. A workload that is slower than slowStart is rare.
	const poll, slowStart = 5, 120
	f, isPlain := sayTTL(p.Step, job, ttl), p.Order.IsOrdinary(job)
	switch {
	case isPlain && p.Order.Compares:
		report(f.As(result.Warning).Say(missedByArgoCD))
	case p.Semantics.PollsStatus && ttl < poll && (!isPlain || p.Semantics.WaitsForJobs):
		report(f.As(result.Warning).Say("This engine looks every %d s, and takes a Job that has vanished for a success. "+
			"If the Job fails, the engine may never notice.", poll))
	case isPlain && hasWorkload && ttl <= slowStart && p.Semantics.Wait == lifecycle.StatusWait && !p.Semantics.PollsStatus:
		f = f.Say("If Kubernetes deletes it before every workload is ready, this engine waits for it until the time-out.")
		report(f.Unsettled())
	}
}

func findExpiry(e facts.Step, job manifest.Object, ttl int, report rules.Report) {
	end, expired := expiry(e, job.Ref, ttl)
	f := sayTTL(e, job, ttl).Citing(end)
	created := e.EventsOf(job.Ref, timeline.Created)
	switch failed := expired && end[0].Verb == timeline.Failed; {
	case failed && e.Claim == result.Succeeded:
		report(f.Say("It failed, and Kubernetes deleted it before the engine answered. The engine reported success."))
	case expired && e.FailedFor(facts.RefusedNotFound) && slices.Contains(e.Named(), job.Ref):
		f = f.Say("Kubernetes deleted it after it %s, and the engine then failed because it could not find it.", end[0].Verb)
		report(f.Quoting(e.Message))
	case expired && (e.Claim == "" || e.Claim == result.Stuck) && awaitsNothingElse(e, job, end[1]):
		f = f.Say("Kubernetes deleted it after it %s, and the engine is still waiting for it.", end[0].Verb)
		report(f.Blocking().Quoting(e.Message))
	case e.Order.Compares && e.Order.IsOrdinary(job) && e.Claim == result.Succeeded && e.Deploys() && len(created) > 0:
		report(f.As(result.Warning).Citing(created).Say(missedByArgoCD))
	}
}

// expiry gives the end of a Job and its deletion, if that came when its TTL was due and before the engine's claim.
func expiry(e facts.Step, job timeline.Ref, ttl int) (timeline.Timeline, bool) {
	var own timeline.Timeline
	verbs := []timeline.Verb{timeline.Created, timeline.Completed, timeline.Failed, timeline.Deleted, timeline.Claimed}
	for _, event := range facts.Having(e.Events, verbs...) {
		if event.Verb == timeline.Claimed {
			break
		}
		if event.Object == job {
			own = append(own, event)
		}
	}
	if len(own) < 2 {
		return nil, false
	}
	// Kubernetes counts from a time stamp in whole seconds, and the recorder sees each event a little late.
	const slack = 2
	end, deletion := own[len(own)-2], own[len(own)-1]
	if end.Verb == timeline.Created || deletion.Verb != timeline.Deleted || deletion.Seconds-end.Seconds < float64(ttl)-slack {
		return nil, false
	}
	return timeline.Timeline{end, deletion}, true
}

// awaitsNothingElse holds if all that exists is well, and the engine has not moved on since a Job was deleted.
func awaitsNothingElse(e facts.Step, job manifest.Object, deletion timeline.Event) bool {
	pending := func(o state.Object) bool { return o.Awaits != "" || o.Workload.IsRollingOut() }
	isNext := func(event timeline.Event) bool {
		other, inChart := e.Rendered(event.Object)
		return inChart && e.Order.Awaits(job, other, e.Action) || event.ByEngine() && event.Seconds > deletion.Seconds
	}
	// An engine that compares goes on to later waves, and misses a plain Job only when it judges the whole.
	missesAtOnce := !e.Order.Compares || e.Order.IsHook(job)
	movedOn := missesAtOnce && slices.ContainsFunc(facts.Having(e.Events, timeline.Created, timeline.Changed), isNext)
	return !movedOn && len(e.PassingProblems()) == 0 && !slices.ContainsFunc(e.Live, pending)
}
