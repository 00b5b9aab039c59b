package hooks

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// waitWords are how a script says that it tries again.
var waitWords = regexp.MustCompile(`(?i)\b(until|while)\b|wait|retry`)

// serviceWait is a container that cannot get on without a Service that the engine provides only later.
type serviceWait struct {
	container string
	service   manifest.Object
	// later is the Service, or the workload behind it if the Service exists.
	later manifest.Object
	// source is the setting that holds the address, and line the line of the log that bears it out. One of them may be empty.
	source, line string
	// field is the path of the source.
	field string
	// certain marks a container that is known to be waiting, and not merely slow.
	certain bool
}

// findServiceWait looks at the containers of an object that have started in this step and have not ended well.
func findServiceWait(e facts.Step, waiter manifest.Object) (best serviceWait, found bool) {
	services := e.Where(func(o manifest.Object) bool { _, late := comesLater(e, waiter, o); return late })
	if len(services) == 0 || waiter.PodSpec() == nil {
		return best, false
	}
	pod := waiter.PodSpec()
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		events := e.Events.About(waiter.Ref).Where(func(event timeline.Event) bool { return event.Container == container.Name })
		states := facts.Having(events, timeline.Started, timeline.Restarted, timeline.Completed, timeline.Failed)
		if len(states) == 0 || states[len(states)-1].Verb == timeline.Completed {
			continue
		}
		failed := len(facts.Having(states, timeline.Failed)) > 0
		for _, service := range services {
			wait, waits := waitsFor(placed(e, service, waiter), container, settingsOf(e.Manifest, waiter, pod, container), lastLines(events), failed)
			if waits && (!found || wait.rank() > best.rank()) {
				wait.later, _ = comesLater(e, waiter, service)
				best, found = wait, true
			}
		}
	}
	return best, found
}

// placed fills in the namespace of a Service that leaves it to the engine, so that a namesake elsewhere is not taken for it.
func placed(e facts.Step, service, waiter manifest.Object) manifest.Object {
	at := slices.IndexFunc(e.Live, func(o state.Object) bool { return o.Pod != nil && o.Subject() == waiter.Ref })
	if at >= 0 && namespaceOf(service)+namespaceOf(waiter) == "" && service.Body != nil {
		service.Body = service.Body.DeepCopy()
		service.Body.SetNamespace(e.Live[at].Pod.Namespace)
	}
	return service
}

func (w serviceWait) rank() int {
	switch {
	case namesHost(w.line, w.service):
		return 2
	case w.certain:
		return 1
	}
	return 0
}

// comesLater gives what a Service lacks until the waiter is done: the Service itself, or every workload behind it.
func comesLater(e facts.Step, waiter, service manifest.Object) (manifest.Object, bool) {
	if service.Ref.Kind() != "Service" {
		return service, false
	}
	toCome := func(o manifest.Object) bool {
		return !e.Live.Has(o.Ref) && !e.Events.Has(o.Ref, timeline.Created) && e.Order.Awaits(waiter, o, e.Action)
	}
	if toCome(service) {
		return service, true
	}
	behind := backends(e.Manifest, service)
	// During an upgrade, a workload of the earlier release may still serve.
	serves := func(o manifest.Object) bool { return !toCome(o) }
	if len(behind) == 0 || !e.Live.Has(service.Ref) || slices.ContainsFunc(slices.Concat(behind, backends(e.Previous, service)), serves) {
		return service, false
	}
	return behind[0], true
}

// waitsFor takes the address from the container's settings. Its log may bear that out, or point to another fault.
func waitsFor(service manifest.Object, container corev1.Container, settings []setting, log []string, failed bool) (serviceWait, bool) {
	wait := serviceWait{container: container.Name, service: service}
	at := slices.IndexFunc(settings, func(s setting) bool { return s.addresses(service) })
	if at >= 0 {
		wait.source, wait.field = settings[at].source, settings[at].field
	}
	for _, line := range slices.Backward(log) {
		host := hostIn(line)
		switch {
		case otherFaultWords.MatchString(line):
			return wait, false
		case !unreachableWords.MatchString(line):
		case isHostOf(host, service), at >= 0 && namesHost(line, service):
			wait.line, wait.certain = line, true
			return wait, true
		case host != "", apiServerWords.MatchString(line):
			return wait, false
		case wait.line == "":
			wait.line = line
		}
	}
	if at < 0 || failed && len(log) > 0 && wait.line == "" {
		return wait, false
	}
	wait.certain = wait.line != "" || waitWords.MatchString(container.Name+" "+commandOf(container))
	return wait, true
}

// finding starts with the waiter and the address. It lets patience end the step only if the wait is certain.
func (w serviceWait) finding(waiter manifest.Object) rules.Finding {
	f := rules.About(waiter.Ref, w.service.Ref).Quoting(w.line).At(waiter.Ref, cmp.Or(w.field, waiter.ContainerField(w.container))).At(w.later.Ref, "")
	if w.source != "" {
		f = f.Quoting(fmt.Sprintf("container %s has the address of %s in %s", w.container, w.service.Ref, w.source))
	}
	if w.later.Ref != w.service.Ref {
		f.Objects = append(f.Objects, w.later.Ref)
	}
	if w.certain {
		f = f.Blocking()
	}
	return f
}

// needs is the sentence about the container, as sure as the evidence is.
func (w serviceWait) needs() string {
	if w.certain {
		return fmt.Sprintf("Its container %s needs %s.", w.container, w.service.Ref)
	}
	return fmt.Sprintf("Its container %s is given the address of %s, and probably needs it.", w.container, w.service.Ref)
}

// missing names what comes later.
func (w serviceWait) missing() string {
	if w.later.Ref == w.service.Ref {
		return facts.At(w.service)
	}
	return facts.At(w.later) + ", which runs the pods behind that Service,"
}
