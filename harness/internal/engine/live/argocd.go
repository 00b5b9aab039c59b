package live

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/argocd"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/input/argoapi"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var applicationKind = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}

// application is one that has been read from a cluster.
type application argoapi.Application

func readApplication(object *unstructured.Unstructured) (*application, *Release) {
	app := new(application)
	text, err := json.Marshal(object.Object)
	if err == nil {
		err = json.Unmarshal(text, app)
	}
	created := object.GetCreationTimestamp().Time
	r := &Release{
		Engine: engine.ArgoCD, Name: object.GetName(), Namespace: cmp.Or(app.Spec.Destination.Namespace, object.GetNamespace()),
		Record: facts.Record{Object: timeline.NewRef(applicationKind.Kind, object.GetName()), Namespace: object.GetNamespace()},
		Action: result.Install, Began: created, Changed: created,
	}
	for _, source := range append(app.Spec.Sources, ptr.Deref(app.Spec.Source, argoapi.Source{})) {
		name, _ := source.Helm["releaseName"].(string)
		r.Name = cmp.Or(name, r.Name)
		if source.Chart != "" {
			r.Chart = source.Chart + "-" + source.TargetRevision
		}
	}
	if err != nil {
		r.Record.Unseen, r.Record.Partial = []string{"all of the Application, which has a field of an unknown form"}, true
	}
	app.readClaim(r)
	app.readObjects(r)
	return app, r
}

func (a *application) wasSynced(resource argoapi.Resource) bool {
	return slices.ContainsFunc(a.Status.Results(), func(other argoapi.Resource) bool {
		// A sync's result gives a namespace to an object whose kind has none.
		return other.Group == resource.Group && other.Ref() == resource.Ref() && cmp.Or(resource.Namespace, other.Namespace) == other.Namespace
	})
}

func (a *application) readClaim(r *Release) {
	sync := argocd.LatestSync(a.Status)
	if state := a.Status.OperationState; state != nil {
		r.Began, r.Message = cmp.Or(sync.Since, r.Began), sync.Message
		r.Changed = cmp.Or(state.FinishedAt.Time, r.Began)
	}
	if syncs := len(a.Status.History); syncs > 1 || syncs == 1 && sync.State != argocd.Synced {
		r.Action = result.Upgrade
	}
	comparison, cannotCompare := argocd.Comparison(a.Status)
	switch {
	case a.DeletionTimestamp != nil:
		r.Action, r.Message = result.Uninstall, argocd.Deleting(a.Finalizers)
		r.Began, r.Changed = a.DeletionTimestamp.Time, a.DeletionTimestamp.Time
	case cannotCompare:
		r.Began = cmp.Or(comparison.Since, r.Began)
		r.Changed = r.Began
		r.fail(comparison)
	case sync.State == argocd.NeverSynced && (a.Operation != nil || a.Status.Sync.Status == ""):
		r.Message = "Argo CD has not started on the Application"
		r.hold(facts.NotReconciled, r.Message)
	case sync.State == argocd.NeverSynced, sync.State == argocd.Synced:
		a.readHealth(r)
	case sync.State == argocd.Syncing:
		r.Message, r.Changed = strings.TrimSuffix("the sync is still running: "+sync.Message, ": "), r.Began
		r.hold(facts.SyncRunning, sync.Message)
	default:
		r.fail(sync)
	}
}

func (r *Release) fail(reading argocd.Reading) {
	r.Claim, r.Message, r.Undone = result.Failed, reading.Message, true
	if reading.State == argocd.NoSource {
		r.hold(facts.SourceNotReady, reading.Message)
	}
}

// readHealth is for an Application with no sync under way.
func (a *application) readHealth(r *Release) {
	health := a.Status.Health
	var unsynced []string
	for _, resource := range a.Status.Resources {
		if health.Status == "Missing" && resource.Status == "OutOfSync" && !resource.Hook && !resource.IsPruned() && !a.wasSynced(resource) {
			unsynced = append(unsynced, resource.Kind+"/"+resource.Name)
		}
	}
	if len(unsynced) > 0 {
		r.hold(facts.AwaitsSync, "Out of sync: "+strings.Join(unsynced, ", "))
	}
	r.Message = "the sync succeeded, and health is " + health.Status
	if a.Status.OperationState == nil {
		r.Message = "there has been no sync, and health is " + health.Status
	}
	switch {
	case len(unsynced) > 0 && a.Status.OperationState == nil:
		r.Claim, r.Undone = result.Stuck, true
	case health.Status == "Healthy", len(unsynced) > 0:
		r.Claim = result.Succeeded
	case health.Status == "Degraded":
		r.Claim = result.Failed
	case health.LastTransitionTime.After(r.Changed):
		r.Changed = health.LastTransitionTime.Time
	}
}

// readObjects has to make do without a manifest, which only Argo CD's own API hands out.
// An object that exists stands for itself, and one that does not has only its name, wave and phase.
func (a *application) readObjects(r *Release) {
	for _, resource := range slices.Concat(a.Status.Resources, a.Status.Results()) {
		r.listed = including(r.listed, resource.Identity())
	}
	state := a.Status.OperationState
	// Hooks of an earlier sync tell nothing of a deletion, or of a comparison that has failed since.
	hooksCount := state != nil && r.Began.Equal(state.StartedAt.Time)
	for _, resource := range a.Status.Results() {
		if resource.HookType != "" && hooksCount && resource.Status != "SyncFailed" {
			ending := map[string]timeline.Verb{"Succeeded": timeline.Completed, "Failed": timeline.Failed}[resource.HookPhase]
			r.Hooks = append(r.Hooks, hookRun{Object: resource.Identity(), Ending: ending, Started: r.Began, Ended: r.Began})
		}
	}
	r.adopt = func(live *Index) (objects manifest.Manifest) {
		told := map[manifest.Identity]bool{}
		for _, resource := range slices.Concat(a.Status.Resources, a.Status.Results()) {
			id := live.placed(resource.Identity(), r.Namespace)
			body := live.byIdentity[id]
			_, awaitsSync := r.Record.Held(facts.AwaitsSync)
			switch {
			case told[id], resource.Hook, resource.HookType != "" && !hooksCount:
			case body == nil && (resource.IsPruned() || awaitsSync && r.Claim == result.Succeeded && !a.wasSynced(resource)):
			case resource.IsPruned():
				r.Previous, told[id] = append(r.Previous, asRendered(body)), true
			default:
				objects, told[id] = append(objects, asRendered(withSyncedReplicas(cmp.Or(body, stub(resource, id))))), true
			}
		}
		if _, syncing := r.Record.Held(facts.SyncRunning); syncing || r.Action == result.Uninstall {
			objects = append(objects, a.unlistedHooks(live, r, told)...)
		}
		return append(objects, a.postHook(r)...)
	}
}

// withSyncedReplicas gives a workload that has no replicas those of the last sync, which a client-side apply has noted in it.
func withSyncedReplicas(live *unstructured.Unstructured) *unstructured.Unstructured {
	var applied struct{ Spec struct{ Replicas int64 } }
	if replicas, has, _ := unstructured.NestedInt64(live.Object, "spec", "replicas"); !has || replicas > 0 ||
		json.Unmarshal([]byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), &applied) != nil {
		return live
	}
	synced := live.DeepCopy()
	_ = unstructured.SetNestedField(synced.Object, applied.Spec.Replicas, "spec", "replicas") // it has that field
	return synced
}

func stub(a argoapi.Resource, id manifest.Identity) *unstructured.Unstructured {
	body := new(unstructured.Unstructured)
	body.SetGroupVersionKind(id.GroupKind.WithVersion(a.Version))
	body.SetName(id.Name)
	body.SetNamespace(id.Namespace)
	annotations := map[string]string{}
	if a.HookType != "" {
		annotations[manifest.ArgoHook] = a.HookType
	}
	if a.SyncWave != 0 {
		annotations[manifest.SyncWave] = strconv.Itoa(a.SyncWave)
	}
	body.SetAnnotations(annotations)
	return body
}

// unlistedHooks finds the hooks that no list of the Application has: those of a deletion, and those that a sync has only just created.
func (a *application) unlistedHooks(live *Index, r *Release, told map[manifest.Identity]bool) (hooks manifest.Manifest) {
	for _, body := range live.inNamespace[r.Namespace] {
		annotations := body.GetAnnotations()
		owner, _, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
		owner = cmp.Or(owner, body.GetLabels()["app.kubernetes.io/instance"])
		isOwn := owner == a.Name || owner == a.Namespace+"_"+a.Name
		events := strings.ToLower(annotations[manifest.HelmHook] + annotations[manifest.ArgoHook])
		isDue := events != "" && !body.GetCreationTimestamp().Time.Before(r.Began)
		if r.Action == result.Uninstall {
			isDue = strings.Contains(events, "delete")
		}
		if isOwn && isDue && metav1.GetControllerOfNoCopy(body) == nil && !told[manifest.IdentityOf(body)] {
			if hook := asRendered(body); lifecycle.SyncOrder().IsHook(hook) {
				hooks = append(hooks, hook)
			}
		}
	}
	return hooks
}

// Unnamed stands for the name of a hook that Argo CD has yet to create.
const Unnamed = "(not yet named)"

// postHook stands for the hooks that are still to come. A sync that has applied every object waits for their health only if there are some.
func (a *application) postHook(r *Release) manifest.Manifest {
	state := a.Status.OperationState
	toCome := func(resource argoapi.Resource) bool {
		return !resource.Hook && !resource.IsPruned() && !a.wasSynced(resource)
	}
	if r.Claim != "" || r.Action == result.Uninstall || state == nil || state.Phase != "Running" ||
		!strings.Contains(state.Message, "waiting for healthy state of") || slices.ContainsFunc(a.Status.Resources, toCome) {
		return nil
	}
	hook := argoapi.Resource{Version: "v1", HookType: "PostSync"}
	return manifest.Manifest{asRendered(stub(hook, manifest.Identity{GroupKind: jobKind, Namespace: r.Namespace, Name: Unnamed}))}
}
