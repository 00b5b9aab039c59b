package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var dataLost = rules.Rule{
	ID: "data-lost", Severity: result.Error, OfPrograms: true,
	Varies: "a warning if the pod has the data in another folder, and if it is only predicted",
	Cause: "A workload no longer has the data of a volume where it had it. seatrial leaves a file in each volume after the install, " +
		"and looks for it after each later step.",
	Engines: "All.",
	Fix:     "mount the same claim at the same path, with the same subPath. If one of them must change, move the data in an init container.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.Action.ByEngine() && e.Action != result.Restart {
			return
		}
		lost := lists.Filter(e.Volumes, func(v result.Volume) bool { return !v.Kept && (!e.Upgrades() || !isToldByClaim(e.Changes(), v)) })
		for _, alike := range lists.Group(lost, func(v result.Volume) string { return string(v.Workload) + v.Path }) {
			report(explainLoss(e, alike[0]))
		}
	},
	Predict: func(p facts.Prediction, report rules.Report) {
		if !p.Upgrades() {
			return
		}
		for _, c := range p.Updates() {
			for _, v := range lists.Filter(c.Unmounted(), func(v result.Volume) bool { return !isToldByClaim(p.Changes(), v) }) {
				// A program may know the new folder, or bring the data there.
				if f := explainLoss(p.Step, v); v.MovedTo != "" || len(c.New.PodSpec().InitContainers) > 0 {
					report(f.Unsettled())
				} else {
					f.Outcome = result.OutcomeLost
					report(f.As(result.Warning).Affecting(v.Claim))
				}
			}
		}
	},
}

// isToldByClaim holds for a loss that a finding about the claim itself accounts for.
func isToldByClaim(changes facts.Changes, v result.Volume) bool {
	return slices.ContainsFunc(changes.Remounts(), func(r facts.Remount) bool {
		return slices.Contains(r.Deleted, v.Claim) || r.StartsEmpty && slices.Contains(r.Left, v.Claim)
	})
}

const seenLoss = "an error once a pod is seen to have lost its data"

// confirmingLoss makes an error of a finding about claims, if a pod was seen to have lost their data.
func confirmingLoss(e facts.Step, f rules.Finding, claims ...timeline.Ref) rules.Finding {
	v, isLost := lists.First(e.Volumes, func(v result.Volume) bool { return !v.Kept && slices.Contains(claims, v.Claim) })
	if !isLost {
		return f
	}
	return f.As(result.Error).Say("%s no longer has what it had in %s.", v.Workload, v.Path)
}

func explainLoss(e facts.Step, v result.Volume) rules.Finding {
	workload, _ := e.Rendered(v.Workload)
	f := rules.About(v.Workload, v.Claim).Say("%s no longer has the data that it had in %s.", facts.At(workload), v.Path)
	now, elsewhere := facts.MountAt(workload, v.Path), facts.MountOfClaim(workload, v.Claim, v.Pod)
	switch {
	case v.MovedTo != "":
		f = f.As(result.Warning).At(v.Workload, facts.MountAt(workload, v.MovedTo).Field).Say("%s is now mounted at %s.", v.Claim, v.MovedTo)
		return f.WithFix("mount the claim at %s again, or make sure that the program looks in %s.", v.Path, v.MovedTo)
	case e.Reinstalled != "" && e.Earlier.Has(v.Claim, timeline.Deleted):
		f = f.At(v.Claim, "").Say("The release was uninstalled after its upgrade failed, and %s was deleted with it.", v.Claim)
		return f.WithFix("give the claim the annotation helm.sh/resource-policy: keep, and mend what made the upgrade fail.")
	case e.Action == result.Rollback:
		return f.Say("The upgrade lost it, and the rollback does not bring it back.").WithFix("mend the upgrade. Restore the data from a backup.")
	case now.Field == "":
		return f.At(v.Workload, elsewhere.Field).Say("Nothing is mounted there now, so what the program writes goes with its pod.")
	case !now.IsOf(v.Claim, v.Pod) && e.StandIn && elsewhere.Field != "":
		return f.As(result.Info).At(v.Workload, now.Field).Say("The pod mounts another volume there, and the old one too. A stand-in copies nothing.").
			WithFix("run without --stand-in, to see whether the chart moves the data.")
	case !now.IsOf(v.Claim, v.Pod):
		return f.At(v.Workload, now.VolumeField).Say("The volume that is mounted there is no longer %s.", v.Claim)
	case now.SubPath != v.SubPath:
		if e.StandIn && len(workload.PodSpec().InitContainers) > 0 {
			f = f.As(result.Warning).Say("An init container may move it, which a stand-in does not.")
		}
		return f.At(v.Workload, now.Field).Say("The mount's subPath changed from %q to %q, so the pod sees another folder of %s.", v.SubPath, now.SubPath, v.Claim)
	}
	return f.At(v.Workload, now.Field).Say("The claim and its mount are the same, so a container or a hook has deleted the files.").
		WithFix("look for what empties %s when a pod starts, and let it do so only for a volume that has no data yet.", v.Path)
}
