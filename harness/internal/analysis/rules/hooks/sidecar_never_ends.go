package hooks

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// sidecarNames are in the names and images of usual sidecars, and endlessCommand is a command that is written never to end.
var (
	sidecarNames   = regexp.MustCompile(`(?i)proxy|sidecar|envoy|istio|linkerd|agent|exporter|collector|fluent|filebeat|promtail|shipper|forwarder|bouncer|tunnel|daprd`)
	endlessCommand = regexp.MustCompile(`sleep (inf|\d{4,}|\d+[hd])|tail (-n ?\S+ )?-[fF]|while (true|:)`)
)

func sidecarNeverEnds() rules.Rule {
	return rules.Rule{
		ID: "sidecar-never-ends", Severity: result.Error, OfPrograms: true,
		Varies:  predictedWarning,
		Cause:   "The work of a Job has ended, but another container in its pod keeps running, so the Job never ends.",
		Engines: "All wait for a hook. Flux and Argo CD also wait for a plain Job, and Helm does so with --wait-for-jobs.",
		Fix:     "make the sidecar an init container with restartPolicy: Always.",
		Find: func(e facts.Step) []rules.Finding {
			var found []rules.Finding
			for _, job := range e.Where(func(o manifest.Object) bool { return manifest.RunsToEnd(o.Ref) && !e.StaysUnready(o.Ref) }) {
				if f, lingers := explainSidecar(e, job); lingers {
					found = append(found, f)
				}
			}
			return found
		},
		Predict: func(p facts.Prediction) (found []rules.Finding) {
			s := p.Schedule()
			for i, turn := range s.Turns {
				if manifest.RunsToEnd(turn.Ref) && s.StartsPods(turn) && !p.StaysUnready(turn.Ref) && (i == 0 || s.Turns[i-1].Body != turn.Body) {
					if f, lingers := foreseeSidecar(turn.Object, s.Pod(turn.Object)); lingers {
						found = append(found, f)
					}
				}
			}
			return found
		},
	}
}

// stopWords are how one container of a pod ends another, or watches for its end.
var stopWords = regexp.MustCompile(`(?i)quitquitquit|/quit|shutdown|kill|\btrap\b|\bexit 0|\bbreak\b|\buntil\b|while (\[|!)|scuttle|kubexit|linkerd-await|exit[-_]after`)

func foreseeSidecar(job manifest.Object, spec *corev1.PodSpec) (rules.Finding, bool) {
	if spec == nil || job.Ref.Kind() == "Pod" && spec.RestartPolicy != corev1.RestartPolicyNever && spec.RestartPolicy != corev1.RestartPolicyOnFailure {
		return rules.Finding{}, false
	}
	// An image may have such a word in the name of the product, so only the container's name counts.
	isSidecar := func(c corev1.Container) bool {
		return c.ReadinessProbe != nil || len(c.Ports) > 0 || sidecarNames.MatchString(c.Name) || endlessCommand.MatchString(commandOf(c))
	}
	sidecar := slices.IndexFunc(spec.Containers, isSidecar)
	work := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return !isSidecar(c) })
	if sidecar < 0 || work < 0 || slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return stopWords.MatchString(commandOf(c)) }) {
		return rules.Finding{}, false
	}
	name := spec.Containers[sidecar].Name
	return rules.About(job.Ref).At(job.Ref, job.ContainerField(name)).
		Say("%s ends only when all its containers have. Its container %s looks like a sidecar, which would keep running after %s has finished.", facts.At(job), name, spec.Containers[work].Name).
		WithFix("%s", sidecarFix(spec, name, true, timeline.Event{})).Unsettled(), true
}

func explainSidecar(e facts.Step, job manifest.Object) (rules.Finding, bool) {
	spec, events := job.PodSpec(), e.Events
	if e.Order.IsOrdinary(job) && e.Action != result.Uninstall {
		events = e.History() // one from an earlier step holds up this step too
	}
	if spec == nil || job.Ref.Kind() == "Pod" && spec.RestartPolicy != corev1.RestartPolicyNever && spec.RestartPolicy != corev1.RestartPolicyOnFailure {
		return rules.Finding{}, false
	}
	until, timedOut := runsUntil(e, job, events)
	ended, running := containerStates(spec, events.About(job.Ref), until)
	if len(ended) == 0 || len(running) == 0 {
		return rules.Finding{}, false
	}
	last := ended[len(ended)-1]
	// Without a sign of a sidecar, the container may just have more work to do than its neighbour.
	known := !slices.ContainsFunc(running, func(name string) bool { return !looksLikeSidecar(e, spec, name) })
	_, waits := findServiceWait(e, job)
	if lingered := until - last.Seconds; lingered < 1 || !known && (waits || !timedOut && lingered < e.Timeout/2) {
		return rules.Finding{}, false
	}
	f := rules.About(job.Ref).At(job.Ref, job.ContainerField(running[0])).Citing(ended)
	outcome := "has finished"
	if last.Verb == timeline.Failed {
		outcome, f = "has failed", f.Citing(e.ContainerEvents(last.Object, last.Container, timeline.Logged))
	}
	f = f.Say("%s cannot end: its container %s %s, but %s kept running.", facts.At(job), last.Container, outcome, rules.List(running))
	if timedOut {
		f = f.Say("Its activeDeadlineSeconds then made it fail.")
	}
	if known {
		f = f.Blocking()
	}
	return f.WithFix("%s", sidecarFix(spec, running[0], known, last)), true
}

// runsUntil is the last moment at which the Job is known to have been running. It is zero if the Job ended by itself, or is gone.
func runsUntil(e facts.Step, job manifest.Object, events timeline.Timeline) (moment float64, timedOut bool) {
	for _, event := range slices.Backward(events) {
		switch {
		case event.Object != job.Ref || event.Container != "":
		case event.Verb == timeline.Failed && event.Reason == "DeadlineExceeded":
			return event.Seconds, true
		case event.Verb == timeline.Failed, event.Verb == timeline.Completed:
			return 0, false
		case event.Verb == timeline.Created && e.Live.Has(job.Ref):
			return e.Now, false
		}
	}
	return 0, false
}

// containerStates gives the ends of the latest pod's main containers, and the names of those that have started and not ended.
// Both are empty while a container is still to run again.
func containerStates(spec *corev1.PodSpec, events timeline.Timeline, until float64) (ended timeline.Timeline, running []string) {
	events = facts.Having(events, timeline.Started, timeline.Restarted, timeline.Completed, timeline.Failed).Where(func(event timeline.Event) bool {
		return event.Container != "" && event.Seconds <= until && !slices.ContainsFunc(spec.InitContainers, named(event.Container))
	})
	seen := map[string]bool{}
	for _, event := range slices.Backward(events) {
		if event.Object != events[len(events)-1].Object || seen[event.Container] {
			continue
		}
		switch seen[event.Container] = true; {
		case event.Verb == timeline.Restarted, event.Verb == timeline.Failed && spec.RestartPolicy == corev1.RestartPolicyOnFailure:
			return nil, nil
		case event.Verb == timeline.Started:
			running = append(running, event.Container)
		case slices.ContainsFunc(spec.Containers, named(event.Container)): // and not an init container that a webhook added
			ended = append(timeline.Timeline{event}, ended...)
		}
	}
	slices.Sort(running)
	return ended, running
}

func named(name string) func(corev1.Container) bool {
	return func(c corev1.Container) bool { return c.Name == name }
}

// looksLikeSidecar holds for a container that a webhook added, that serves something, or that a workload of the chart also keeps running.
func looksLikeSidecar(e facts.Step, spec *corev1.PodSpec, name string) bool {
	at := slices.IndexFunc(spec.Containers, named(name))
	if at < 0 {
		return true
	}
	c := spec.Containers[at]
	same := func(other corev1.Container) bool {
		return other.Name == name && other.Image == c.Image && commandOf(other) == commandOf(c)
	}
	return len(c.Ports) > 0 || c.ReadinessProbe != nil || sidecarNames.MatchString(name+" "+path.Base(c.Image)) || endlessCommand.MatchString(commandOf(c)) ||
		slices.ContainsFunc(e.Manifest, func(o manifest.Object) bool {
			return manifest.IsWorkload(o.Ref) && o.PodSpec() != nil && slices.ContainsFunc(o.PodSpec().Containers, same)
		})
}

func sidecarFix(spec *corev1.PodSpec, sidecar string, known bool, work timeline.Event) string {
	fix := fmt.Sprintf("move %s to initContainers, with restartPolicy: Always. Kubernetes 1.29 and later then stop it when the work ends.", sidecar)
	switch {
	case !slices.ContainsFunc(spec.Containers, named(sidecar)):
		fix = fmt.Sprintf("the chart does not hold %s, so a webhook added it. Have it injected as a native sidecar, or turn the injection off for this pod.", sidecar)
	case !known:
		fix = fmt.Sprintf("if %s has work of its own to finish, find out what holds it up. If it is a sidecar, %s", sidecar, fix)
	}
	if work.Verb == timeline.Failed {
		fix += fmt.Sprintf(" Also fix the error in the log of %s.", work.Container)
	}
	return fix
}
