package facts

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Backends says which Service a host name stands for, and what stands behind each.
type Backends struct {
	// Services are in the order of the manifest, or of the cluster.
	Services []*Service

	step   Step
	live   bool
	byName map[string][]*Service
	byIP   map[string]*Service
	// templates holds whatever has pods or would make them. operated marks a step with a custom resource that may make others.
	templates podIndex
	operated  bool
}

// Service is a Service with what it selects.
type Service struct {
	state.Service
	Ref timeline.Ref
	// Rendered is empty for a live Service that is not the chart's.
	Rendered manifest.Object
	// Pods are those that it selects, and Owners the objects that have such pods or would make them.
	Pods   []*PodSet
	Owners []timeline.Ref

	among *Backends
}

// Backends reads the chart and its prerequisites, as if all were deployed.
func (s Step) Backends() *Backends {
	return once(s, "backends", func() *Backends { return s.backendsAmong(s.Manifest, s.Supplied) })
}

func (s Step) backendsAmong(chart, supplied manifest.Manifest) *Backends {
	b := &Backends{step: s, byName: map[string][]*Service{}}
	b.templates = indexPods(append(s.templatesOf(chart), s.templatesOf(supplied)...))
	b.operated = slices.ContainsFunc(chart, func(o manifest.Object) bool { return IsCustom(o) && mayBecomePods(o.Ref) })
	for _, objects := range []manifest.Manifest{chart, supplied} {
		for _, object := range objects {
			if object.Ref.Kind() == "Service" && !IsCustom(object) {
				typed, _ := manifest.As[corev1.Service](object, "Service") // a malformed one still has its name
				b.addRendered(object, typed.Spec)
			}
		}
	}
	return b
}

func (b *Backends) addRendered(object manifest.Object, spec corev1.ServiceSpec) {
	service := &Service{Service: state.ServiceOf(b.step.NamespaceOf(object), spec), Ref: object.Ref, Rendered: object}
	if spec.ClusterIP != corev1.ClusterIPNone {
		service.ClusterIPs = []string{spec.ClusterIP} // it would be given one
	}
	if selector := authored(service.Selector); len(selector) > 0 {
		// The operator of a custom resource may change the pods that it describes.
		service.Pods = slices.DeleteFunc(b.templates.selected(service.Namespace, selector.AsSelectorPreValidated()),
			func(pods *PodSet) bool { return IsCustom(pods.Rendered) })
	}
	b.add(service)
}

// LiveBackends reads the cluster.
func (s Step) LiveBackends() *Backends {
	return once(s, "live backends", func() *Backends {
		b := &Backends{step: s, live: true, byName: map[string][]*Service{}, byIP: map[string]*Service{}}
		var running, templates []*PodSet
		for _, object := range s.Live {
			pods := &PodSet{Owner: object.Subject(), Pod: state.Pod{Labels: object.PodLabels}}
			pods.Rendered, _ = s.Rendered(pods.Owner)
			if object.Pod != nil && !object.Terminating {
				pods.Pod = *object.Pod
				if pods.Ending == "" {
					running = append(running, pods)
				}
			}
			if pods.Labels != nil || object.Pod != nil {
				templates = append(templates, pods)
			}
			b.operated = b.operated || object.Custom && mayBecomePods(object.Ref)
		}
		b.templates = indexPods(append(templates, s.templatesOf(s.Manifest)...))
		b.addLive(indexPods(running))
		return b
	})
}

func (b *Backends) addLive(running podIndex) {
	for _, object := range b.step.Live {
		if object.Service == nil {
			continue
		}
		service := &Service{Service: *object.Service, Ref: object.Ref}
		service.Rendered, _ = b.step.Rendered(object.Ref)
		if service.HasSelector() {
			service.Pods = running.selected(service.Namespace, labels.SelectorFromValidatedSet(service.Selector))
		}
		for _, ip := range service.ClusterIPs {
			b.byIP[ip] = service
		}
		b.add(service)
	}
}

func (b *Backends) add(service *Service) {
	owners := service.Pods
	if len(owners) == 0 && service.HasSelector() {
		owners = b.templates.selected(service.Namespace, authored(service.Selector).AsSelectorPreValidated())
	}
	// A Job that shares the labels of a workload is not what the Service is for, so it comes last.
	refs := lists.Map(owners, func(pods *PodSet) timeline.Ref { return pods.Owner })
	service.Owners = lists.Unique(lists.Filter(refs, manifest.IsWorkload), refs)
	service.among = b
	b.Services = append(b.Services, service)
	b.byName[service.Ref.Name()] = append(b.byName[service.Ref.Name()], service)
}

// mayBecomePods holds for a custom resource, but for the common kinds that only configure something else.
func mayBecomePods(custom timeline.Ref) bool {
	return !slices.Contains([]string{
		"ServiceMonitor", "PodMonitor", "PrometheusRule", "Certificate", "Issuer", "ClusterIssuer", "ExternalSecret", "SealedSecret",
		"HTTPRoute", "GRPCRoute", "IngressRoute", "VirtualService", "DestinationRule",
	}, custom.Kind())
}

// Of finds a Service. For any other object it gives one that selects nothing.
func (b *Backends) Of(ref timeline.Ref) *Service {
	for _, service := range b.byName[ref.Name()] {
		if service.Ref == ref {
			return service
		}
	}
	return &Service{among: b}
}

// Select lists the chart's objects in a namespace whose pods a selector takes.
func (b *Backends) Select(namespace string, selector labels.Selector) (owners manifest.Manifest) {
	for _, pods := range b.templates.selected(namespace, selector) {
		if slices.ContainsFunc(b.step.Forms(pods.Owner), func(own manifest.Object) bool { return own.Body == pods.Rendered.Body }) {
			owners = append(owners, pods.Rendered)
		}
	}
	return owners
}

// resolve finds the Service that a pod of a namespace reaches under a host, as the cluster's DNS and kube-proxy would.
// It is nil if there is none. A host may also be that of one pod behind the Service.
func (b *Backends) resolve(host, namespace string) (service *Service, ofPod bool) {
	if service := b.byIP[host]; service != nil {
		return service, false
	}
	address := Address{Host: host}
	// A chart may be meant for a cluster with another domain.
	if start, _, hasDomain := strings.Cut(host, ".svc."); hasDomain && !b.live {
		address.Host = start
	}
	named := func(labels []string) *Service {
		if len(labels) == 0 || len(labels) > 2 {
			return nil
		}
		for _, service := range b.byName[labels[0]] {
			if len(labels) == 1 && mayBeSame(service.Namespace, namespace) ||
				len(labels) == 2 && (service.Namespace == labels[1] || service.Namespace == "" && strings.Contains(host, ".svc")) {
				return service
			}
		}
		return nil
	}
	labels := address.labels()
	if service := named(labels); service != nil {
		return service, false
	}
	// A headless Service gives each of its pods a name. A chart that writes db-0.db means the Service either way.
	if service := named(labels[1:]); service != nil && (service.IsHeadless() || !b.live && strings.Contains(labels[0], "-")) {
		return service, true
	}
	return nil, false
}

func (s *Service) hasHost(host string) bool {
	found, _ := s.among.resolve(host, s.Namespace)
	return found != nil && found.Ref == s.Ref
}

// HasSelector is false for a Service whose endpoints are not Kubernetes' to find.
func (s *Service) HasSelector() bool { return len(s.Selector) > 0 }

// IsHeadless reports whether its clients dial the pods themselves, on any port.
func (s *Service) IsHeadless() bool { return len(s.ClusterIPs) == 0 }

// HasEndpoint reports whether a live Service has a pod to send traffic to.
func (s *Service) HasEndpoint() bool {
	return slices.ContainsFunc(s.Pods, func(pods *PodSet) bool { return pods.Ready || s.PublishesUnready })
}

// Workloads lists those behind a rendered Service.
func (s *Service) Workloads() manifest.Manifest { return workloadsAmong(s.Pods) }

// FormerWorkloads lists those of the release before this step that it selects.
func (s *Service) FormerWorkloads() manifest.Manifest {
	step := s.among.step
	index := once(step, "former templates", func() podIndex { return indexPods(step.templatesOf(step.Previous)) })
	return workloadsAmong(index.selected(s.Namespace, authored(s.Selector).AsSelectorPreValidated()))
}

func workloadsAmong(all []*PodSet) (workloads manifest.Manifest) {
	for _, pods := range all {
		if manifest.IsWorkload(pods.Owner) {
			workloads = append(workloads, pods.Rendered)
		}
	}
	return workloads
}

// SelectsNothing holds if no pod matches, and none is to be expected: from a template, from an operator, or by being relabelled.
func (s *Service) SelectsNothing() bool {
	step := s.among.step
	if !s.HasSelector() || len(s.Owners) > 0 || s.among.operated || step.ExternalWriters {
		return false
	}
	type rights struct{ creates, relabels bool }
	may := once(step, "rights to pods", func() rights {
		makers := []string{"pods", "deployments.apps", "statefulsets.apps", "daemonsets.apps"}
		return rights{
			creates:  step.Grants().AllowAnyone(Request{Verbs: []string{"create"}, Resources: makers}),
			relabels: step.Grants().AllowAnyone(Request{Verbs: []string{"patch", "update"}, Resources: []string{"pods"}}),
		}
	})
	// A program that elects a leader labels its own pod.
	lacksOnlyKeys := func(pods *PodSet) bool { return !labels.Conflicts(s.Selector, authored(pods.Labels)) }
	return !may.creates && (!may.relabels || !slices.ContainsFunc(s.among.templates.resembling(s.Namespace, s.Selector), lacksOnlyKeys))
}

// Nearest finds the pods that the Service was most likely meant for, other than a client's, and the labels that their author gave them.
func (s *Service) Nearest(client timeline.Ref) (owner timeline.Ref, given labels.Set, found bool) {
	candidates := s.among.templates.resembling(s.Namespace, s.Selector)
	if !slices.ContainsFunc(candidates, func(pods *PodSet) bool { return pods.Namespace == s.Namespace }) {
		return "", nil, false // the pods of that namespace are not the release's
	}
	var best, fewestEdits int
	for _, pods := range candidates {
		own := authored(pods.Labels)
		score := s.likeness(pods.Owner, own)
		if pods.Owner == client || len(own) == 0 || score < max(best, 1) {
			continue
		}
		if _, edits := suggest.Nearest(labels.Set(s.Selector).String(), []string{own.String()}); score > best || edits < fewestEdits {
			owner, given, best, fewestEdits = pods.Owner, own, score, edits
		}
	}
	return owner, given, best > 0
}

// likeness counts a matching label above a shared name, and that above a shared key or value.
func (s *Service) likeness(owner timeline.Ref, given labels.Set) (score int) {
	for key, value := range s.Selector {
		switch {
		case given.Has(key) && given[key] == value:
			score += 3
		case given.Has(key), slices.Contains(slices.Collect(maps.Values(given)), value):
			score++
		}
	}
	if owner.Name() == s.Ref.Name() {
		score += 2
	}
	return score
}

// Port finds the Service's port of that number, or the only one if the number is zero.
func (s *Service) Port(number int32) (state.ServicePort, bool) {
	return lists.First(s.Ports, func(port state.ServicePort) bool { return port.Port == number || number == 0 && len(s.Ports) == 1 })
}

// PodPorts lists the ports that the pods declare, or that their probes ask, by number.
func (s *Service) PodPorts() (known []state.Port) {
	for _, pods := range s.Pods {
		known = append(known, pods.Ports...)
		for _, number := range pods.Probed {
			known = append(known, state.Port{Number: number})
		}
	}
	// Of two with one number, one that has a name is kept.
	slices.SortFunc(known, func(a, b state.Port) int { return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(b.Name, a.Name)) })
	return slices.CompactFunc(known, func(a, b state.Port) bool { return a.Number == b.Number })
}

// lacksNamed holds for a target port whose name no pod declares. Kubernetes gives such a port no endpoints.
func (s *Service) lacksNamed(port state.ServicePort) bool {
	declares := func(pods *PodSet) bool {
		return slices.ContainsFunc(pods.Ports, func(declared state.Port) bool { return declared.Name == port.Target })
	}
	return len(s.Pods) > 0 && port.TargetsName() && !slices.ContainsFunc(s.Pods, declares)
}

// lacksNumbered holds for a target port that the pods neither declare nor are told of, while they have others.
// A program may listen on a port that it does not declare, so this is no proof.
func (s *Service) lacksNumbered(port state.ServicePort) bool {
	known := s.PodPorts()
	isTarget := func(declared state.Port) bool { return strconv.Itoa(int(declared.Number)) == port.Target }
	if port.TargetsName() || len(known) == 0 || slices.ContainsFunc(known, isTarget) {
		return false
	}
	for _, pods := range s.Pods {
		for _, program := range s.among.step.Programs(pods.Rendered) {
			if slices.ContainsFunc(program.settings(), func(given setting) bool { return hasWord(given.value, port.Target) }) {
				return false
			}
		}
	}
	return true
}

// WrongTarget needs no failing client, so it doubts a number only if none of the Service's ports leads to a declared one.
func (s *Service) WrongTarget() (state.ServicePort, bool) {
	if len(s.Ports) == 0 || s.IsHeadless() {
		return state.ServicePort{}, false
	}
	if at := slices.IndexFunc(s.Ports, s.lacksNamed); at >= 0 {
		return s.Ports[at], true
	}
	declares := slices.ContainsFunc(s.Pods, func(pods *PodSet) bool { return len(pods.Ports) > 0 })
	mayLead := func(port state.ServicePort) bool { return !s.lacksNumbered(port) }
	return s.Ports[0], declares && !slices.ContainsFunc(s.Ports, mayLead)
}

// TargetField is the path of a port's targetPort. A list's entry goes by its name, or else by its position.
func (s *Service) TargetField(port state.ServicePort) string {
	rendered, _ := manifest.As[corev1.Service](s.Rendered, "Service")
	for i, own := range rendered.Spec.Ports {
		if own.Port == port.Port {
			return "spec.ports[" + cmp.Or(own.Name, strconv.Itoa(i)) + "].targetPort"
		}
	}
	return "spec.ports"
}
