package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/live"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	// The patience for a live release, if none is given: when every pod that is not ready has failed or cannot start,
	// and when some may only be slow, though the engine has reported success.
	statedPatience, slowPatience = 15, 60
	// idleLimit is how long a helm command may do nothing while it has nothing to wait for. It polls every 2 s.
	idleLimit = 30
)

// Diagnosis is the three answers for a live release.
type Diagnosis struct {
	// Claim is empty while the engine is at work, and if its record could not be read.
	Claim   result.Claim
	StuckBy result.StuckBy
	// Seconds is the time to the claim, or else the time that the engine has taken so far.
	Seconds float64
	// Reality is empty if it is too early to say, or too little could be seen.
	Reality  result.Reality
	Findings []result.Finding
}

// Diagnose judges evidence that has a Record. While its claim is empty, Claimed is when the engine's current wait began.
func Diagnose(e facts.Evidence) Diagnosis {
	e.Record = new(*e.Record)
	if e.Record.Unclaimed {
		e.Claim = result.Succeeded // so that the objects get the time that those of any release get
	}
	asRead := facts.Of(e)
	e.Patience = cmp.Or(e.Patience, defaultPatience(asRead))

	d := Diagnosis{Seconds: e.Claimed}
	switch e.Claim {
	case "":
		d.Seconds = e.Now
		e = endedIfStuck(e)
	case result.Succeeded:
		// Pods that have only just become unready get the time that those of a new release get.
		e.Events = append(slices.Clip(e.Events), timeline.Event{Object: e.Record.Object, Verb: timeline.Claimed, Seconds: e.Claimed})
		e.Claimed = max(e.Claimed, unreadySince(asRead))
	}

	ended := facts.Of(e)
	d.Reality = liveReality(ended)
	mayRecover := e.Claim == "" || !e.Record.Remote && len(ended.HealthProblems()) > 0
	e.Record.TooEarly = d.Reality == "" && mayRecover
	findings := liveFindings(facts.Of(e))
	d.Findings = gravestFirst(findings)
	if slices.ContainsFunc(findings, func(f rules.Finding) bool { return showsBroken(e, f) }) {
		d.Reality = result.Unhealthy
	}
	switch {
	case slices.ContainsFunc(findings, isOf(live.Repaired)):
		d.Claim = result.Failed // as the record says: nothing waits any more
	case !e.Record.Unclaimed:
		d.Claim, d.StuckBy = e.Claim, e.StuckBy
	}
	return d
}

// showsBroken holds for an error that tells of the release as it stands. After a refused attempt, most tell only of that attempt.
func showsBroken(e facts.Evidence, f rules.Finding) bool {
	return f.Severity == result.Error && (isOf(live.OfObjects...)(f) || e.Claim == result.Succeeded && !isOf(live.OfRecord...)(f))
}

// defaultPatience leaves a wait that may only be slow to the engine's own time-out.
func defaultPatience(e facts.Step) float64 {
	switch {
	case !mayJustBeSlow(e):
		return statedPatience
	case e.Claim == result.Succeeded:
		return slowPatience
	}
	return 0
}

// mayJustBeSlow holds while a container is at work that has never failed, or a pod waits for a node, which an autoscaler may add.
// A probe of a port that its container does not declare will not pass with more time.
func mayJustBeSlow(e facts.Step) bool {
	if len(e.Unschedulable()) > 0 || slices.ContainsFunc(e.Live, isAwaited) {
		return true
	}
	for _, pod := range e.Live.LivePods() {
		isNeighbour := !e.HistoryOf(pod.Ref).Has(pod.Ref, timeline.Created)
		if _, wrongPort := e.ProbeOfWrongPort(pod); isNeighbour || wrongPort {
			continue
		}
		for _, container := range pod.Pod.Containers {
			if container.Running && container.Exit == nil && (!container.Ready || pod.Pod.RunsOnce) {
				return true
			}
		}
	}
	return false
}

// isAwaited leaves out an Ingress, for whose address Helm does not wait.
func isAwaited(o state.Object) bool { return o.Awaits != "" && o.Ref.Kind() != "Ingress" }

// unreadySince is the moment since which some pod has been unready without a break. It is zero if none is unready.
func unreadySince(e facts.Step) float64 {
	var since []float64
	for _, pod := range e.Live.LivePods() {
		changes := facts.Having(e.HistoryOf(pod.Ref), timeline.Created, timeline.Unready)
		if len(changes) > 0 && !pod.Pod.Ready {
			since = append(since, changes[len(changes)-1].Seconds)
		}
	}
	if len(since) == 0 {
		return 0
	}
	return slices.Min(since)
}

// endedIfStuck does for a wait that is under way what the runner would.
func endedIfStuck(e facts.Evidence) facts.Evidence {
	step, record := facts.Of(e), e.Record
	waited := e.Now - e.Claimed
	idle := e.Now - max(e.Claimed, lastProgress(step))
	switch {
	case waited >= e.Timeout:
		e.StuckBy = result.Timeout
		record.Abandoned = fmt.Sprintf(
			"Helm has recorded nothing for %s, and a wait of the helm command ends after %s unless it was given a longer --timeout.",
			words.Duration(waited), words.Duration(e.Timeout))
	case record.ByCommand && idle >= idleLimit && awaitsNothing(step):
		e.StuckBy = result.NoProgress
		record.Abandoned = fmt.Sprintf(
			"There is nothing that a helm command could be waiting for, and nothing has happened for %s.", words.Duration(idle))
	default:
		patient := e
		patient.ExternalWriters = e.ExternalWriters || len(step.Unschedulable()) > 0
		e.StuckBy = Stuck(facts.Of(patient))
	}
	if record.ByCommand && record.Status.IsPending() {
		e.Interruption = &facts.Interruption{Pending: &facts.Pending{
			Release: record.Object.Name(), Namespace: record.Namespace,
			Status: string(record.Status), Revision: record.Revision, Deployed: record.LastDeployed, Age: e.Now,
		}}
	}
	if e.StuckBy != "" {
		e.Claim, e.Claimed = result.Stuck, e.Now
	}
	return e
}

func awaitsNothing(e facts.Step) bool {
	// Nothing tells what Helm makes of a custom resource.
	mayHoldUp := func(o state.Object) bool {
		return isAwaited(o) || len(o.Finalizers) > 0 || o.Custom || o.Job != nil && o.Job.Suspended
	}
	// Helm 4 waits for ever for one.
	isVanishedJob := func(ref timeline.Ref) bool { return ref.Kind() == "Job" && e.HistoryOf(ref).Has(ref, timeline.Deleted) }
	return !e.Record.Partial &&
		len(e.PassingProblems()) == 0 &&
		!slices.ContainsFunc(e.Live, mayHoldUp) &&
		!slices.ContainsFunc(e.Ordinary().Refs(), isVanishedJob)
}

func liveReality(e facts.Step) result.Reality {
	switch well := len(e.HealthProblems()) == 0; {
	case e.Record.Remote, e.Claim == "", well && e.Record.Partial:
		return ""
	case e.Refused() && (!well || len(e.Manifest) == 0):
		return result.Unhealthy
	}
	return Reality(e)
}
