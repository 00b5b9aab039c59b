package kube

import (
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// OwnWebhook is the name of seatrial's own admission webhook.
const OwnWebhook = "pods.seatrial.dev"

// MutatingWebhooks names those that an update of the object goes through. Match conditions are not evaluated.
func (c *Client) MutatingWebhooks(ctx context.Context, resource Resource, object metav1.Object) ([]string, error) {
	configurations, err := c.Typed.AdmissionregistrationV1().MutatingWebhookConfigurations().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var namespaceLabels map[string]string
	if resource.Namespaced {
		namespace, err := c.Typed.CoreV1().Namespaces().Get(ctx, object.GetNamespace(), metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		namespaceLabels = namespace.Labels
	}
	coversUpdate := func(rule admissionv1.RuleWithOperations) bool {
		return covers(rule.Operations, admissionv1.Update) && covers(rule.APIGroups, resource.Group) &&
			(covers(rule.Resources, resource.Resource) || slices.Contains(rule.Resources, "*/*"))
	}
	var names []string
	for _, configuration := range configurations.Items {
		for _, webhook := range configuration.Webhooks {
			inScope := !resource.Namespaced || selects(webhook.NamespaceSelector, namespaceLabels)
			if inScope && selects(webhook.ObjectSelector, object.GetLabels()) && slices.ContainsFunc(webhook.Rules, coversUpdate) {
				names = append(names, fmt.Sprintf("%s (MutatingWebhookConfiguration/%s)", webhook.Name, configuration.Name))
			}
		}
	}
	return names, nil
}

func covers[S ~string](listed []S, word S) bool {
	return slices.Contains(listed, word) || slices.Contains(listed, "*")
}

// selects takes a selector as the API server stores it, where none given is an empty one.
func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}
