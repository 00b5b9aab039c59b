package waits

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var initBlocked = rules.Rule{
	ID: "init-blocked", Severity: result.Error,
	Cause:   "An init container fails or keeps waiting, and no other finding names the reason.",
	Engines: waitingEngines,
	Fix:     "read its log, and check what its command waits for.",
	Find:    each(blockedInits, explainBlocked),
}

func explainBlocked(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	for _, explain := range []explanation{explainForbidden, explainMissingHost, explainDeadAddress, explainRefusal} {
		if _, explained := explain(e, w, f); explained {
			return f, false
		}
	}
	logs := e.ContainerEvents(w.Pod.Ref, w.Container.Name, timeline.Logged)
	switch {
	case w.Container.Exit != nil && e.Lead(w.Pod.Subject(), logs).Kind != facts.NoLead:
		f = f.Following(e, w.Pod.Subject(), logs)
	case w.Complaint.Kind == facts.FileMissing:
		f = f.Say("Its log says that a file is missing.")
		f = f.WithFix("check that a volume or an earlier init container provides the file. " +
			"The pod's main containers start only after this one has ended.")
	case w.Fault.Service != nil:
		f = sayDialed(e, f, w.Fault)
	}
	return f.Citing(e.ContainerEvents(w.Pod.Ref, w.Container.Name, timeline.Failed)), true
}

var initDeadAddress = rules.Rule{
	ID: "init-dead-address", Severity: result.Error,
	Cause:   "An init container times out on an IP address that no Service has. A Service that is created again gets another ClusterIP.",
	Engines: waitingEngines,
	Fix:     "dial the Service by its name, not by its address.",
	Find:    each(blockedInits, explainDeadAddress),
}

func explainDeadAddress(e facts.Step, w facts.Wait, f rules.Finding) (rules.Finding, bool) {
	ip, silent := w.SilentAddress()
	return f.Say("It times out on %s, and no Service in the cluster has that address.", ip), silent && slices.Contains(e.Unassigned, ip)
}

var initNoDeadline = rules.Rule{
	ID: "init-no-deadline", Severity: result.Warning,
	Cause:   "A blocked init container keeps trying and never gives up, so its pod shows no failure.",
	Engines: "All. Helm 4, Flux and Argo CD fail at a Deployment's progressDeadlineSeconds; Helm 3 ignores it.",
	Fix: "give the init container a time-out, and the Deployment a progressDeadlineSeconds. " +
		"activeDeadlineSeconds works in neither place.",
	Find: func(e facts.Step, report rules.Report) {
		for _, w := range e.Waits() {
			owner, _ := e.Live.Find(w.Pod.Owner)
			bounded := w.Pod.Deadline > 0 || owner.Deadline > 0 && float64(owner.Deadline) < e.Timeout
			if !w.IsBlockedInit() || w.Container.Exit != nil || bounded {
				continue
			}
			f := rules.About(w.Pod.Subject()).Citing(e.ContainerEvents(w.Pod.Ref, w.Container.Name, timeline.Started))
			report(f.Say("Init container %s of %s has never given up, and no deadline falls before the engine's time-out.",
				w.Container.Name, e.At(w.Pod.Subject())))
		}
	},
}
