package hooks

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

func foreseeLaterWaves(p facts.Prediction) (found []rules.Finding) {
	if !p.Order.ByWave || !p.Deploys() || !slices.ContainsFunc(p.Manifest, func(o manifest.Object) bool { return o.Wave != 0 }) {
		return nil
	}
	s, told := p.Schedule(), map[timeline.Ref]bool{}
	for _, n := range s.Needs(facts.Later) {
		// For a hook, hook-needs-later-resource says the same.
		if p.Order.IsOrdinary(n.User.Object) && n.Supply.Phase == n.User.Phase && s.Holds(n.User) {
			found, told[n.User.Ref] = append(found, doubted(explainLaterObject(p.Step, n), n)), true
		}
	}
	for _, turn := range s.Turns {
		if told[turn.Ref] || !s.Holds(turn) || turn.PodSpec() == nil {
			continue
		}
		for _, foresee := range []func(*facts.Schedule, facts.Turn) (rules.Finding, bool){foreseeLaterKey, foreseeLaterService, foreseeLaterJob} {
			if f, waits := foresee(s, turn); waits {
				found = append(found, f)
				break
			}
		}
	}
	return append(found, foreseeEarlyClaims(s)...)
}

func foreseeLaterKey(s *facts.Schedule, turn facts.Turn) (rules.Finding, bool) {
	for _, ref := range turn.Needs {
		source, _ := s.Find(ref.Kind(), s.NamespaceOf(turn.Object), ref.Name())
		old, stands := s.Before(source)
		// For a hook, missing-key says the same.
		if !stands || s.Order.IsHook(turn.Object) || !orderedByWave(s.Step, turn.Object, source) || facts.NeedField(turn.Object, ref) == "" {
			continue
		}
		for _, key := range turn.NeededKeys(ref) {
			if facts.HasKey(source, key) && !facts.HasKey(old, key) {
				return explainLaterKey(s.Step, turn.Object, source, key), true
			}
		}
	}
	return rules.Finding{}, false
}

func foreseeLaterService(s *facts.Schedule, turn facts.Turn) (rules.Finding, bool) {
	// A workload is given many addresses, and may be ready without them.
	containers := gatesOf
	if manifest.RunsToEnd(turn.Ref) {
		containers = containersOf
	}
	for _, wait := range foreseeServiceWaits(s, turn, containers) {
		if orderedByWave(s.Step, turn.Object, wait.later) {
			f := wait.finding(turn.Object).Say("%s must become healthy before the next wave. %s", facts.At(turn.Object), wait.needs())
			return explainWaves(s.Step, f, turn.Object, wait.later).Unsettled(), true
		}
	}
	return rules.Finding{}, false
}

func foreseeLaterJob(s *facts.Schedule, turn facts.Turn) (rules.Finding, bool) {
	for _, gate := range turn.PodSpec().InitContainers {
		if !jobWord.MatchString(commandOf(gate)) {
			continue
		}
		for word := range strings.FieldsFuncSeq(commandOf(gate), isOutsideName) {
			if job := s.Supply(turn, "Job", word); job.Presence == facts.Later && orderedByWave(s.Step, turn.Object, job.Object) {
				return explainLaterJob(s.Step, turn.Object, gate, job.Object).Unsettled(), true
			}
		}
	}
	return rules.Finding{}, false
}

func foreseeEarlyClaims(s *facts.Schedule) (found []rules.Finding) {
	for _, object := range s.Manifest {
		claim, isClaim := manifest.As[corev1.PersistentVolumeClaim](object, "PersistentVolumeClaim")
		if !isClaim || claim.Spec.VolumeName != "" {
			continue
		}
		users := s.Users(object.Ref)
		isEarly := func(user manifest.Object) bool { return !orderedByWave(s.Step, object, user) }
		if _, isBound := s.Before(object); isBound || len(users) == 0 || slices.ContainsFunc(users, isEarly) {
			continue
		}
		first := slices.MinFunc(users, func(a, b manifest.Object) int { return cmp.Compare(a.Wave, b.Wave) })
		f := aboutWave(object, first).Say("%s comes before any pod that uses it. Many storage classes bind a claim only for its first pod.", facts.At(object))
		found = append(found, explainEarlyClaim(s.Step, f, object, first).Unsettled())
	}
	return found
}
