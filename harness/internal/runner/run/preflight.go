package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// SkipReason says why the run cannot be made on its cluster. It is nil if it can, as far as the chart shows.
func (r *Run) SkipReason() error {
	for _, namespace := range r.namespaces {
		if slices.Contains(r.Cluster.Reserved, namespace) {
			return engine.SkipError("it writes in namespace " + namespace + ", which holds seatrial's own engines")
		}
	}
	switch objects := r.clusterObjects(); {
	case r.Cluster.Existing && r.Script.NeedsEgressRules:
		return engine.SkipError("its pods dial dead addresses, which only seatrial's own cluster keeps in")
	case r.Cluster.Existing && r.opaque:
		return engine.SkipError("it does not render without a cluster, so seatrial cannot tell what it would create there")
	case !r.Cluster.Confined:
	case len(objects) > 0:
		return engine.SkipError(fmt.Sprintf("it has cluster-scoped objects, such as %s; --allow-cluster-scoped lets it create them", objects[0].Ref))
	case len(r.namespaces) > 1:
		return engine.SkipError("it writes in a second namespace, " + r.namespaces[1] + "; --allow-cluster-scoped lets it")
	case r.Script.StandIn:
		return engine.SkipError("a stand-in needs a MutatingWebhookConfiguration; --allow-cluster-scoped lets seatrial create it")
	}
	return nil
}

// preflight notes what is there already, and writes nothing.
func (r *Run) preflight(ctx context.Context) (Inventory, error) {
	if err := r.checkPodSecurityStays(); err != nil {
		return Inventory{}, err
	}
	found := r.plannedInventory()
	for _, object := range r.clusterObjects() {
		resource, err := r.Cluster.Client.ResourceOf(object.Body.GroupVersionKind().GroupKind())
		if err != nil {
			return Inventory{}, err
		}
		own := clusterObject{resource.GroupVersionResource, object.Ref.Name()}
		if preExisting, err := r.isPreExisting(ctx, object, own); err != nil {
			return Inventory{}, err
		} else if !preExisting {
			found.Objects = append(found.Objects, own)
		}
	}
	var shared []string
	for _, name := range r.namespaces {
		if exists, err := r.namespaceExists(ctx, name); err != nil {
			return Inventory{}, err
		} else if exists {
			shared = append(shared, name)
		} else {
			found.Namespaces = append(found.Namespaces, name)
		}
	}
	if r.opaque || slices.Contains(r.Footprint.Objects, clusterRights) {
		shared = append(shared, "")
	}
	for _, name := range shared {
		all, err := r.listSettled(ctx, name)
		if err != nil {
			return Inventory{}, err
		}
		found.Before[name] = []types.UID{}
		for _, entry := range all {
			if found.Before[name] = append(found.Before[name], entry.UID); name != "" {
				found.spared = append(found.spared, entry)
			}
		}
	}
	err := r.checkSpared(found)
	if err == nil {
		found.FormerLabels, err = r.labelsToReplace(ctx, shared)
	}
	if err == nil {
		found.Audit, err = r.Cluster.Client.MarkAuditLog(ctx, r.Cluster.AuditNode)
	}
	if err != nil {
		return Inventory{}, err
	}
	return found, nil
}

// plannedInventory has all that is known without asking the cluster.
func (r *Run) plannedInventory() Inventory {
	planned := Inventory{
		ID: r.id, Before: map[string][]types.UID{}, Reserved: r.Cluster.Reserved,
		UsesKubectl: r.uses(engine.Kubectl), KeepFinalizers: r.Cluster.Existing, Tell: r.Warn,
	}
	for _, step := range r.Script.Steps {
		release := r.Script.ReleaseOf(step, r.Namespace)
		planned.Releases = append(planned.Releases, types.NamespacedName{Namespace: release.Namespace, Name: release.Name})
	}
	listed := map[timeline.Ref]bool{}
	for _, object := range r.everyObject() {
		if listed[object.Ref] {
			continue
		}
		listed[object.Ref] = true
		body := object.Body
		rendered := renderedObject{
			Kind: body.GroupVersionKind().GroupKind(), Namespace: cmp.Or(body.GetNamespace(), r.Namespace),
			Name: body.GetName(), GenerateName: body.GetGenerateName(),
		}
		if set, is := manifest.As[appsv1.StatefulSet](object, "StatefulSet"); is {
			for _, template := range set.Spec.VolumeClaimTemplates {
				rendered.Claims = append(rendered.Claims, template.Name)
			}
		}
		planned.Rendered = append(planned.Rendered, rendered)
	}
	return planned
}

func (r *Run) uses(families ...engine.Family) bool {
	return slices.ContainsFunc(r.Script.Engines(r.EngineID), func(id engine.ID) bool { return slices.Contains(families, id.Family) })
}

// listSettled gives the claims that an earlier run has left in a namespace some time to go, since this one may want their names.
func (r *Run) listSettled(ctx context.Context, namespace string) (all []kube.Entry, err error) {
	listed, err := r.Cluster.Client.ListAll(ctx, namespace)
	if err != nil && !errors.Is(err, kube.ErrPartial) {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, setUpLimit)
	defer cancel()
	for _, entry := range listed {
		objects := r.Cluster.Client.Dynamic.Resource(entry.Resource).Namespace(namespace)
		goesSoon := namespace != "" && entry.DeletionTimestamp != nil && len(entry.OwnerReferences) == 0 &&
			!slices.ContainsFunc(entry.Finalizers, isCustomFinalizer)
		if !goesSoon || kube.UntilGone(waiting, objects, entry.Name) != nil {
			all = append(all, entry)
		}
	}
	return all, context.Cause(ctx)
}

// checkSpared refuses a run whose engine would take over, replace or delete an object that a namespace has already.
// A chart that looks the object up may leave it alone. An engine on this machine may try, since kube.ForEngine stops it if not.
func (r *Run) checkSpared(found Inventory) error {
	for _, entry := range found.spared {
		if release := recordedIn(entry); slices.Contains(found.Releases, release) {
			return fmt.Errorf("namespace %s has a release %s already, and it is not seatrial's to change; use another namespace or release name", release.Namespace, release.Name)
		}
	}
	if len(found.spared) > 0 && r.opaque && r.uses(engine.Flux) {
		return engine.SkipError("it does not render without a cluster, so seatrial cannot tell what Flux would take over in namespace " + found.spared[0].Namespace)
	}
	for _, object := range r.everyObject() {
		if object.LookedUp && !r.uses(engine.Flux, engine.ArgoCD) || len(found.spared) == 0 || !r.isReleased(object.Ref) {
			continue
		}
		namespace := cmp.Or(object.Body.GetNamespace(), r.Namespace)
		resource, err := r.Cluster.Client.ResourceOf(object.Body.GroupVersionKind().GroupKind())
		if err == nil && found.spares(namespace, resource.Resource, object.Body.GetName()) {
			return fmt.Errorf("namespace %s has %s already, and the release would replace or delete it; use another namespace", namespace, manifest.Short(object.Ref))
		}
	}
	return nil
}

// isPreExisting refuses one that an engine would fail on, or would take over and then delete.
func (r *Run) isPreExisting(ctx context.Context, object manifest.Object, at clusterObject) (bool, error) {
	_, err := r.Cluster.Client.Metadata.Resource(at.Resource).Get(ctx, at.Name, metav1.GetOptions{})
	switch {
	case err != nil:
		return false, kube.IgnoreNotFound(err)
	case r.Cluster.Existing:
		return false, engine.SkipError(fmt.Sprintf("the cluster has %s already, and it is not seatrial's to change", object.Ref))
	case r.isReleased(object.Ref) && (!object.FromCRDs || r.deletesCRDs()):
		return false, fmt.Errorf("the cluster has %s already, and the release would replace or delete it; delete it yourself, or the whole cluster with seatrial cluster down", object.Ref)
	}
	return true, nil
}

// deletesCRDs holds for the one engine whose uninstall includes the crds/ folder.
func (r *Run) deletesCRDs() bool {
	return slices.ContainsFunc(r.Script.Steps, func(step script.Step) bool {
		return step.Action == result.Uninstall && step.Skipped == "" && step.EngineOr(r.EngineID).Family == engine.Kubectl
	})
}

func (r *Run) isReleased(ref timeline.Ref) bool {
	for i, objects := range r.prerendered {
		if _, held := objects.Find(ref); held && r.Script.Steps[i].Action.ByEngine() {
			return true
		}
	}
	return false
}
