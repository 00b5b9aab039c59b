package live

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/facts"
	gitopsflux "github.com/seatrial/seatrial/harness/internal/input/gitops/flux"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

var helmReleaseKind = schema.GroupKind{Group: helmv2.GroupVersion.Group, Kind: helmv2.HelmReleaseKind}

// fluxRelease is a HelmRelease whose stored revisions are still to be read.
type fluxRelease struct {
	*Release
	resource helmv2.HelmRelease
}

func readHelmRelease(object *unstructured.Unstructured) *fluxRelease {
	f := new(fluxRelease)
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &f.resource)
	resource := &f.resource
	resource.Name, resource.Namespace = object.GetName(), object.GetNamespace()
	f.Release = &Release{
		Engine: engine.Flux, Name: gitopsflux.ShortName(resource.GetReleaseName()), Namespace: resource.GetReleaseNamespace(),
		Action: result.Install, Began: object.GetCreationTimestamp().Time, Changed: object.GetCreationTimestamp().Time,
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

// helmReleaseOf is the HelmRelease that a manifest's labels name, as namespace/name.
func helmReleaseOf(objects []manifest.Object) string {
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

// join takes the manifest and the hooks from Helm's storage, and the claim from the HelmRelease.
func (f *fluxRelease) join(stored *storage) {
	status := flux.StatusOf(&f.resource)
	reading := status.Read()
	var revisions history
	if !f.Record.Remote {
		revisions, stored.claimed[f.storageKey()] = stored.histories[f.storageKey()], true
	}
	if len(revisions) > 0 {
		attempt := revisions.latest()
		if failed := revisions.rolledBack(); failed != nil && reading.Undone {
			attempt = failed
			f.hold(facts.RolledBack, revisions.latest().Info.Description)
		}
		revisions.describe(f.Release, attempt)
	} else if at := slices.IndexFunc(stored.gaps, func(g gap) bool { return g.Namespace == f.storage }); at >= 0 && !f.Record.Remote {
		f.adoptByAnnotation(storageUnseen(stored.gaps[at]))
	}
	if len(revisions) == 0 && f.resource.Status.LastAttemptedReleaseAction == helmv2.ReleaseActionUpgrade {
		f.Action = result.Upgrade
	}
	f.readClaim(reading)
	f.Timeout = f.timeout()
	if f.resource.Spec.Suspend {
		f.hold(facts.Suspended, "")
		if f.Claim == "" && f.Record.Revision == 0 {
			f.Claim = result.Stuck
		}
	}
	if reading.Exhausted {
		f.hold(facts.RetriesExhausted, status.Conditions[fluxmeta.StalledCondition].Message)
	}
}

// isUnread holds if no condition is about the current spec, so that Ready tells of an earlier one.
func (f *fluxRelease) isUnread() bool {
	generation, status := f.resource.Generation, f.resource.Status
	return !f.resource.Spec.Suspend && f.resource.DeletionTimestamp == nil && status.ObservedGeneration < generation &&
		!slices.ContainsFunc(status.Conditions, func(c metav1.Condition) bool { return c.ObservedGeneration >= generation })
}

func (f *fluxRelease) readClaim(reading flux.Reading) {
	cause, storedClaim, pending := reading.Cause, f.Claim, f.Record.Status.IsPending()
	f.Claim, f.Message = "", cause.Message
	if f.isUnread() && !pending {
		f.beginUnstored(lastWrite(&f.resource))
		f.Message = fmt.Sprintf("helm-controller has not started on generation %d of the HelmRelease", f.resource.Generation)
		f.hold(facts.NotReconciled, f.Message)
		return
	}
	if deleted := f.resource.DeletionTimestamp; deleted != nil && f.Action != result.Uninstall {
		f.Action, f.Hooks = result.Uninstall, nil
		f.Began, f.Changed = deleted.Time, deleted.Time
	}
	switch reading.State {
	case flux.UninstallFailed:
		f.Claim = engine.FromHelmError(cause.Message).Claim
	case flux.Ready:
		f.Claim = result.Succeeded
		// Flux may have been told to ignore a failed test.
		if f.Action == result.Test {
			f.Action, f.Hooks = result.Upgrade, nil
		}
	case flux.Deploying:
		if !pending {
			f.Changed = cmp.Or(cause.Since, f.Changed)
		}
	case flux.AwaitsDependency:
		f.beginUnstored(cause.Since)
		f.hold(facts.DependencyNotReady, cause.Message)
	case flux.BadReference:
		f.Claim = result.Failed
		fallthrough
	case flux.AwaitsSource, flux.NoArtifact:
		f.beginUnstored(cause.Since)
		f.hold(facts.SourceNotReady, cause.Message)
	case flux.Failed:
		f.Claim, f.Undone = engine.FromHelmError(cause.Message).Claim, reading.Undone
		if storedClaim == result.Succeeded || f.Record.Revision == 0 {
			f.beginUnstored(cause.Since)
		}
	}
}

// beginUnstored starts an attempt of which Helm's storage knows nothing. The moment may be zero.
func (f *fluxRelease) beginUnstored(moment time.Time) {
	f.Began, f.Changed = cmp.Or(moment, f.Began), cmp.Or(moment, f.Changed)
	f.Hooks, f.Undone = nil, true
	if f.Record.Revision > 0 {
		f.Action = result.Upgrade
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
