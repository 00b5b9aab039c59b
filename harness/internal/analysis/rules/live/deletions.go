package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// NamespaceTerminating accounts for whatever else is wrong with its release.
var NamespaceTerminating = rules.Rule{
	ID: "namespace-terminating", Severity: result.Error,
	Cause:   "The release's namespace has been deleted. Kubernetes deletes all that is in it, Helm's record too, and lets nothing be created there.",
	Engines: "All.",
	Fix: "a deletion cannot be undone. Bring back the controller of whatever remains, or remove its finalizers, which skips their clean-up. " +
		"Once the namespace is gone, create it and deploy again.",
	Find: func(e facts.Step, report rules.Report) {
		for _, namespace := range e.TerminatingNamespaces() {
			f := rules.About(namespace.Ref).Say("%s was deleted %s ago, and is still terminating.", namespace.Ref, words.Duration(e.Now-namespace.Seconds))
			f = f.Say("All that is in it is being deleted, and nothing can be created there.")
			for _, remaining := range namespace.Remaining {
				f = f.Quoting(remaining)
			}
			report(f)
		}
	},
}

var beingDeleted = rules.Rule{
	ID: "being-deleted", Severity: result.Error,
	Cause: "An object of the release, or one that its pods need, has been deleted, and a finalizer or a node holds it. " +
		"It goes when that lets go, and nothing can take its name until then.",
	Engines: "All.",
	Fix:     "a deletion cannot be undone. Bring back the controller of the finalizer, or remove the finalizer, which skips its clean-up. Then deploy again.",
	Find: func(e facts.Step, report rules.Report) {
		for _, deletion := range e.HeldDeletions() {
			report(explainDeletion(e, deletion))
		}
	},
}

func explainDeletion(e facts.Step, d facts.Deletion) rules.Finding {
	f := rules.About(d.Ref).Say("%s has been terminating for %s.", e.At(d.Ref), words.Duration(e.Now-d.Seconds))
	if len(d.Finalizers) > 0 {
		f = f.Say("It is held by the finalizer %s.", rules.List(d.Finalizers))
	}
	users := lists.Unique(lists.Map(e.PodsUsing(d.Ref), state.Object.Subject))
	switch {
	case d.Pod != nil && d.Owner != "":
		f = f.And(d.Owner).Blocking().Say("%s lacks a pod until it is gone.", e.At(d.Owner))
		if len(d.Finalizers) == 0 {
			return f.WithFix("check its node. Only if the pod is sure to have stopped, run `kubectl delete %s --force`.", forKubectl(e, d.Ref))
		}
		return f.WithFix("bring back the controller of the finalizer, or remove the finalizer, which skips its clean-up.")
	case d.Ref.Kind() == facts.ClaimKind && len(users) > 0:
		f = f.And(users...).Say("It goes when the pods of %s stop, and no new pod can use it.", rules.Few(users))
		f = f.WithFix("before those pods stop, set persistentVolumeReclaimPolicy: Retain on its PersistentVolume, or the data goes too. " +
			"Then create the claim again, with that volume as its volumeName.")
		if e.IsNeeded(d.Ref) {
			f = f.Blocking()
		}
	}
	return f
}

// ObjectGone gives way to any finding that says why the object went.
var ObjectGone = rules.Rule{
	ID: "object-gone", Severity: result.Error,
	Parent:  "drift-unnoticed",
	Cause:   "An object that the release has deployed is no longer in the cluster.",
	Engines: "Helm, Flux without drift detection, and Argo CD without self-heal.",
	Fix: "deploy again, which creates it. Flux does so only with flux reconcile helmrelease --force. " +
		"A claim comes back empty, and a generated password comes back as another.",
	Find: func(e facts.Step, report rules.Report) {
		for _, ref := range e.Vanished() {
			f := rules.About(ref).Say("%s has been deleted, though the release has it.", e.At(ref))
			users := lists.Filter(e.Users(ref).Refs(), e.Live.Has)
			if blocked := lists.Filter(users, func(user timeline.Ref) bool { return len(e.AbsenceReports(user, ref)) > 0 }); len(blocked) > 0 {
				f = f.And(blocked...).Blocking().Citing(e.AbsenceReports(blocked[0], ref).Events())
				f = f.Say("%s cannot start a pod without it.", rules.Few(blocked))
			} else if len(users) > 0 {
				f = f.Say("%s uses it, so its next pod will lack it.", rules.Few(users))
			}
			report(f)
		}
	},
}
