package hooks

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

func foreseeLaterWaves(p facts.Prediction, report rules.Report) {
	if !p.Order.ByWave || !p.Deploys() || !slices.ContainsFunc(p.Manifest, func(o manifest.Object) bool { return o.Wave != 0 }) {
		return
	}
	s, told := p.Schedule(), map[timeline.Ref]bool{}
	for _, need := range s.Needs(facts.Later) {
		// For a hook, hook-needs-later-resource says the same.
		if p.Order.IsOrdinary(need.User.Object) && need.Supply.Phase == need.User.Phase && s.Holds(need.User) {
			told[need.User.Ref] = true
			report(doubted(explainLaterObject(p.Step, need), need))
		}
	}
	for _, turn := range s.Turns {
		if !told[turn.Ref] && s.Holds(turn) {
			report(firstCause(s, turn, foreseeLaterKey, foreseeLaterService, foreseeLaterJob)...)
		}
	}
	foreseeEarlyClaims(s, report)
}

func foreseeLaterKey(s *facts.Schedule, turn facts.Turn) (rules.Finding, bool) {
	for _, ref := range turn.Needs {
		source, _ := s.Find(ref.Kind(), s.NamespaceOf(turn.Object), ref.Name())
		old, stands := s.Before(source)
		// For a hook, missing-key says the same.
		if !stands || s.Order.IsHook(turn.Object) || !orderedByWave(s.Step, turn.Object, source) {
			continue
		}
		for _, need := range facts.KeyNeeds(turn.Object, ref) {
			if facts.HasKey(source, need.Key) && !facts.HasKey(old, need.Key) {
				return explainLaterKey(s.Step, turn.Object, source, need.Key), true
			}
		}
	}
	return rules.Finding{}, false
}

func foreseeLaterService(s *facts.Schedule, turn facts.Turn) (rules.Finding, bool) {
	for _, wait := range s.ServiceWaits(turn) {
		// A workload is given many addresses, and may be ready without them.
		if (manifest.RunsToEnd(turn.Ref) || wait.Program.IsGate()) && orderedByWave(s.Step, turn.Object, wait.Later) {
			f := aboutServiceWait(wait).Say("%s must become healthy before the next wave. %s", facts.At(turn.Object), needOfService(wait))
			return explainWaves(s.Step, f, turn.Object, wait.Later).Unsettled(), true
		}
	}
	return rules.Finding{}, false
}

func foreseeLaterJob(s *facts.Schedule, turn facts.Turn) (rules.Finding, bool) {
	for _, gate := range s.Programs(turn.Object) {
		for _, name := range gate.JobWords() {
			job := s.Supply(turn, "Job", name)
			if gate.Init && job.Presence == facts.Later && orderedByWave(s.Step, turn.Object, job.Object) {
				return explainLaterJob(s.Step, gate, job.Object).Unsettled(), true
			}
		}
	}
	return rules.Finding{}, false
}

func foreseeEarlyClaims(s *facts.Schedule, report rules.Report) {
	for _, claim := range s.Manifest {
		if claim.Ref.Kind() != "PersistentVolumeClaim" || claim.Text("spec", "volumeName") != "" {
			continue
		}
		users := s.Users(claim.Ref)
		isEarly := func(user manifest.Object) bool { return !orderedByWave(s.Step, claim, user) }
		if _, isBound := s.Before(claim); !isBound && len(users) > 0 && !slices.ContainsFunc(users, isEarly) {
			report(explainEarlyClaim(s.Step, claim, "comes before any pod that uses it").Unsettled())
		}
	}
}
