package hooks

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// certificateWords mark a container that is given a Service's name to put it in a certificate.
var certificateWords = regexp.MustCompile(`(?i)cert-?gen|gen-?cert|self-?sign|openssl (req|x509)|cfssl|certutil|keytool|\btls (cert|ca)\b|subjectAltName`)

// addressed lists the Services of the chart whose addresses a container of the turn is given, each once.
func addressed(s *facts.Schedule, turn facts.Turn, containers func(*corev1.PodSpec) []corev1.Container) (waits []serviceWait) {
	pod := s.Pod(turn.Object)
	if pod == nil {
		return nil
	}
	around := s.Around(turn.Object).Manifest
	for _, container := range containers(pod) {
		if certificateWords.MatchString(container.Name + " " + container.Image + " " + commandOf(container)) {
			continue
		}
		for _, setting := range settingsOf(around, turn.Object, pod, container) {
			for _, service := range servicesIn(s, turn, setting.value) {
				known := slices.ContainsFunc(waits, func(w serviceWait) bool { return w.service.Ref == service.Ref })
				if !known && setting.addresses(service) {
					certain := waitWords.MatchString(container.Name + " " + commandOf(container))
					waits = append(waits, serviceWait{container: container.Name, service: service, source: setting.source, field: setting.field, certain: certain})
				}
			}
		}
	}
	return waits
}

// servicesIn lists the Services that a word of the text could be the host name of, or that of a pod behind them.
func servicesIn(s *facts.Schedule, turn facts.Turn, text string) (services manifest.Manifest) {
	home, seen := s.NamespaceOf(turn.Object), map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, isOutsideName) {
		if seen[word] {
			continue
		}
		seen[word] = true
		labels := strings.Split(word, ".")
		for i, name := range labels[:min(2, len(labels))] {
			namespace := home
			if i+1 < len(labels) {
				namespace = labels[i+1]
			}
			if service, found := s.Find("Service", namespace, name); found {
				services = append(services, service)
			}
		}
	}
	return services
}

// foreseeServiceWaits lists the addresses that lead nowhere until the turn is over: the Service comes later, or every workload behind it does.
func foreseeServiceWaits(s *facts.Schedule, turn facts.Turn, containers func(*corev1.PodSpec) []corev1.Container) (waits []serviceWait) {
	for _, wait := range addressed(s, turn, containers) {
		isEarly := func(o manifest.Object) bool { return s.SupplyOf(turn, o).Presence != facts.Later }
		switch behind := s.Backends(wait.service); {
		case !isEarly(wait.service):
			wait.later = wait.service
		// During an upgrade, a workload of the earlier release may still serve.
		case len(behind) > 0 && len(s.Previous) == 0 && !slices.ContainsFunc(behind, isEarly):
			wait.later = behind[0]
		default:
			continue
		}
		waits = append(waits, wait)
	}
	return waits
}

func containersOf(pod *corev1.PodSpec) []corev1.Container {
	return slices.Concat(pod.InitContainers, pod.Containers)
}

// gatesOf lists the init containers that are written to wait.
func gatesOf(pod *corev1.PodSpec) []corev1.Container {
	return slices.DeleteFunc(slices.Clone(pod.InitContainers), func(c corev1.Container) bool {
		return c.RestartPolicy != nil || !waitWords.MatchString(c.Name+" "+commandOf(c))
	})
}
