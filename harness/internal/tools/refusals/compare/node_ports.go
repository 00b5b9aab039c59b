package compare

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// tryNodePorts really asks for each port, since a dry run does not check that one is in the cluster's range.
func (c *cluster) tryNodePorts(ctx context.Context, ports []int64) error {
	for _, port := range ports {
		service := object("v1", "Service", "probe", map[string]any{
			"spec": map[string]any{"type": "NodePort", "ports": []any{map[string]any{"port": int64(80), "nodePort": port}}},
		})
		if _, err := c.in(service).Create(ctx, service, metav1.CreateOptions{}); err != nil {
			return err
		}
		if err := c.remove(ctx, service); err != nil {
			return err
		}
	}
	return nil
}

func nodePortsOf(service *unstructured.Unstructured) (ports []int64) {
	for _, p := range placesOf(service) {
		if port, _ := p.value.(int64); port != 0 && (p.key == "nodePort" || p.key == "healthCheckNodePort") {
			ports = append(ports, port)
		}
	}
	return ports
}
