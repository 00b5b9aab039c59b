package live

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var helmReleaseKind = schema.GroupKind{Group: helmv2.GroupVersion.Group, Kind: helmv2.HelmReleaseKind}

// fluxRelease is a HelmRelease whose stored revisions are still to be read.
type fluxRelease struct {
	*release
	resource helmv2.HelmRelease
}

func readHelmRelease(object *unstructured.Unstructured) *fluxRelease {
	f := new(fluxRelease)
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &f.resource)
	resource := &f.resource
	resource.Name, resource.Namespace = object.GetName(), object.GetNamespace()
	f.release = &release{
		Engine: engine.Flux, Name: shortened(resource.GetReleaseName()), Namespace: resource.GetReleaseNamespace(), Action: result.Install,
		Began: object.GetCreationTimestamp().Time, Changed: object.GetCreationTimestamp().Time,
		Record:  facts.Record{Object: timeline.NewRef(helmReleaseKind.Kind, resource.Name), Namespace: resource.Namespace},
		storage: cmp.Or(resource.Status.StorageNamespace, resource.GetStorageNamespace()),
	}
	if err != nil {
		f.Record.Unseen, f.Record.Partial = []string{"all of the HelmRelease, which has a field of an unknown form"}, true
	}
	if resource.Spec.KubeConfig != nil {
		f.Record.Unseen, f.Record.Remote = []string{"the release's objects, because spec.kubeConfig puts them in another cluster"}, true
	}
	return f
}

// shortened is the name that helm-controller gives a release whose own is too long for Helm.
func shortened(name string) string {
	const longest, hashLength = 53, 12
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s-%.*x", name[:longest-hashLength-1], hashLength/2, sha256.Sum256([]byte(name)))
}

// helmReleaseOf is the HelmRelease that a manifest's labels name, as namespace/name.
func helmReleaseOf(objects manifest.Manifest) string {
	for _, object := range objects {
		if labels := object.Body.GetLabels(); labels[helmReleaseKind.Group+"/name"] != "" {
			return labels[helmReleaseKind.Group+"/namespace"] + "/" + labels[helmReleaseKind.Group+"/name"]
		}
	}
	return ""
}

func (f *fluxRelease) storageKey() types.NamespacedName {
	return types.NamespacedName{Namespace: f.storage, Name: f.Name}
}

func (f *fluxRelease) condition(name string) metav1.Condition {
	return *cmp.Or(meta.FindStatusCondition(f.resource.Status.Conditions, name), &metav1.Condition{})
}

// join takes the manifest and the hooks from Helm's storage, and the claim from the HelmRelease.
func (f *fluxRelease) join(stored *storage) {
	var revisions history
	if !f.Record.Remote {
		revisions, stored.claimed[f.storageKey()] = stored.histories[f.storageKey()], true
	}
	if len(revisions) > 0 {
		attempt := revisions.latest()
		if failed := revisions.rolledBack(); failed != nil && f.isRemediated() {
			attempt = failed
			f.hold(facts.RolledBack, revisions.latest().Info.Description)
		}
		revisions.describe(f.release, attempt)
	} else if at := slices.IndexFunc(stored.gaps, func(g gap) bool { return g.Namespace == f.storage }); at >= 0 && !f.Record.Remote {
		f.adoptByAnnotation(storageUnseen(stored.gaps[at]))
	}
	if len(revisions) == 0 && f.resource.Status.LastAttemptedReleaseAction == helmv2.ReleaseActionUpgrade {
		f.Action = result.Upgrade
	}
	f.readClaim()
	f.Timeout = f.timeout()
	if f.resource.Spec.Suspend {
		f.hold(facts.Suspended, "")
		if f.Claim == "" && f.Record.Revision == 0 {
			f.Claim = result.Stuck
		}
	}
	if stalled := f.condition(fluxmeta.StalledCondition); stalled.Reason == "RetriesExceeded" || stalled.Reason == "MissingRollbackTarget" {
		f.hold(facts.RetriesExhausted, stalled.Message)
	}
}

func (f *fluxRelease) isRemediated() bool {
	return f.condition(helmv2.RemediatedCondition).Status == metav1.ConditionTrue && f.condition(fluxmeta.ReadyCondition).Status == metav1.ConditionFalse
}

// isUnread holds if no condition is about the current spec, so that Ready tells of an earlier one.
func (f *fluxRelease) isUnread() bool {
	generation, status := f.resource.Generation, f.resource.Status
	return !f.resource.Spec.Suspend && f.resource.DeletionTimestamp == nil && status.ObservedGeneration < generation &&
		!slices.ContainsFunc(status.Conditions, func(c metav1.Condition) bool { return c.ObservedGeneration >= generation })
}

func (f *fluxRelease) readClaim() {
	ready, released := f.condition(fluxmeta.ReadyCondition), f.condition(helmv2.ReleasedCondition)
	storedClaim, pending := f.Claim, helmrelease.Status(f.Record.Status).IsPending()
	// since starts an attempt of which Helm's storage knows nothing.
	since := func(c metav1.Condition) {
		f.Began, f.Changed, f.Hooks, f.Undone = cmp.Or(c.LastTransitionTime.Time, f.Began), cmp.Or(c.LastTransitionTime.Time, f.Changed), nil, true
		if f.Record.Revision > 0 {
			f.Action = result.Upgrade
		}
	}
	f.Claim, f.Message = "", ready.Message
	switch {
	case f.isUnread() && !pending:
		since(metav1.Condition{LastTransitionTime: metav1.NewTime(lastWrite(&f.resource))})
		f.Message = fmt.Sprintf("helm-controller has not started on generation %d of the HelmRelease", f.resource.Generation)
		f.hold(facts.NotReconciled, f.Message)
	case f.resource.DeletionTimestamp != nil:
		if f.Action != result.Uninstall {
			f.Action, f.Hooks, f.Began, f.Changed = result.Uninstall, nil, f.resource.DeletionTimestamp.Time, f.resource.DeletionTimestamp.Time
		}
		if ready.Reason == helmv2.UninstallFailedReason {
			f.Claim = engine.FromHelmError(ready.Message).Claim
		}
	case ready.Status == metav1.ConditionTrue:
		// Flux may have been told to ignore a failed test.
		if f.Claim = result.Succeeded; f.Action == result.Test {
			f.Hooks = nil
			f.Action = result.Upgrade
		}
	case ready.Status != metav1.ConditionFalse:
		if !pending {
			f.Changed = cmp.Or(ready.LastTransitionTime.Time, f.Changed)
		}
	case ready.Reason == fluxmeta.DependencyNotReadyReason:
		since(ready)
		f.hold(facts.DependencyNotReady, ready.Message)
	case slices.Contains([]string{helmv2.ArtifactFailedReason, "SourceNotReady", "InvalidChartReference", "ValuesError"}, ready.Reason):
		since(ready)
		f.hold(facts.SourceNotReady, ready.Message)
		// A source is not ready for a moment whenever its version changes, and for ever if that version does not exist.
		if ready.Reason == "ValuesError" || ready.Reason == "InvalidChartReference" {
			f.Claim = result.Failed
		}
	default:
		// After a remediation, Ready tells of the rollback and not of its cause.
		cause := ready
		if f.Undone = f.isRemediated(); f.Undone && released.Status == metav1.ConditionFalse {
			cause = released
		}
		if f.Claim, f.Message = engine.FromHelmError(cause.Message).Claim, cause.Message; storedClaim == result.Succeeded || f.Record.Revision == 0 {
			since(cause)
		}
	}
}

func (f *fluxRelease) timeout() time.Duration {
	usual := f.resource.GetTimeout()
	switch f.Action {
	case result.Install:
		return f.resource.GetInstall().GetTimeout(usual).Duration
	case result.Uninstall:
		return f.resource.GetUninstall().GetTimeout(usual).Duration
	}
	return f.resource.GetUpgrade().GetTimeout(usual).Duration
}
