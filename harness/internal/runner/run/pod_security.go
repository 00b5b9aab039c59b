package run

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// podSecurity gives the least that each namespace must enforce.
func (r *Run) podSecurity() map[string]apiserver.PodSecurity {
	return r.Script.PodSecurityIn(r.Namespace)
}

// raisedLabels are those that a namespace needs over its own. There are none if it enforces enough.
func (r *Run) raisedLabels(name string, own map[string]string) map[string]string {
	enforced, mistakes := apiserver.PodSecurityOf(own)
	if least := r.podSecurity()[name]; enforced.IsBelow(least) && len(mistakes) == 0 {
		return least.Labels()
	}
	return nil
}

// checkPodSecurityStays refuses a chart that would take the level off its namespace, since the run would then test nothing of it.
func (r *Run) checkPodSecurityStays() error {
	for _, object := range r.everyObject() {
		if object.Ref.Kind() != "Namespace" {
			continue
		}
		own, _ := apiserver.PodSecurityOf(object.Body.GetLabels()) // the server refuses a mistake in them
		if least := r.podSecurity()[object.Ref.Name()]; own.Level != "" && own.IsBelow(least) {
			const text = "the chart gives namespace %s the Pod Security level %s, so the level %s cannot be enforced there"
			return fmt.Errorf(text, object.Ref.Name(), own.Level, least.Level)
		}
	}
	return nil
}

// keepingPodSecurity is the body of an object to apply beside the release. A namespace among them gets the level that it must enforce.
func (r *Run) keepingPodSecurity(o manifest.Object) *unstructured.Unstructured {
	if o.Ref.Kind() != "Namespace" {
		return o.Body
	}
	body := o.Body.DeepCopy()
	if raised := r.raisedLabels(o.Ref.Name(), body.GetLabels()); raised != nil {
		body.SetLabels(labels.Merge(body.GetLabels(), raised))
	}
	return body
}

// labelPatch sets some labels of a namespace. A nil value removes its label.
type labelPatch map[string]*string

func (p labelPatch) apply(ctx context.Context, client *kube.Client, namespace string) error {
	encoded, _ := json.Marshal(p) // it holds only strings
	return kube.Merge(ctx, client.Dynamic.Resource(kube.Namespaces), namespace, fmt.Sprintf(`{"metadata":{"labels":%s}}`, encoded))
}

// labelsToReplace gives what undoes raisePodSecurity in namespaces that are there already.
// Only seatrial's own cluster has such: on any other, a run writes in none.
func (r *Run) labelsToReplace(ctx context.Context, existing []string) (map[string]labelPatch, error) {
	former := map[string]labelPatch{}
	for _, name := range existing {
		if r.podSecurity()[name].Level == "" {
			continue
		}
		own, err := r.namespaceLabels(ctx, name)
		if err != nil {
			return nil, err
		}
		undo := labelPatch{}
		for key := range r.raisedLabels(name, own) {
			if value, had := own[key]; had {
				undo[key] = &value
			} else {
				undo[key] = nil
			}
		}
		if len(undo) > 0 {
			former[name] = undo
		}
	}
	return former, nil
}

// raisePodSecurity labels the namespaces that are there already. The others get their labels as they are created.
func (r *Run) raisePodSecurity(ctx context.Context) error {
	for name := range r.inventory.FormerLabels {
		raise := labelPatch{}
		for key, value := range r.podSecurity()[name].Labels() {
			raise[key] = &value
		}
		if err := raise.apply(ctx, r.Cluster.Client, name); err != nil {
			return fmt.Errorf("labelling namespace %s for Pod Security: %w", name, err)
		}
	}
	return nil
}

// readPodSecurity notes what the run's namespaces enforce at the end of a step, whoever has labelled them.
// That matters only for pods which the API server does not see as the chart wrote them.
func (s *stepRunner) readPodSecurity(ctx context.Context) error {
	isCronJob := func(o manifest.Object) bool { return o.Ref.Kind() == "CronJob" }
	if !s.Script.StandIn && !slices.ContainsFunc(s.evidence.Manifest, isCronJob) {
		return nil
	}
	enforced := map[string]apiserver.PodSecurity{}
	for _, name := range s.namespaces {
		own, err := s.namespaceLabels(ctx, name)
		if err != nil {
			return err
		}
		written, _ := apiserver.PodSecurityOf(own) // the server has checked them
		enforced[name] = apiserver.New(s.Cluster.Kubernetes, nil).Pinned(written)
	}
	enforced[""] = enforced[s.Namespace]
	maps.DeleteFunc(enforced, func(_ string, p apiserver.PodSecurity) bool { return p.Level == "" })
	s.evidence.PodSecurity = enforced
	return nil
}

// namespaceLabels gives none for a namespace that does not exist.
func (r *Run) namespaceLabels(ctx context.Context, name string) (map[string]string, error) {
	namespace, err := r.Cluster.Client.Typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, kube.IgnoreNotFound(err)
	}
	return namespace.Labels, nil
}
