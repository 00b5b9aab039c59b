package state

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

// ServicePort is a port of a Service.
type ServicePort struct {
	Port int32 `json:"port"`
	// Target is the number or the name of the pods' port.
	Target string `json:"target"`
}

// Port is a port that a container declares.
type Port struct {
	Name   string `json:"name,omitempty"`
	Number int32  `json:"number"`
}
