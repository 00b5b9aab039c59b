package run

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

// watch reads the recording, and then emulates the controllers that the cluster lacks.
func (s *stepRunner) watch(ctx context.Context) error {
	if err := s.look(); err != nil {
		return err
	}
	known := facts.Of(s.evidence)
	s.Tell(string(s.step.Action) + ": " + analysis.Awaited(known))
	s.warnOfLikelyCause(known)
	if err := s.followServices(ctx, known); err != nil {
		return err
	}
	if s.Script.Addresses && !s.Cluster.Existing {
		if err := s.giveAddresses(ctx); err != nil {
			return err
		}
	}
	if !s.Script.StandIn {
		return nil
	}
	return errors.Join(s.muteWebhooks(ctx), s.supplyPlaceholders(ctx))
}

// giveAddresses does a load balancer's and an ingress controller's last act. The name leads nowhere.
func (s *stepRunner) giveAddresses(ctx context.Context) error {
	patch := []byte(`{"status":{"loadBalancer":{"ingress":[{"hostname":"seatrial.invalid"}]}}}`)
	options := metav1.PatchOptions{FieldManager: kube.Manager}
	for _, object := range s.evidence.Live {
		if object.Awaits != state.Address {
			continue
		}
		var err error
		if namespace, name := s.namespaceOf(object.Ref), object.Ref.Name(); object.Ref.Kind() == "Service" {
			_, err = s.Cluster.Client.Typed.CoreV1().Services(namespace).Patch(ctx, name, types.MergePatchType, patch, options, "status")
		} else {
			_, err = s.Cluster.Client.Typed.NetworkingV1().Ingresses(namespace).Patch(ctx, name, types.MergePatchType, patch, options, "status")
		}
		// A Service may have gone, or have changed its type, since it was seen.
		if kube.IgnoreNotFound(err) != nil && !apierrors.IsInvalid(err) {
			return fmt.Errorf("giving %s an address: %w", object.Ref, err)
		}
	}
	return nil
}

// muteWebhooks keeps the API server from calling a chart's webhooks, which a stand-in cannot answer.
// It adds a condition that no chart sets, so no engine takes it for drift.
func (s *stepRunner) muteWebhooks(ctx context.Context) error {
	for _, object := range s.evidence.Manifest {
		live := s.fields[object.Ref]
		for _, webhook := range facts.Webhooks(object) {
			at := "webhooks[" + webhook.Name + "]"
			if live[at+".name"] == "" || live[at+".matchConditions[seatrial-stand-in].name"] != "" {
				continue
			}
			patch := fmt.Appendf(nil, `{"webhooks":[{"name":%q,"matchConditions":[{"name":"seatrial-stand-in","expression":"false"}]}]}`, webhook.Name)
			objects, err := s.Cluster.Client.In("", object.Body.GroupVersionKind().GroupKind())
			if err == nil {
				_, err = objects.Patch(ctx, object.Ref.Name(), types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: kube.Manager})
			}
			if kube.IgnoreNotFound(err) != nil {
				return fmt.Errorf("turning off %s: %w", object.Ref, err)
			}
		}
	}
	return nil
}
