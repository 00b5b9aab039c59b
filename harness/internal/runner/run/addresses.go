package run

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/facts"
)

// checkAddresses asks about Services in every namespace, which the recorder does not watch.
func (s *stepRunner) checkAddresses(ctx context.Context) error {
	silent := facts.Of(s.evidence).SilentAddresses()
	if len(silent) == 0 {
		return nil
	}
	services, err := s.Cluster.Client.Typed.CoreV1().Services("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	s.evidence.Unassigned = slices.DeleteFunc(silent, func(address string) bool {
		return slices.ContainsFunc(services.Items, func(s corev1.Service) bool { return slices.Contains(s.Spec.ClusterIPs, address) })
	})
	return nil
}
