package live

import (
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/result"
)

var sourceNotReady = rules.Rule{
	ID: "source-not-ready", Severity: result.Error,
	Cause:   "The controller cannot get the chart, or the values that the release refers to, so it deploys nothing.",
	Engines: "Flux and Argo CD. Argo CD may go on reporting the Application as Healthy.",
	Fix:     "check what the controller's message names: the repository's address and credentials, the chart's name and version, or the object that holds the values.",
	Find: whileHeld(facts.SourceNotReady, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		return f.Say("%s cannot get its chart or its values, so no change to it is deployed.", e.Record.Object), e.Refused()
	}),
}

var dependencyNotReady = rules.Rule{
	ID: "dependency-not-ready", Severity: result.Error,
	Cause:   "A HelmRelease waits for another that its dependsOn names, and that one is missing or not ready.",
	Engines: "Flux, which waits without a time-out.",
	Fix:     "diagnose the release that it depends on. If there is none of that name, correct spec.dependsOn.",
	Find: whileHeld(facts.DependencyNotReady, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		return f.Say("%s has been waiting for a dependency for %s.", e.Record.Object, words.Duration(e.Now)), e.Refused()
	}),
}

var notReconciled = rules.Rule{
	ID: "not-reconciled", Severity: result.Error,
	Cause:   "No controller has acted on a new or changed HelmRelease, or on a new Application. Any status that it shows is that of an earlier spec.",
	Engines: "Flux and Argo CD.",
	Fix:     "check that the controller runs, that it watches this namespace and shard, and that stuck releases do not hold all its workers.",
	Find: whileHeld(facts.NotReconciled, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		return f.Say("%s has been waiting for its controller for %s.", e.Record.Object, words.Duration(e.Now)), e.Refused()
	}),
}

var recordLost = rules.Rule{
	ID: "record-lost", Severity: result.Error,
	Cause:   "Workloads carry the annotations of a Helm release, and Helm's Secrets for it are gone. helm upgrade fails, and there is nothing to roll back to.",
	Engines: "Helm. A release in its SQL storage looks the same.",
	Fix: "run helm upgrade --install with the same chart and values, which adopts the objects. " +
		"That is an install: its hooks run, and the chart may generate new passwords.",
	Find: whileHeld(facts.RecordLost, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		return f.Say("Helm has stored nothing of %s, though %s names it as its release. The next helm upgrade will fail.",
			e.Record.Object, rules.Few(e.Where(func(o manifest.Object) bool { return manifest.IsWorkload(o.Ref) }).Refs())), true
	}),
}

var rolledBack = rules.Rule{
	ID: "rolled-back", Severity: result.Warning,
	Cause:   "The latest upgrade failed, and the engine rolled it back. Helm lists the release as deployed, but it runs the earlier version.",
	Engines: "Helm with --atomic or --rollback-on-failure, and Flux with remediation.",
	Fix:     "fix the cause, and upgrade again. If it is not known, upgrade without the rollback and diagnose that, or run seatrial check on the chart.",
	Find: whileHeld(facts.RolledBack, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		return f.Say("The upgrade of %s failed, and the engine rolled it back. "+
			"The earlier version runs, so the cluster may no longer show the cause.", e.Record.Object), true
	}),
}

var retriesExhausted = rules.Rule{
	ID: "retries-exhausted", Severity: result.Warning,
	Cause:   "A HelmRelease has failed as often as its remediation allows. Flux does not try again until its chart, values or spec change.",
	Engines: "Flux. By default it makes one attempt.",
	Fix:     "fix the cause. If that changes nothing in the HelmRelease, run flux reconcile helmrelease with --reset.",
	Find: whileHeld(facts.RetriesExhausted, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		f = f.Say("Flux has given up on %s. It does not try again until the chart, the values or the spec change.", e.Record.Object)
		if e.Undone && e.Record.Status == facts.RevisionUninstalled {
			f = f.Say("It has uninstalled the failed attempt, so the cluster may no longer show the cause.")
		}
		return f.WithFix("fix the cause. If that changes nothing in the HelmRelease, run: flux reconcile helmrelease %s -n %s --reset",
			e.Record.Object.Name(), e.Record.Namespace), true
	}),
}

var releaseSuspended = rules.Rule{
	ID: "release-suspended", Severity: result.Warning,
	Varies:  "an error if the release has never been deployed",
	Cause:   "A HelmRelease has suspend: true, so Flux deploys no change and its status is as old as the suspension.",
	Engines: "Flux.",
	Fix:     "run flux resume helmrelease, or remove spec.suspend in git.",
	Find: whileHeld(facts.Suspended, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		if neverDeployed := e.Record.Revision == 0 && e.Message == ""; neverDeployed {
			f = f.As(result.Error)
		}
		f = f.Say("%s is suspended. Flux deploys no change to it, and does not update its status.", e.Record.Object)
		f = f.WithFix("if that is no longer meant, remove spec.suspend in git, or run: flux resume helmrelease %s -n %s",
			e.Record.Object.Name(), e.Record.Namespace)
		return f, true
	}),
}

var syncNeverEnds = rules.Rule{
	ID: "sync-never-ends", Severity: result.Warning,
	Cause:   "A sync waits for a hook or a wave that does not finish. While it runs no other sync starts, so a fix in git is not deployed.",
	Engines: "Argo CD, which by default gives a sync no time-out.",
	Fix:     "fix the cause, and then end the sync with argocd app terminate-op.",
	Find: whileHeld(facts.SyncRunning, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		f = f.Say("The sync of %s has been running for %s. "+
			"By default Argo CD never ends it, and starts no other, so a fix in git is not deployed.",
			e.Record.Object, words.Duration(e.Now))
		f = f.WithFix("fix the cause, and then run: argocd app terminate-op %s/%s", e.Record.Namespace, e.Record.Object.Name())
		return f, e.Claim == result.Stuck
	}),
}

var awaitsSync = rules.Rule{
	ID: "awaits-sync", Severity: result.Warning,
	Varies:  "an error if the Application has never been synced",
	Cause:   "An Application's source has objects that no sync has created, and no sync is running.",
	Engines: "Argo CD, without automated sync or outside a sync window.",
	Fix:     "sync the Application, or turn on syncPolicy.automated.",
	Find: whileHeld(facts.AwaitsSync, func(e facts.Step, f rules.Finding) (rules.Finding, bool) {
		if e.Refused() {
			f = f.As(result.Error)
		}
		return f.Say("%s has objects that no sync has created, and no sync is running.", e.Record.Object), true
	}),
}
