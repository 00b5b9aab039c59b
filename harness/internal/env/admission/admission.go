// Package admission changes a run's pods as the API server admits them, where no engine can see it as drift.
package admission

import (
	"context"
	"errors"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Mode is what is done to each pod.
type Mode string

// The modes. Each is a path of the actor's webhook.
const (
	// StandIn puts the actor in the place of each container's program.
	StandIn Mode = "stand-in"
	// LocalImages turns imagePullPolicy Always into IfNotPresent.
	LocalImages Mode = "local-images"
)

const (
	name = "admission"
	// podPort is the kubelet's number: the only one above 1024 that a private GKE cluster lets the API server dial.
	podPort = 10250
	// inForceLimit bounds the wait for the API server to act on a new configuration.
	inForceLimit = 30 * time.Second
)

// Webhook is the one of a cluster. It is safe for concurrent use.
type Webhook struct {
	kube.HealthChecker
	cluster   engine.ClusterInfo
	authority []byte
}

// Start starts the webhook's pod, unless it runs already. It acts on no pod until Cover is called.
func Start(ctx context.Context, cluster engine.ClusterInfo) (*Webhook, error) {
	helper := engine.Helper{Name: name, Args: []string{"admit", "--image", cluster.Actor.Ref, name + "." + cluster.Home + ".svc"}, Port: 443, Target: podPort}
	if err := cluster.Start(ctx, helper); err != nil {
		return nil, err
	}
	w := &Webhook{HealthChecker: cluster.Pod(helper), cluster: cluster}
	return w, kube.Retry(ctx, inForceLimit, func(ctx context.Context) (err error) {
		w.authority, err = cluster.Client.Typed.CoreV1().Services(cluster.Home).ProxyGet("https", name, "443", "ca", nil).DoRaw(ctx)
		return err
	})
}

func configurationName(id string) string { return "seatrial-" + id }

// Cover returns once the mode is in force in the namespaces, of which the first exists. The caller must Uncover the id.
func (w *Webhook) Cover(ctx context.Context, id string, mode Mode, namespaces []string) error {
	configuration := &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: configurationName(id), Labels: map[string]string{kube.ManagedByLabel: kube.Manager}},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name: kube.OwnWebhook, AdmissionReviewVersions: []string{"v1"},
			SideEffects: new(admissionv1.SideEffectClassNone), TimeoutSeconds: new(int32(30)),
			ClientConfig: admissionv1.WebhookClientConfig{
				CABundle: w.authority, Service: &admissionv1.ServiceReference{Namespace: w.cluster.Home, Name: name, Path: new("/" + string(mode))},
			},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
			NamespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: namespaces},
			}},
			// A chart may put objects in kube-system, beside the cluster's own pods.
			ObjectSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
				{Key: "k8s-app", Operator: metav1.LabelSelectorOpNotIn, Values: []string{"kube-dns", "kube-proxy"}},
			}},
			// An engine updates only a pod that the chart itself holds, and would put the real image back.
			MatchConditions: []admissionv1.MatchCondition{
				{Name: "new-or-bare", Expression: `request.operation == "CREATE" || !has(object.metadata.ownerReferences)`},
				{Name: "not-the-nodes", Expression: `!request.userInfo.username.startsWith("system:node:")`},
			},
		}},
	}
	if err := w.cluster.Client.Apply(ctx, "", configuration); err != nil {
		return err
	}
	return kube.Retry(ctx, inForceLimit, func(ctx context.Context) error { return w.checkInForce(ctx, namespaces[0]) })
}

func (w *Webhook) checkInForce(ctx context.Context, namespace string) error {
	trial := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "trial-"}, Spec: corev1.PodSpec{Containers: []corev1.Container{
		{Name: "trial", Image: w.cluster.Actor.Ref, ImagePullPolicy: corev1.PullAlways, SecurityContext: engine.Restricted()},
	}}}
	admitted, err := w.cluster.Client.Typed.CoreV1().Pods(namespace).Create(ctx, trial, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err == nil && admitted.Spec.Containers[0].ImagePullPolicy == corev1.PullAlways {
		return errors.New("the API server does not call seatrial's admission webhook")
	}
	return err
}

// Uncover is no error if nothing was covered.
func Uncover(ctx context.Context, client *kube.Client, id string) error {
	configurations := client.Typed.AdmissionregistrationV1().MutatingWebhookConfigurations()
	return kube.IgnoreNotFound(configurations.Delete(ctx, configurationName(id), metav1.DeleteOptions{}))
}
