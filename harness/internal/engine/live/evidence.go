package live

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// gathered is the evidence of one release, and the objects that it was made of.
type gathered struct {
	facts.Evidence
	own, neighbours []*unstructured.Unstructured

	*Index
	release *Release
	names   *manifest.Names
}

// inTrouble holds for a release whose pods' logs and neighbours may tell something.
func (g *gathered) inTrouble() bool {
	return g.Claim != result.Succeeded || len(facts.Of(g.Evidence).HealthProblems()) > 0
}

// hasFailedPods holds for a release that looks well, and has a CronJob that fails or a container that restarts.
func (g *gathered) hasFailedPods() bool {
	step := facts.Of(g.Evidence)
	return len(step.Restarters()) > 0 || slices.ContainsFunc(step.CronJobs(), func(runs facts.CronRuns) bool { return runs.FailedPod.Pod != nil })
}

// Evidence is what is known of one of the snapshot's releases.
func (x *Index) Evidence(r *Release) (facts.Evidence, error) {
	g, err := x.gather(r)
	if err != nil {
		return facts.Evidence{}, err
	}
	return g.Evidence, nil
}

func (x *Index) gather(r *Release) (*gathered, error) {
	g := &gathered{Index: x, release: r}
	if !r.Record.Remote {
		g.own = x.ownedBy(r)
	}
	if err := g.build(); err != nil || r.Record.Remote {
		return g, err
	}
	if g.inTrouble() {
		g.neighbours = x.neighbours(r, g.own)
		if err := g.build(); err != nil {
			return nil, err
		}
		g.noteAddresses()
	}
	g.noteGaps()
	g.noteUnreadNeeds()
	return g, nil
}

func (g *gathered) build() error {
	r := g.release
	current, previous := manifest.Manifest(r.Manifest), manifest.Manifest(r.Previous)
	g.names = manifest.NewNames(r.Namespace, g.isClusterScoped, slices.Concat(current, previous))
	g.Evidence = facts.Evidence{
		Action: r.Action, Order: lifecycle.HelmOrder(), Manifest: g.names.Qualify(current), Previous: g.names.Qualify(previous),
		Claim: r.Claim, Message: r.Message, Undone: r.Undone, Claimed: g.second(r.Changed), Record: new(r.Record),
		Timeout: cmp.Or(g.Limits.Timeout, r.Timeout, defaultTimeout).Seconds(), Patience: g.Limits.Patience.Seconds(),
	}
	if r.Engine == engine.ArgoCD {
		g.Order = lifecycle.SyncOrder()
	}
	listing := observe.Listing{
		Objects: g.own, Neighbours: g.neighbours, Logs: g.Logs, Names: g.names, Began: r.Began, Now: g.Taken,
		Listed: func(kind, namespace string) bool {
			_, unseen := gapIn(g.Gaps, schema.GroupKind{Kind: kind}, namespace)
			return !unseen
		},
	}
	for _, namespace := range r.namespaces() {
		listing.Warnings = append(listing.Warnings, g.warnings[namespace]...)
	}
	for _, hook := range r.Hooks {
		if id := g.placed(hook.Object, r.Namespace); g.isAbsent(id) {
			listing.Gone = append(listing.Gone, id)
		}
	}
	view, err := observe.Reconstruct(listing)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Title(), err)
	}
	g.Earlier, g.Events, g.Live, g.Now = view.Earlier, view.Events, view.Live, view.Now
	g.Implied = view.Implied
	for _, object := range g.Manifest {
		id := g.names.Identity(object)
		if _, unseen := gapIn(g.Gaps, id.GroupKind, id.Namespace); unseen || r.Record.Remote {
			g.Record.Unread = including(slices.Clip(g.Record.Unread), object.Ref)
		}
		if slices.Contains(g.Snapshot.Unserved, id.GroupKind.String()) && !slices.Contains(g.Manifest.APIVersions(), object.Body.GetAPIVersion()+"/"+id.GroupKind.Kind) {
			g.Unserved = append(g.Unserved, state.Unserved{Object: object.Ref, APIVersion: object.Body.GetAPIVersion()})
		}
		if id.GroupKind == crdKind {
			delete(view.Fields, object.Ref) // only its metadata was read
		}
	}
	g.Drifted, g.Stored = g.DriftFrom(view.Fields), facts.StoredAmong(g.own, g.names)
	g.addHooks()
	g.addDeletions()
	for _, ref := range slices.Sorted(maps.Keys(r.Reconfigured)) {
		g.Events = append(g.Events, timeline.Event{Object: ref, Verb: timeline.Changed, Fields: r.Reconfigured[ref]})
	}
	slices.SortStableFunc(g.Events, func(a, b timeline.Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
	g.noteCrashLoop()
	return nil
}

func (g *gathered) second(moment time.Time) float64 {
	return max(moment.Sub(g.release.Began).Seconds(), 0)
}

// isAbsent holds for an object that is known not to exist.
func (g *gathered) isAbsent(id manifest.Identity) bool {
	_, unseen := gapIn(g.Gaps, id.GroupKind, id.Namespace)
	return !unseen && !g.release.Record.Remote && g.byIdentity[id] == nil
}

// addHooks tells of the hooks that the engine has run, and that a delete policy or a TTL has removed since.
func (g *gathered) addHooks() {
	for _, hook := range g.release.Hooks {
		id := g.placed(hook.Object, g.release.Namespace)
		if !g.isAbsent(id) {
			continue
		}
		event := timeline.Event{Object: g.names.Ref(id), Seconds: g.second(hook.Started)}
		at := func(verb timeline.Verb) timeline.Event {
			event.Verb = verb
			return event
		}
		// Its creation goes before the warnings about it, whose time stamps have whole seconds.
		created := at(timeline.Created)
		created.Seconds = max(created.Seconds-1, 0)
		g.Events = append(timeline.Timeline{created}, g.Events...)
		event.Seconds = max(event.Seconds, g.second(hook.Ended))
		// Helm 4 records a Job that has vanished as a success. Only the Job's own warning tells otherwise.
		if slices.ContainsFunc(g.Events, func(e timeline.Event) bool {
			return e.Object == event.Object && (e.Reason == batchv1.JobReasonBackoffLimitExceeded || e.Reason == batchv1.JobReasonDeadlineExceeded)
		}) {
			hook.Ending = timeline.Failed
		}
		// Helm records a hook that has timed out as failed, and stores the end of the last one only with its next write.
		if timedOut := hook.Ending == timeline.Failed && g.Claim == result.Stuck; manifest.RunsToEnd(event.Object) && !timedOut {
			g.Events = append(g.Events, at(cmp.Or(hook.Ending, timeline.Completed)))
		}
		g.Events = append(g.Events, at(timeline.Deleted))
	}
}

// addDeletions tells of the ordinary objects that must have existed, and are gone.
func (g *gathered) addDeletions() {
	ordinary := facts.Of(g.Evidence).Ordinary()
	applied := slices.ContainsFunc(ordinary, func(o manifest.Object) bool { return g.Events.Has(o.Ref, timeline.Created) })
	for _, object := range ordinary {
		if !g.isAbsent(g.names.Identity(object)) {
			continue
		}
		_, before := g.Previous.Find(object.Ref)
		job, _ := manifest.As[batchv1.Job](object, jobKind.Kind)
		expired := job.Spec.TTLSecondsAfterFinished != nil && applied && g.Claim != result.Failed
		created, deleted := timeline.Event{Object: object.Ref, Verb: timeline.Created}, timeline.Event{Object: object.Ref, Verb: timeline.Deleted}
		switch {
		case g.Action == result.Uninstall:
			g.Earlier, g.Events = append(g.Earlier, created), append(g.Events, deleted)
		case g.Claim == result.Succeeded, g.Action == result.Test, before, expired:
			g.Earlier = append(g.Earlier, created, deleted)
		}
	}
}

// noteCrashLoop makes the last end of a container that crashes again and again count, though it runs now.
func (g *gathered) noteCrashLoop() {
	for _, loop := range facts.Of(g.Evidence).CrashLoops() {
		if from := loop.Ended - 1; from > 0 && (g.WatchedFrom == 0 || from < g.WatchedFrom) {
			g.WatchedFrom = from
		}
	}
}

// noteUnreadNeeds keeps what sound pods need from being called missing, if its kind could not be listed.
func (g *gathered) noteUnreadNeeds() {
	if len(g.Gaps) == 0 {
		return
	}
	step := facts.Of(g.Evidence)
	for _, body := range g.own {
		for _, use := range (manifest.Object{Body: body}).References() {
			_, unseen := gapIn(g.Gaps, schema.GroupKind{Kind: use.Ref.Kind()}, body.GetNamespace())
			if unseen && !step.IsNeeded(use.Ref) && metav1.GetControllerOfNoCopy(body) == nil {
				g.Record.Unread = including(slices.Clip(g.Record.Unread), use.Ref)
			}
		}
	}
}

// noteAddresses takes an address for a Service's only if it is near one that a Service has. Others may be outside the cluster.
func (g *gathered) noteAddresses() {
	const sharedBits = 16
	for _, text := range facts.Of(g.Evidence).SilentAddresses() {
		address, _ := netip.ParseAddr(text)
		network, _ := address.Prefix(sharedBits)
		isNear := func(other string) bool {
			parsed, _ := netip.ParseAddr(other)
			return network.Contains(parsed)
		}
		if g.ClusterIPs == nil {
			g.unseen(fmt.Sprintf("the Services of other namespaces, one of which may have the address %s", text))
		} else if !slices.Contains(g.ClusterIPs, text) && slices.ContainsFunc(g.ClusterIPs, isNear) {
			g.Unassigned = append(g.Unassigned, text)
		}
	}
}

func (g *gathered) unseen(what string) {
	if !slices.ContainsFunc(g.Record.Unseen, func(told string) bool { return strings.HasPrefix(told, what) }) {
		g.Record.Unseen = append(slices.Clip(g.Record.Unseen), what)
	}
}

// noteGaps says what could not be seen, if that bears on this release.
func (g *gathered) noteGaps() {
	note := func(kind schema.GroupKind, namespace string) bool {
		missing, unseen := gapIn(g.Gaps, kind, namespace)
		if unseen {
			g.unseen(missing.What)
		}
		return unseen
	}
	troubled, namespaces := g.inTrouble(), g.release.namespaces()
	for _, object := range g.Manifest {
		id := g.names.Identity(object)
		// A test that has never run tells nothing of the release.
		if object.IsTest() && g.Action != result.Test {
			g.Record.Unread = slices.DeleteFunc(g.Record.Unread, func(ref timeline.Ref) bool { return ref == object.Ref })
			continue
		}
		if note(id.GroupKind, id.Namespace) || object.PodSpec() != nil && note(podKind, id.Namespace) {
			g.Record.Partial = true
		}
	}
	if troubled {
		for _, namespace := range namespaces {
			for _, kind := range coreKinds() {
				g.ExternalWriters = note(kind, namespace) && kind != eventKind || g.ExternalWriters
			}
		}
		for _, what := range g.release.Unlogged {
			g.unseen(what)
		}
	}
	g.ExternalWriters = g.ExternalWriters || g.Record.Partial
}
