package upgrade

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// RequestsDropped is the ID of the finding that only a step which counts requests can give.
const RequestsDropped = "requests-dropped"

var requestsDropped = rules.Rule{
	ID: RequestsDropped, Severity: result.Warning, OfPrograms: true, Outcome: result.OutcomeInterrupted,
	Varies: "info where the chart evidently chose it, as a database of one replica does",
	Cause: "A Service that answered steadily failed requests during the step. The finding names why: no readiness probe, the strategy Recreate, " +
		"maxUnavailable, a program that exits before its endpoint is removed, or a changed selector or port.",
	Engines: "All.",
	Fix:     "give the pods a readiness probe and a preStop sleep of a few seconds, and roll them with maxUnavailable: 0. Each rollout then takes that much longer.",
	Find: func(e facts.Step, report rules.Report) {
		failed := lists.Filter(e.Requests, func(r result.Requests) bool { return r.Failed > 0 })
		for _, ports := range lists.Group(failed, func(r result.Requests) timeline.Ref { return r.Service }) {
			report(explainOutage(e, slices.MaxFunc(ports, func(a, b result.Requests) int { return a.Failed - b.Failed })))
		}
	},
	Predict: predictOutages,
}

// predictOutages names only what the manifests decide. What a chart does in every rollout is information, and what this change brings is a warning.
func predictOutages(p facts.Prediction, report rules.Report) {
	if p.Action != result.Upgrade {
		return
	}
	for _, ends := range lists.Group(p.Endpoints(), func(end facts.Endpoint) timeline.Ref { return end.Service.Ref }) {
		changes, service := p.Changes(), ends[0].Service
		if service.IsHeadless() || changes.Of(service.Ref).Effect != facts.EffectUpdate || !changes.Of(ends[0].Workload.Ref).Rolls() {
			continue
		}
		f := rules.About(service.Ref).Say("%s will fail requests during the upgrade.", service.Ref)
		if blamed, isKnown := firstBlame(changes, f, ends); isKnown {
			report(blamed.Unsettled())
			continue
		}
		// An upgrade to the same chart stands for any later one.
		blamed, isKnown := blameDesign(f.And(ends[0].Workload.Ref), ends[0])
		if isKnown && blamed.Severity != result.Info && (p.SameChart || changes.Of(ends[0].Workload.Ref).Transition().ChangesPods) {
			report(blamed.As(result.Info).Affecting()) // a plan has the workload as interrupted
		}
	}
}

func firstBlame(changes facts.Changes, f rules.Finding, ends []facts.Endpoint) (_ rules.Finding, isKnown bool) {
	for _, end := range ends {
		if blamed, isKnown := blameService(changes.Of(end.Service.Ref), end.Service, f, end.Port.Port); isKnown {
			return blamed, true
		}
	}
	return f, false
}

// explainOutage leaves the figures to the evidence, so that engines which show one cause share one finding.
func explainOutage(e facts.Step, r result.Requests) rules.Finding {
	f := rules.About(r.Service).Say("%s failed requests on port %d during the %s.", r.Service, r.Port, e.Action)
	if r.Down {
		f = f.Say("It still did when the step ended.")
	}
	f = f.Quoting(r.String() + ", at first with " + r.Outages[0].Reason + ".")
	if blamed, isKnown := blameService(e.Changes().Of(r.Service), e.Backends().Of(r.Service), f, r.Port); isKnown {
		return blamed
	}
	end, _ := lists.First(e.Endpoints(), func(end facts.Endpoint) bool { return end.Service.Ref == r.Service && end.Port.Port == r.Port })
	change := e.Changes().Of(end.Workload.Ref)
	switch workload := end.Workload.Ref; {
	case workload == "":
		return f
	case e.Reinstalled != "":
		return f.As(result.Info).Say("The release was uninstalled meanwhile.").WithFix("mend what made the upgrade fail.")
	case e.Changes().Of(r.Service).Effect == facts.EffectReplace:
		return f.Say("The Service was deleted and created again.").Citing(e.EventsOf(r.Service, timeline.Deleted, timeline.Created)).
			WithFix("let the engine update the Service in place: do not make it a hook, and do not replace it.")
	case change.Effect == facts.EffectCreate || change.Effect == facts.EffectReplace:
		return f.And(workload).At(workload, "metadata.name").Say("%s is created anew, and the old pods are deleted before its own are ready.", workload).
			WithFix("keep the workload's kind, name and selector. Or add the new one in one release, and remove the old one in the next.")
	case change.Rolls():
		return blameRollout(e, f.And(workload), end, r)
	}
	if other, fails := lists.First(e.Requests, func(other result.Requests) bool { return other.Service != r.Service && other.Failed > 0 }); fails {
		return f.As(result.Info).Say("Its own pods were not replaced. %s, on which it may depend, failed requests too.", other.Service).
			WithFix("have the program wait for what it depends on, if it must answer meanwhile.")
	}
	return f.Say("Its pods were not replaced, and seatrial does not know the cause.").WithFix("look at the pods' logs for that time.").
		Citing(facts.Having(e.Events.About(end.Workload.Ref), timeline.Restarted, timeline.Unready))
}

// blameService looks for the cause in a change to the Service itself.
func blameService(change *facts.Change, service *facts.Service, f rules.Finding, number int32) (_ rules.Finding, isKnown bool) {
	if port, renumbered := change.RenumberedTo(number); renumbered {
		return f.At(change.Ref, "spec.ports").Say("The Service no longer has that port, and has %d in its place.", port.Port).
			WithFix("keep port %d beside the new one until every client has moved.", number), true
	}
	if old, next, changed := change.Retargeted(number); changed && !service.ServedBefore(old, next) {
		port, _ := service.Port(number)
		return f.At(change.Ref, service.TargetField(port)).
			Say("Its targetPort changed from %s to %s at once, and the old pods do not have that port.", old.String(), next.String()).
			WithFix("give the container's port a name, use that name as targetPort, and keep it when the number changes."), true
	}
	if len(change.Changed("spec.selector")) > 0 && len(service.FormerWorkloads()) == 0 {
		return f.At(change.Ref, "spec.selector").Say("Its selector changed and no longer takes the old pods, so it has none until a new one is ready.").
			WithFix("select only labels that stay the same in every version. To add one, put it on the pods one release before the selector."), true
	}
	return f, false
}

// blameDesign looks for a cause that the chart has in every rollout. It is information if the chart evidently chose it.
func blameDesign(f rules.Finding, end facts.Endpoint) (_ rules.Finding, isKnown bool) {
	workload, ref := end.Workload, end.Workload.Ref
	isSingle := facts.ReplicasOf(workload) == 1
	switch {
	case ref.Kind() == "StatefulSet" && isSingle:
		return f.As(result.Info).At(ref, "spec.replicas").Say("%s has one pod, which must stop before its successor starts.", facts.At(workload)).
			WithFix("run more replicas, if the program allows that. Else upgrade when a pause does no harm."), true
	case workload.Text("spec", "strategy", "type") == "Recreate":
		f = f.At(ref, "spec.strategy.type").Say("%s has the strategy Recreate, so all its pods stop before a new one starts.", facts.At(workload)).
			WithFix("use RollingUpdate. The old and the new version then run side by side for a while.")
	case facts.MayAllBeUnavailable(workload):
		f = f.At(ref, "spec.strategy.rollingUpdate.maxUnavailable").Say("The maxUnavailable of %s lets all its pods stop at once.", facts.At(workload)).
			WithFix("set maxUnavailable: 0 and maxSurge: 1. A rollout then needs room for one more pod.")
	case end.Service.PublishesUnready:
		return f.At(end.Service.Ref, "spec.publishNotReadyAddresses").Say("It has publishNotReadyAddresses, so it sends requests to pods that are starting or stopping.").
			WithFix("remove publishNotReadyAddresses. If the pods need it to find each other, give them a headless Service for that."), true
	default:
		return f, false
	}
	// Two pods must not share the data of most programs.
	if isSingle && facts.MountsClaim(workload) {
		f = f.As(result.Info).WithFix("nothing, if the program can have only one pod on its volume. Upgrade when a pause does no harm.")
	}
	return f, true
}

// blameRollout looks for the cause in how a workload replaced its pods.
func blameRollout(e facts.Step, f rules.Finding, end facts.Endpoint, r result.Requests) rules.Finding {
	if blamed, isKnown := blameDesign(f, end); isKnown && r.Down {
		return blamed.Say("The new pods do not answer.").WithFix("mend what keeps them from answering.")
	} else if isKnown {
		return blamed
	}
	if ref := end.Workload.Ref; ref.Kind() == "DaemonSet" && len(e.LiveBackends().Of(r.Service).Pods) == 1 {
		return f.As(result.Info).At(ref, "spec.updateStrategy").Say("%s has one pod on this cluster, which stops before its successor starts.", facts.At(end.Workload)).
			WithFix("test with --nodes 3, or set maxSurge: 1 and maxUnavailable: 0 in its updateStrategy.")
	}
	return blameContainer(e, f, end, r)
}

// endpointLag is the most seconds for which a kube-proxy that is not starved goes on sending requests to a pod that is told to stop.
const endpointLag = 2

func blameContainer(e facts.Step, f rules.Finding, end facts.Endpoint, r result.Requests) rules.Finding {
	const preStop = "a preStop sleep of 5 s, and a terminationGracePeriodSeconds above that. Each pod then takes that much longer to stop"
	ref, container := end.Workload.Ref, end.Container
	// The old pods stop as the release before had them.
	sleep := facts.PreStopSleep(e.Changes().Of(ref).Old, container.Name)
	lingers, asPodsEnd := sleep > endpointLag, e.FailsAsPodsEnd(r, ref)
	switch {
	case end.IsUnprobed():
		f = f.At(ref, container.Path).Say("%s has no readiness probe, so a new pod gets requests before its program listens.", facts.At(end.Workload))
		if !lingers {
			return f.Say("Nor does a preStop sleep keep an old pod's program running until its endpoint is removed.").
				WithFix("give the container a readiness probe on that port, %s.", preStop)
		}
		return f.WithFix("give the container a readiness probe on that port. A rollout then waits for each pod.")
	case r.Down || e.Refused():
		return f.At(ref, container.Field("readinessProbe")).Say("The new pods of %s do not answer there.", facts.At(end.Workload)).
			WithFix("point the readiness probe at that port, so that a pod which does not answer takes no old pod's place.")
	case lingers && asPodsEnd && r.Outages[0].From > e.FirstPodReady(ref)+sleep-1:
		return f.As(result.Info).Say("The old pods of %s slept for %.0f s before they stopped, and kube-proxy took even longer to leave them out.", facts.At(end.Workload), sleep).
			WithFix("run it again on a machine that is less busy.")
	case !lingers && asPodsEnd:
		return f.At(ref, container.Path).Say("The program of %s exits when it is told to stop, before its endpoint is removed.", facts.At(end.Workload)).
			WithFix("give the container %s. It is the old pods' that counts, so this helps from the next upgrade on.", preStop)
	}
	return f.At(ref, container.Field("readinessProbe")).
		Say("The pods of %s were ready while they did not answer: their probe passes too early, or they stop too soon.", facts.At(end.Workload)).
		WithFix("let the readiness probe ask what the Service's clients do, and give the container %s.", preStop)
}
