package live

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const hour, day = 3600, 86400

var podEvicted = rules.Rule{
	ID: "pod-evicted", Severity: result.Error,
	Varies:  "a warning if the workload has recovered and no replacement was evicted lately, and info after a day",
	Cause:   "The kubelet has evicted pods of a workload, because they went beyond a limit on their storage, or their node ran short of memory or disk.",
	Engines: "All. The workload replaces each pod, so between evictions it looks healthy.",
	Fix:     "read the kubelet's message, and free what the node lacks.",
	Find: func(e facts.Step, report rules.Report) {
		if !e.IsInService() {
			return
		}
		for _, workload := range e.Ordinary() {
			if evictions := e.Evictions(workload.Ref); len(evictions) > 0 && manifest.IsWorkload(workload.Ref) {
				report(explainEvictions(e, workload, evictions))
			}
		}
	},
}

func explainEvictions(e facts.Step, workload manifest.Object, evictions []facts.Eviction) rules.Finding {
	last := evictions[len(evictions)-1]
	calm, interval := e.Now-last.Seconds, (last.Seconds-evictions[0].Seconds)/float64(max(len(evictions)-1, 1))
	f := rules.About(workload.Ref).Quoting(last.String())
	f = f.Say("%s has had %s evicted, the last %s ago.", facts.At(workload), words.Plural(len(evictions), "pod"), words.Duration(calm))
	live, _ := e.Live.Find(workload.Ref)
	switch recurs := live.Workload != nil && len(evictions) > int(live.Workload.Desired); {
	case recurs && calm < max(hour, 2*interval):
	case calm < day:
		f = f.As(result.Warning)
	default:
		f = f.As(result.Info)
	}
	return sayShortage(f, workload, last)
}

func sayShortage(f rules.Finding, workload manifest.Object, eviction facts.Eviction) rules.Finding {
	container := workload.ContainerNamed(eviction.Culprit)
	if all := workload.Containers(); eviction.Culprit == "" && len(all) > 0 {
		container = all[len(all)-1]
	}
	switch resource := eviction.Resource; {
	case eviction.Volume != "":
		f = f.At(workload.Ref, workload.PodField("volumes["+eviction.Volume+"].emptyDir.sizeLimit"))
		f = f.Say("Its emptyDir volume %s grows beyond its sizeLimit.", eviction.Volume)
		return f.WithFix("raise that sizeLimit, have the program clean up, or give it a volume claim.")
	case eviction.OwnLimit:
		f = f.At(workload.Ref, container.Field("resources.limits.ephemeral-storage"))
		f = f.Say("Its files and logs grow beyond its limit on ephemeral-storage.")
		return f.WithFix("raise resources.limits.ephemeral-storage, have the program clean up, or give it a volume claim.")
	case resource != "":
		f = f.At(workload.Ref, container.Field("resources")).Say("Its node ran short of %s.", resource)
		return f.WithFix("set resources.requests.%s to what the program uses: pods that use more than they request are evicted first. "+
			"If its use grows without end, mend that.", resource)
	}
	return f
}

var keepsRestarting = rules.Rule{
	ID: "keeps-restarting", Severity: result.Warning,
	Cause:   "A container runs now, but it has ended again and again long after its start, or has lately run out of memory.",
	Engines: "All. The kubelet restarts it, so between its ends the release looks healthy.",
	Fix:     "read the log of its last run with kubectl logs --previous.",
	Find: func(e facts.Step, report rules.Report) {
		for _, r := range e.Restarters() {
			subject, name := r.Pod.Subject(), r.Container.Name
			f := rules.About(subject).Citing(e.ContainerEvents(r.Pod.Ref, name, timeline.Logged, timeline.Failed, timeline.Completed))
			f = f.Say("%s has a container, %s, that has restarted %s. It last ended %s ago, after running for %s.",
				e.At(subject), name, words.Plural(int(r.Container.Restarts), "time"), words.Duration(e.Now-r.Ended), words.Duration(r.LastRun))
			if probe := e.KilledBy(r.Pod, r.Container); probe != nil {
				f = f.At(subject, probe.Field()).Say("The kubelet killed it because its %s failed.", probe.Kind)
				report(f.WithFix("find why the program stops answering, or give the probe a longer timeoutSeconds or a higher failureThreshold."))
				continue
			}
			f = f.WithFix("read the log of its last run: `kubectl logs %s -c %s --previous`.", forKubectl(e, r.Pod.Ref), name)
			report(sayExit(e, f, subject, r.Container))
		}
	},
}

// sayExit tells how a container ended. For want of memory it gives the fix too.
func sayExit(e facts.Step, f rules.Finding, subject timeline.Ref, ended state.Container) rules.Finding {
	container := e.ContainerOf(subject, ended.Name)
	if !ended.Exit.OutOfMemory() {
		return f.At(subject, container.Path).Say("Container %s exited with status %d.", ended.Name, ended.Exit.Code)
	}
	var limit string
	if memory := container.Resources.Limits.Memory(); !memory.IsZero() {
		limit = fmt.Sprintf(", at its limit of %s", memory)
	}
	f = f.At(subject, container.Field("resources.limits.memory")).Say("Container %s ran out of memory%s.", ended.Name, limit)
	return f.WithFix("raise its resources.limits.memory, or configure the program to use less.")
}

var claimHeld = rules.Rule{
	ID: "claim-held", Severity: result.Error,
	Symptoms: []string{"cluster-too-small", "container-crashing"},
	Cause:    "A pod cannot use its volume claim while another pod has it: the access mode forbids that, or the program finds its files locked.",
	Engines:  "All. Each waits until its time-out.",
	Fix:      "stop the pod that holds the claim, or give each of them a claim of its own.",
	Find: func(e facts.Step, report rules.Report) {
		for _, held := range e.HeldClaims() {
			report(explainHeldClaim(e, held))
		}
	},
}

func explainHeldClaim(e facts.Step, held facts.HeldClaim) rules.Finding {
	subject := held.Waiter.Subject()
	f := rules.About(subject, held.Claim).Blocking().Citing(held.Reports[len(held.Reports)-1:])
	f = f.Say("%s has a pod that cannot use %s, because %s holds it.", e.At(subject), e.At(held.Claim), held.Holder.Ref)
	switch held.Mode {
	case corev1.ReadWriteOncePod:
		f = f.Say("The claim is %s, so only one pod can have it.", held.Mode)
	case corev1.ReadWriteOnce:
		f = f.Say("The claim is %s, so only the pods of one node can have it.", held.Mode)
	default:
		f = f.Say("The new pod exits, and its log ends with a word of a lock.")
	}
	switch live, _ := e.Live.Find(subject); {
	case held.Holder.Subject() != subject:
		return f.WithFix("if %s is no longer needed, delete it. Otherwise give each a claim of its own.", held.Holder.Subject())
	case live.Workload != nil && live.Workload.Desired == 1:
		f = f.At(subject, "spec.strategy").Say("That is its own old pod, which a rolling update stops only once the new one is ready.")
		return f.WithFix("use the strategy Recreate. The workload is then down during each update.")
	}
	return f.At(subject, facts.Replicas).WithFix("run one replica, or use a StatefulSet with volumeClaimTemplates, which gives each its own claim.")
}
