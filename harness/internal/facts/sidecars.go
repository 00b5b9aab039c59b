package facts

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	// sidecarNames are in the names and images of usual sidecars.
	sidecarNames = lazily(`(?i)proxy|sidecar|envoy|istio|linkerd|agent|exporter|collector|fluent|filebeat|promtail|` +
		`shipper|forwarder|bouncer|tunnel|daprd`)
	// endlessCommand is a command that is written never to end.
	endlessCommand = lazily(`sleep (inf|\d{4,}|\d+[hd])|tail (-n ?\S+ )?-[fF]|while (true|:)`)
	// stopWords are how one container of a pod ends another, or watches for its end.
	stopWords = lazily(`(?i)quitquitquit|/quit|shutdown|kill|\btrap\b|\bexit 0|\bbreak\b|\buntil\b|while (\[|!)|` +
		`scuttle|kubexit|linkerd-await|exit[-_]after`)
)

// isMeantToEnd holds for a Job, and for a Pod that is not restarted for ever.
func isMeantToEnd(o manifest.Object) bool {
	pod := o.PodSpec()
	if pod == nil || !manifest.RunsToEnd(o.Ref) {
		return false
	}
	return o.Ref.Kind() == "Job" || pod.RestartPolicy == corev1.RestartPolicyNever || pod.RestartPolicy == corev1.RestartPolicyOnFailure
}

func (p *Program) seemsEndless() bool {
	return p.ReadinessProbe != nil || len(p.Ports) > 0 || sidecarNames().MatchString(p.Name) || endlessCommand().MatchString(p.command)
}

// LikelySidecar finds a container of a Job that seems to run for ever, beside one that does the work, if nothing stops it.
// An image may have a sidecar's word in the name of the product, so that does not count here.
func (e Step) LikelySidecar(job manifest.Object) (sidecar, work *Program, found bool) {
	if !isMeantToEnd(job) || len(job.PodSpec().Containers) < 2 {
		return nil, nil, false
	}
	for _, program := range slices.Backward(e.Programs(job)) {
		switch {
		case program.Init:
		case stopWords().MatchString(program.command):
			return nil, nil, false
		case program.seemsEndless():
			sidecar = program
		default:
			work = program
		}
	}
	return sidecar, work, sidecar != nil && work != nil
}

// Lingering is a Job in whose pod some containers have ended, while others keep running.
type Lingering struct {
	// Ended holds the ends of the first, the latest last. Running names the others.
	Ended   timeline.Timeline
	Running []string
	// Sidecars holds if all that run look like sidecars.
	Sidecars bool
	// TimedOut marks a Job that its activeDeadlineSeconds has ended since.
	TimedOut bool
}

// Lingering reports whether a Job or a Pod has been kept from ending for long enough to tell.
func (e Step) Lingering(job manifest.Object) (l Lingering, lingers bool) {
	if !isMeantToEnd(job) {
		return l, false
	}
	events := e.Events.About(job.Ref)
	if e.Order.IsOrdinary(job) && e.Action != result.Uninstall {
		events = e.HistoryOf(job.Ref) // one from an earlier step holds up this step too
	}
	until, timedOut := e.runsUntil(job.Ref, events)
	l.TimedOut = timedOut
	l.Ended, l.Running = containerStates(job, events, until)
	if len(l.Ended) == 0 || len(l.Running) == 0 {
		return l, false
	}
	lingered := until - l.Ended[len(l.Ended)-1].Seconds
	l.Sidecars = !slices.ContainsFunc(l.Running, func(name string) bool { return !e.looksLikeSidecar(job, name) })
	if l.Sidecars || lingered < 1 {
		return l, lingered >= 1
	}
	// Without a sign of a sidecar, the container may just have more work to do than its neighbour.
	_, waits := e.ServiceWaitOf(job)
	return l, !waits && (timedOut || lingered >= e.Timeout/2)
}

// runsUntil is the last moment at which the Job is known to have been running. It is zero if the Job ended by itself, or is gone.
func (e Step) runsUntil(job timeline.Ref, events timeline.Timeline) (moment float64, timedOut bool) {
	for _, event := range slices.Backward(events) {
		switch {
		case event.Object != job || event.Container != "":
		case event.Verb == timeline.Failed && event.Reason == "DeadlineExceeded":
			return event.Seconds, true
		case event.Verb == timeline.Failed, event.Verb == timeline.Completed:
			return 0, false
		case event.Verb == timeline.Created && e.Live.Has(job):
			return e.Now, false
		}
	}
	return 0, false
}

// containerStates gives the ends of the latest pod's main containers, and the names of those that have started and not ended.
// Both are empty while a container is still to run again.
func containerStates(job manifest.Object, events timeline.Timeline, until float64) (ended timeline.Timeline, running []string) {
	events = Having(events, timeline.Started, timeline.Restarted, timeline.Completed, timeline.Failed)
	events = events.Where(func(event timeline.Event) bool {
		return event.Container != "" && event.Seconds <= until && !job.ContainerNamed(event.Container).Init
	})
	seen, retries := map[string]bool{}, job.PodSpec().RestartPolicy == corev1.RestartPolicyOnFailure
	for _, event := range slices.Backward(events) {
		if event.Object != events[len(events)-1].Object || seen[event.Container] {
			continue
		}
		switch seen[event.Container] = true; {
		case event.Verb == timeline.Restarted, event.Verb == timeline.Failed && retries:
			return nil, nil
		case event.Verb == timeline.Started:
			running = append(running, event.Container)
		case job.ContainerNamed(event.Container).Path != "": // and not an init container that a webhook added
			ended = append(timeline.Timeline{event}, ended...)
		}
	}
	slices.Sort(running)
	return ended, running
}

// looksLikeSidecar holds for a container that a webhook added, that serves something, or that a workload of the chart also keeps running.
func (e Step) looksLikeSidecar(job manifest.Object, name string) bool {
	own, inChart := lists.First(e.Programs(job), func(p *Program) bool { return p.Name == name })
	if !inChart {
		return true
	}
	isSame := func(p *Program) bool {
		return !p.Init && p.Name == name && p.Image == own.Image && p.command == own.command
	}
	keepsRunning := func(o manifest.Object) bool {
		return manifest.IsWorkload(o.Ref) && slices.ContainsFunc(e.Programs(o), isSame)
	}
	return own.seemsEndless() || sidecarNames().MatchString(path.Base(own.Image)) || slices.ContainsFunc(e.Manifest, keepsRunning)
}
