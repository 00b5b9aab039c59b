package waits

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// client is a container that a step would start.
type client struct {
	facts.Turn
	pod       *corev1.PodSpec
	container corev1.Container
	// init is false for a sidecar, which holds nothing up.
	init      bool
	namespace string
	spec      spec
	dials     []dial
	queries   []query
}

// dial is an address in a container's command or environment.
type dial struct {
	address
	field string
	// inCommand marks one that the container is likely to use as it starts.
	inCommand bool
}

func clientsOf(s *facts.Schedule) (clients []client) {
	for _, turn := range s.Turns {
		pod := s.Pod(turn.Object)
		if pod == nil || !facts.WantsPods(turn.Object) {
			continue
		}
		around := s.Around(turn.Object).Manifest
		for i, container := range slices.Concat(pod.InitContainers, pod.Containers) {
			c := client{Turn: turn, pod: pod, container: container, init: i < len(pod.InitContainers) && container.RestartPolicy == nil, namespace: s.NamespaceOf(turn.Object)}
			c.spec = readSpec(around, pod, container, c.namespace)
			c.dials, c.queries = c.readDials(), c.spec.queries(c.namespace)
			clients = append(clients, c)
		}
	}
	return clients
}

func (c client) readDials() (dials []dial) {
	for _, a := range slices.Concat(c.spec.dialed(), addressesAmong(slices.Concat(c.spec.statements()...))) {
		dials = append(dials, dial{a, c.commandField(), true})
	}
	for _, name := range slices.Sorted(maps.Keys(c.spec.env)) {
		for _, a := range c.spec.addressesOf(name) {
			dials = append(dials, dial{a, c.ContainerField(c.container.Name) + ".env[" + name + "]", false})
		}
	}
	return slices.DeleteFunc(dials, func(d dial) bool {
		return slices.ContainsFunc(c.pod.HostAliases, func(alias corev1.HostAlias) bool { return slices.Contains(alias.Hostnames, d.host) })
	})
}

func (c client) commandField() string { return c.CommandField(c.container) }

// finding starts with the container, and points at one of its fields.
func (c client) finding(field string) rules.Finding { return rules.About(c.Ref).At(c.Ref, field) }

// name is the subject of a sentence.
func (c client) name() string {
	if c.init {
		return "Init container " + c.container.Name + " of " + facts.At(c.Object)
	}
	return "Container " + c.container.Name + " of " + facts.At(c.Object)
}

// eachClient makes a rule's prediction out of what it has to say of one container. It gives one finding for each workload.
func eachClient(among func(client) bool, foresee func(*facts.Schedule, client) (rules.Finding, bool)) func(facts.Prediction) []rules.Finding {
	return func(p facts.Prediction) (found []rules.Finding) {
		s, told := p.Schedule(), map[string]bool{}
		for _, c := range facts.Derive(s, clientsOf) {
			if !among(c) || told[string(c.Ref)] {
				continue
			}
			if f, ok := foresee(s, c); ok {
				// What a program does with its arguments is not known.
				found, told[string(c.Ref)] = append(found, f.Unsettled()), true
			}
		}
		return found
	}
}

func isInit(c client) bool  { return c.init }
func isMain(c client) bool  { return !c.init }
func anyClient(client) bool { return true }

// service finds the Service of the chart, or of a prerequisite, that an address names.
func (c client) service(s *facts.Schedule, a address) (manifest.Object, bool) {
	labels := a.labels()
	if len(labels) > 2 {
		return manifest.Object{}, false
	}
	return s.Find("Service", append(labels, c.namespace)[1], labels[0])
}

// plannedBackends is what would stand behind a Service, in the form in which a cluster shows it.
// The evidence holds only the objects behind it. It is false for a Service without a selector.
func plannedBackends(s *facts.Schedule, object manifest.Object) (backends, facts.Step, bool) {
	rendered, ok := manifest.As[corev1.Service](object, "Service")
	if !ok || facts.IsCustom(object) || len(rendered.Spec.Selector) == 0 || rendered.Spec.Type == corev1.ServiceTypeExternalName {
		return backends{}, facts.Step{}, false
	}
	service := &state.Service{Namespace: s.NamespaceOf(object), Selector: rendered.Spec.Selector, PublishesUnready: rendered.Spec.PublishNotReadyAddresses}
	if rendered.Spec.ClusterIP != corev1.ClusterIPNone {
		service.ClusterIPs = []string{rendered.Spec.ClusterIP}
	}
	for _, port := range rendered.Spec.Ports {
		target := port.TargetPort.String()
		if target == "0" || target == "" {
			target = strconv.Itoa(int(port.Port))
		}
		service.Ports = append(service.Ports, state.ServicePort{Port: port.Port, Target: target})
	}
	b, near := backends{Object: state.Object{Ref: object.Ref, Service: service}}, manifest.Manifest{object}
	selected := s.Selected(service.Namespace, authored(service.Selector))
	// A Job that shares the labels of a workload is not what the Service is for.
	slices.SortStableFunc(selected, func(a, b facts.PodMaker) int { return cmp.Compare(rank(a), rank(b)) })
	for _, maker := range selected {
		b.pods, b.owners, near = append(b.pods, plannedPod(s, maker)), append(b.owners, maker.Ref), append(near, maker.Object)
	}
	return b, s.Around(near...), true
}

func rank(maker facts.PodMaker) int {
	if manifest.IsWorkload(maker.Ref) {
		return 0
	}
	return 1
}

func plannedPod(s *facts.Schedule, maker facts.PodMaker) state.Object {
	pod := &state.Pod{Namespace: s.NamespaceOf(maker.Object), Labels: maker.Labels}
	if spec := s.Pod(maker.Object); spec != nil {
		for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
			for _, port := range container.Ports {
				pod.Ports = append(pod.Ports, state.Port{Name: port.Name, Number: port.ContainerPort})
			}
		}
	}
	for _, probe := range maker.Probes {
		if number := portNumber(probe.Port); number != 0 {
			pod.Probed = append(pod.Probed, number)
		}
	}
	return state.Object{Ref: maker.Ref, Pod: pod}
}

// plannedService is a Service that the step would make, with a selector.
type plannedService struct {
	backends
	near facts.Step
}

func plannedServices(s *facts.Schedule) (services []plannedService) {
	for _, object := range s.Manifest {
		if object.Ref.Kind() != "Service" || !s.Deploys() || !s.Makes(object) {
			continue
		}
		if b, near, selects := plannedBackends(s, object); selects {
			services = append(services, plannedService{b, near})
		}
	}
	return services
}
