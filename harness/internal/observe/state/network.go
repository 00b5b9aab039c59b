package state

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// Service is a Service.
type Service struct {
	Namespace string `json:"namespace,omitempty"`
	// Selector is empty if the Service's endpoints are not Kubernetes' to find, as for an ExternalName.
	Selector map[string]string `json:"selector,omitempty"`
	// ClusterIPs is empty for a headless Service, whose name stands for the addresses of its pods.
	ClusterIPs []string      `json:"clusterIPs,omitempty"`
	Ports      []ServicePort `json:"ports,omitempty"`
	// PublishesUnready marks a Service that sends traffic to pods that are not ready.
	PublishesUnready bool `json:"publishesUnready,omitempty"`
}

// ServiceOf describes a Service, stored or only rendered.
func ServiceOf(namespace string, spec corev1.ServiceSpec) Service {
	service := Service{Namespace: namespace, PublishesUnready: spec.PublishNotReadyAddresses}
	if spec.Type != corev1.ServiceTypeExternalName {
		service.Selector = spec.Selector
	}
	if spec.ClusterIP != corev1.ClusterIPNone {
		service.ClusterIPs = spec.ClusterIPs
	}
	for _, port := range spec.Ports {
		target := port.TargetPort.String()
		if target == "0" || target == "" {
			target = strconv.Itoa(int(port.Port))
		}
		service.Ports = append(service.Ports, ServicePort{Port: port.Port, Target: target})
	}
	return service
}

// ServicePort is a port of a Service.
type ServicePort struct {
	Port int32 `json:"port"`
	// Target is the number or the name of the pods' port.
	Target string `json:"target"`
}

// TargetsName reports whether the pods' port is given by its name.
func (p ServicePort) TargetsName() bool {
	_, err := strconv.Atoi(p.Target)
	return err != nil
}

// Port is a port that a container declares.
type Port struct {
	Name   string `json:"name,omitempty"`
	Number int32  `json:"number"`
}

// Listening is the TCP ports on which the programs of a pod listen, sorted. Its containers share them.
type Listening struct {
	Ports []int32 `json:"ports,omitempty"`
	// Loopback has those that only the pod itself can reach.
	Loopback []int32 `json:"loopback,omitempty"`
}
