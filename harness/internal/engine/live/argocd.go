package live

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/argocd"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var applicationKind = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}

// application is the part of Argo CD's Application that tells of its latest sync.
type application struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Source      *appSource
		Sources     []appSource
		Destination struct{ Namespace string }
	}
	Operation *struct{}
	Status    struct {
		Sync   struct{ Status string }
		Health struct {
			Status             string
			LastTransitionTime time.Time
		}
		Conditions []struct {
			Type, Message      string
			LastTransitionTime time.Time
		}
		History        []struct{}
		Resources      []appResource
		OperationState *struct {
			Phase, Message        string
			StartedAt, FinishedAt time.Time
			RetryCount            int
			SyncResult            struct{ Resources []appResource }
		}
	}
}

type appSource struct {
	Chart, TargetRevision string
	Helm                  struct{ ReleaseName string }
}

// appResource is an entry of the Application's resources, or of the result of its sync.
type appResource struct {
	Group, Version, Kind, Namespace, Name string
	Status, Message                       string
	HookType, HookPhase                   string
	Hook, RequiresPruning                 bool
	SyncWave                              int
}

func (a appResource) identity() manifest.Identity {
	return manifest.Identity{GroupKind: schema.GroupKind{Group: a.Group, Kind: a.Kind}, Namespace: a.Namespace, Name: a.Name}
}

func (a appResource) isPruned() bool {
	return a.RequiresPruning || a.Status == "Pruned" || a.Status == "PruneSkipped"
}

func readApplication(object *unstructured.Unstructured) *release {
	var app application
	text, err := json.Marshal(object.Object)
	if err == nil {
		err = json.Unmarshal(text, &app)
	}
	created := object.GetCreationTimestamp().Time
	r := &release{
		Engine: engine.ArgoCD, Name: object.GetName(), Namespace: cmp.Or(app.Spec.Destination.Namespace, object.GetNamespace()),
		Record: facts.Record{Object: timeline.NewRef(applicationKind.Kind, object.GetName()), Namespace: object.GetNamespace()},
		Action: result.Install, Began: created, Changed: created,
	}
	for _, source := range append(app.Spec.Sources, *cmp.Or(app.Spec.Source, &appSource{})) {
		if r.Name = cmp.Or(source.Helm.ReleaseName, r.Name); source.Chart != "" {
			r.Chart = source.Chart + "-" + source.TargetRevision
		}
	}
	if err != nil {
		r.Record.Unseen, r.Record.Partial = []string{"all of the Application, which has a field of an unknown form"}, true
	}
	app.readClaim(r)
	app.readObjects(r)
	return r
}

func (a *application) synced() []appResource {
	if a.Status.OperationState == nil {
		return nil
	}
	return a.Status.OperationState.SyncResult.Resources
}

func (a *application) wasSynced(resource appResource) bool {
	return slices.ContainsFunc(a.synced(), func(other appResource) bool {
		// A sync's result gives a namespace to an object whose kind has none.
		return other.Group == resource.Group && other.Kind == resource.Kind && other.Name == resource.Name && cmp.Or(resource.Namespace, other.Namespace) == other.Namespace
	})
}

// rendering marks a comparison that failed in the chart, and not on the way to it.
var rendering = regexp.MustCompile("`(helm template|kustomize build)|failed to unmarshal|cannot unmarshal|non-string|failed calling webhook|conversion webhook|[Ff]ailed to (compare|perform pre-diff)|error calculating")

func (a *application) readClaim(r *release) {
	state := a.Status.OperationState
	if state != nil {
		r.Began, r.Message = cmp.Or(state.StartedAt, r.Began), state.Message
		r.Changed = cmp.Or(state.FinishedAt, r.Began)
	}
	if syncs := len(a.Status.History); syncs > 1 || syncs == 1 && (state == nil || state.Phase != "Succeeded") {
		r.Action = result.Upgrade
	}
	if deleted := a.Metadata.DeletionTimestamp; deleted != nil {
		r.Action, r.Began, r.Changed = result.Uninstall, deleted.Time, deleted.Time
		r.Message = "the Application is still being deleted, held by " + strings.Join(a.Metadata.Finalizers, ", ")
		return
	}
	for _, condition := range a.Status.Conditions {
		if condition.Type == "ComparisonError" || condition.Type == "InvalidSpecError" {
			r.Claim, r.Message, r.Undone = result.Failed, condition.Message, true
			r.Began = cmp.Or(condition.LastTransitionTime, r.Began)
			if r.Changed = r.Began; condition.Type == "ComparisonError" && !rendering.MatchString(condition.Message) && unreachableSource.MatchString(condition.Message) {
				r.hold(facts.SourceNotReady, condition.Message)
			}
			return
		}
	}
	switch {
	case state == nil && (a.Operation != nil || a.Status.Sync.Status == ""):
		r.Message = "Argo CD has not started on the Application"
		r.hold(facts.NotReconciled, r.Message)
	case state == nil, state.Phase == "Succeeded":
		a.readHealth(r)
	case state.Phase == "Failed", state.Phase == "Error", strings.Contains(state.Message, "Retrying attempt"):
		r.Claim, r.Undone = result.Failed, true
		for _, resource := range a.synced() {
			if (resource.HookPhase == "Failed" || resource.Status == "SyncFailed") && !strings.Contains(r.Message, resource.Message) {
				r.Message += fmt.Sprintf("; %s/%s: %s", resource.Kind, resource.Name, resource.Message)
			}
		}
	default:
		r.Message, r.Changed = strings.TrimSuffix("the sync is still running: "+state.Message, ": "), r.Began
		r.hold(facts.SyncRunning, state.Message)
	}
}

var unreachableSource = regexp.MustCompile(`helm pull|error fetching chart|error getting helm index|failed to list refs|[Uu]nable to resolve|` +
	`repository not found|authentication required|app path does not exist|failed to (get git client|initialize repository)|unable to get tags|no such host`)

// readHealth is for an Application with no sync under way.
func (a *application) readHealth(r *release) {
	health := a.Status.Health
	var unsynced []string
	for _, resource := range a.Status.Resources {
		if health.Status == "Missing" && resource.Status == "OutOfSync" && !resource.Hook && !resource.isPruned() && !a.wasSynced(resource) {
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
		r.Changed = health.LastTransitionTime
	}
}

// readObjects has to make do without a manifest, which only Argo CD's own API hands out.
// An object that exists stands for itself, and one that does not has only its name, wave and phase.
func (a *application) readObjects(r *release) {
	for _, resource := range slices.Concat(a.Status.Resources, a.synced()) {
		r.listed = including(r.listed, resource.identity())
	}
	state := a.Status.OperationState
	// Hooks of an earlier sync tell nothing of a deletion, or of a comparison that has failed since.
	hooksCount := state != nil && r.Began.Equal(state.StartedAt)
	for _, resource := range a.synced() {
		if resource.HookType != "" && hooksCount && resource.Status != "SyncFailed" {
			ending := map[string]timeline.Verb{"Succeeded": timeline.Completed, "Failed": timeline.Failed}[resource.HookPhase]
			r.Hooks = append(r.Hooks, hookRun{Object: resource.identity(), Ending: ending, Started: r.Began, Ended: r.Began})
		}
	}
	r.adopt = func(live *index) (objects manifest.Manifest) {
		told := map[manifest.Identity]bool{}
		for _, resource := range slices.Concat(a.Status.Resources, a.synced()) {
			id := live.placed(resource.identity(), r.Namespace)
			body := live.byIdentity[id]
			_, awaitsSync := r.Record.Held(facts.AwaitsSync)
			switch {
			case told[id], resource.Hook, resource.HookType != "" && !hooksCount:
			case body == nil && (resource.isPruned() || awaitsSync && r.Claim == result.Succeeded && !a.wasSynced(resource)):
			case resource.isPruned():
				r.Previous, told[id] = append(r.Previous, asRendered(body)...), true
			default:
				objects, told[id] = append(objects, asRendered(cmp.Or(body, resource.stub(id)))...), true
			}
		}
		if _, syncing := r.Record.Held(facts.SyncRunning); syncing || r.Action == result.Uninstall {
			objects = append(objects, a.unlistedHooks(live, r, told)...)
		}
		return append(objects, a.postHook(r)...)
	}
}

func (a appResource) stub(id manifest.Identity) *unstructured.Unstructured {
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
func (a *application) unlistedHooks(live *index, r *release, told map[manifest.Identity]bool) (hooks manifest.Manifest) {
	for _, body := range live.inNamespace[r.Namespace] {
		annotations := body.GetAnnotations()
		owner, _, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
		owner = cmp.Or(owner, body.GetLabels()["app.kubernetes.io/instance"])
		isOwn := owner == a.Metadata.Name || owner == a.Metadata.Namespace+"_"+a.Metadata.Name
		events := strings.ToLower(annotations[manifest.HelmHook] + annotations[manifest.ArgoHook])
		isDue := events != "" && !body.GetCreationTimestamp().Time.Before(r.Began)
		if r.Action == result.Uninstall {
			isDue = strings.Contains(events, "delete")
		}
		if isOwn && isDue && metav1.GetControllerOfNoCopy(body) == nil && !told[manifest.IdentityOf(body)] {
			hooks = append(hooks, slices.DeleteFunc(asRendered(body), func(o manifest.Object) bool { return !argocd.Order().IsHook(o) })...)
		}
	}
	return hooks
}

// unnamed stands for the name of a hook that Argo CD has yet to create.
const unnamed = "(not yet named)"

// postHook stands for the hooks that are still to come. A sync that has applied every object waits for their health only if there are some.
func (a *application) postHook(r *release) manifest.Manifest {
	state := a.Status.OperationState
	toCome := func(resource appResource) bool {
		return !resource.Hook && !resource.isPruned() && !a.wasSynced(resource)
	}
	if r.Claim != "" || r.Action == result.Uninstall || state == nil || state.Phase != "Running" ||
		!strings.Contains(state.Message, "waiting for healthy state of") || slices.ContainsFunc(a.Status.Resources, toCome) {
		return nil
	}
	hook := appResource{Version: "v1", HookType: "PostSync"}
	return asRendered(hook.stub(manifest.Identity{GroupKind: jobKind, Namespace: r.Namespace, Name: unnamed}))
}
