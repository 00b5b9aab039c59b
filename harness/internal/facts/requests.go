package facts

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Endpoint is a TCP port of one of the release's Services, with what the chart says of how to ask it.
type Endpoint struct {
	Service *Service
	Port    corev1.ServicePort
	// Workload and Container serve it. The container has no name if the pod has several, and none declares or probes the port.
	Workload  manifest.Object
	Container manifest.Container

	// Scheme is http or https, or empty if nothing says that the port speaks HTTP.
	Scheme, Path string
	// OfReadiness marks the path of a readiness probe, which a sound pod fails on purpose while it still serves.
	OfReadiness bool
}

// Endpoints lists those that lead to a workload of the release.
func (e Step) Endpoints() []Endpoint {
	return once(e, "endpoints", func() (all []Endpoint) {
		for _, service := range e.Backends().Services {
			workloads := service.Workloads()
			if len(workloads) == 0 || !e.Order.IsOrdinary(service.Rendered) {
				continue
			}
			for _, port := range portsOf(service.Rendered) {
				all = append(all, endpointOf(service, port, workloads[0]))
			}
		}
		return all
	})
}

func portsOf(service manifest.Object) []corev1.ServicePort {
	typed, _ := manifest.As[corev1.Service](service, "Service")
	return lists.Filter(typed.Spec.Ports, func(port corev1.ServicePort) bool { return port.Protocol == "" || port.Protocol == corev1.ProtocolTCP })
}

// targetPortOf is the pods' port, by its name or its number.
func targetPortOf(port corev1.ServicePort) intstr.IntOrString {
	if port.TargetPort == (intstr.IntOrString{}) {
		return intstr.FromInt32(port.Port)
	}
	return port.TargetPort
}

func endpointOf(service *Service, port corev1.ServicePort, workload manifest.Object) Endpoint {
	end := Endpoint{Service: service, Port: port, Workload: workload, Path: "/"}
	container, served := serverOf(workload, targetPortOf(port))
	end.Container = container
	for _, name := range []string{ptr.Deref(port.AppProtocol, ""), port.Name, served.Name} {
		if end.Scheme == "" {
			end.Scheme = schemeIn(name)
		}
	}
	// A probe's path is cheap to answer, and is known to change nothing.
	for _, kind := range []ProbeKind{LivenessProbe, ReadinessProbe, StartupProbe} {
		if probe := ProbeOf(container, kind); probe.Spec != nil && probe.Spec.HTTPGet != nil && probe.Port() == served.ContainerPort {
			end.Scheme, end.Path = "http", "/"+strings.TrimPrefix(probe.Spec.HTTPGet.Path, "/")
			if probe.Spec.HTTPGet.Scheme == corev1.URISchemeHTTPS {
				end.Scheme = "https"
			}
			readiness := container.ReadinessProbe
			end.OfReadiness = readiness != nil && readiness.HTTPGet != nil && readiness.HTTPGet.Path == probe.Spec.HTTPGet.Path
			break
		}
	}
	return end
}

// schemeIn reads a port's name by the usual forms: http, http-metrics, web-https.
func schemeIn(name string) string {
	scheme, _ := lists.First(strings.Split(strings.ToLower(name), "-"), func(word string) bool { return word == "http" || word == "https" })
	return scheme
}

// serverOf finds the container that declares a port, else one that probes it, else the pod's only one.
func serverOf(workload manifest.Object, target intstr.IntOrString) (manifest.Container, corev1.ContainerPort) {
	running := slices.DeleteFunc(workload.Containers(), manifest.Container.RunsFirst)
	for _, container := range running {
		for _, port := range container.Ports {
			if target == intstr.FromString(port.Name) || target.IntVal == port.ContainerPort {
				return container, port
			}
		}
	}
	container, probes := lists.First(running, func(c manifest.Container) bool {
		return slices.ContainsFunc(NetworkProbes(c), func(p Probe) bool { return p.Port() == target.IntVal })
	})
	if !probes && len(running) == 1 {
		container = running[0]
	}
	return container, corev1.ContainerPort{ContainerPort: target.IntVal}
}

// IsUnprobed holds if the pod counts as ready before its program listens.
func (end Endpoint) IsUnprobed() bool {
	return !slices.ContainsFunc(end.Workload.Containers(), func(c manifest.Container) bool {
		return (c.ReadinessProbe != nil || c.StartupProbe != nil) && (end.Container.Name == "" || c.Name == end.Container.Name)
	})
}

// RenumberedTo gives the port that takes the place of one which the step removes from a Service: one that is new in this step.
func (c *Change) RenumberedTo(old int32) (corev1.ServicePort, bool) {
	has := func(service manifest.Object, number int32) bool {
		return slices.ContainsFunc(portsOf(service), func(port corev1.ServicePort) bool { return port.Port == number })
	}
	if has(c.New, old) {
		return corev1.ServicePort{}, false
	}
	return lists.First(portsOf(c.New), func(port corev1.ServicePort) bool { return !has(c.Old, port.Port) })
}

// Retargeted gives the pods' port before and after the step, if the step changes that of a Service's port.
func (c *Change) Retargeted(number int32) (old, next intstr.IntOrString, changed bool) {
	isIt := func(port corev1.ServicePort) bool { return port.Port == number }
	before, had := lists.First(portsOf(c.Old), isIt)
	after, has := lists.First(portsOf(c.New), isIt)
	return targetPortOf(before), targetPortOf(after), had && has && targetPortOf(before) != targetPortOf(after)
}

// FailsAsPodsEnd holds if each outage began within moments of the end of one of the workload's pods.
func (e Step) FailsAsPodsEnd(r result.Requests, workload timeline.Ref) bool {
	// The kubelet may take that many seconds to report an end.
	const before, after = 2, 6
	ends := e.Events.Where(func(event timeline.Event) bool {
		isEnd := slices.Contains([]timeline.Verb{timeline.Unready, timeline.Completed, timeline.Failed, timeline.Deleted}, event.Verb)
		return isEnd && event.Owner == workload && event.Object.Kind() == "Pod"
	})
	return !slices.ContainsFunc(r.Outages, func(outage result.Outage) bool {
		return !slices.ContainsFunc(ends, func(end timeline.Event) bool {
			return outage.From-before <= end.Seconds && end.Seconds <= outage.From+after
		})
	})
}

// FirstPodReady is the moment at which the first of a workload's pods became ready in this step. If none did, it is when the step began.
func (e Step) FirstPodReady(workload timeline.Ref) float64 {
	ready, _ := lists.First(Having(e.Events, timeline.Ready), func(event timeline.Event) bool { return event.Owner == workload })
	return max(ready.Seconds, e.Began)
}

var sleepCommand = regexp.MustCompile(`\bsleep +(\d+)`)

// PreStopSleep is the number of seconds for which a container's program runs on after its pod is told to stop, as far as the pod's spec says.
func PreStopSleep(workload manifest.Object, container string) float64 {
	lifecycle := workload.ContainerNamed(container).Lifecycle
	if lifecycle == nil || lifecycle.PreStop == nil {
		return 0
	}
	var seconds int64
	if hook := lifecycle.PreStop; hook.Sleep != nil {
		seconds = hook.Sleep.Seconds
	} else if hook.Exec != nil {
		if found := sleepCommand.FindStringSubmatch(strings.Join(hook.Exec.Command, " ")); found != nil {
			seconds, _ = strconv.ParseInt(found[1], 10, 64)
		}
	}
	return float64(min(seconds, ptr.Deref(workload.PodSpec().TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)))
}

// ServedBefore reports whether the pods that the Service had before the step have the new targetPort too, as the old one or beside it.
func (s *Service) ServedBefore(old, next intstr.IntOrString) bool {
	return slices.ContainsFunc(s.FormerWorkloads(), func(workload manifest.Object) bool {
		_, before := serverOf(workload, old)
		container, after := serverOf(workload, next)
		return after.ContainerPort == before.ContainerPort || slices.Contains(container.Ports, after)
	})
}
