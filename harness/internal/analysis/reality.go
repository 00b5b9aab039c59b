package analysis

import (
	"math"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Reality is the state of the release after the engine's claim. It is empty while it is too early to say, and for an edit.
func Reality(e facts.Step) result.Reality {
	if e.Action.IsEdit() {
		return ""
	}
	problems := e.HealthProblems()
	well := len(problems) == 0
	switch {
	case well && e.Settled(), e.HealthyAt > 0:
		return result.Healthy
	// What a failed Job needed is watched on: if that comes up, the cause is a race.
	case slices.ContainsFunc(problems, func(a facts.HealthProblem) bool { return a.Final }) && !e.AwaitsRace():
		return result.Unhealthy
	case e.Claim == result.Stuck && (!well || e.Now-e.Claimed > 2*facts.Settle):
		return result.Unhealthy // its time has run out already
	case e.Now-e.Claimed >= e.Timeout+facts.Settle, !well && (e.Now-e.Claimed >= e.Timeout || outOfPatience(e) || outOfRoom(e)):
		return result.Unhealthy
	}
	return ""
}

// Recheck is the second look at a release that was healthy. It is nil if there was none.
func Recheck(e facts.Step) *result.Recheck {
	if e.HealthyAt == 0 {
		return nil
	}
	recheck := &result.Recheck{After: math.Round(e.Now - e.HealthyAt), Reality: result.Unhealthy}
	if e.Healthy() {
		recheck.Reality = result.Healthy
	}
	backOffs := e.Symptoms().Where(func(s facts.Symptom) bool { return s.BacksOff })
	for _, event := range slices.Concat(facts.Having(e.History(), timeline.Restarted), backOffs.Events()) {
		ago := math.Round(e.Now - event.Seconds)
		if _, ofRelease := e.Rendered(event.Subject()); ofRelease && (recheck.BackOffAgo == nil || ago < *recheck.BackOffAgo) {
			recheck.BackOffAgo = &ago
		}
	}
	return recheck
}

// Awaited says in a few words what a step is waiting for. It quotes nothing of the cluster's.
func Awaited(e facts.Step) string {
	if problems := e.PassingProblems(); len(problems) > 0 {
		return problems[0].String()
	}
	if e.Claim == "" && e.Action.ByEngine() {
		return "waiting for the engine"
	}
	return "watching"
}
