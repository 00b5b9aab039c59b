package run

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

const controllerManager = "kube-controller-manager"

// isReleased holds for an object that the run's manifests or its engine's marks name, and that one of its engines wrote first.
// It needs no audit log, and is the only proof for Argo CD, which acts for all Applications under one account.
func (p *prover) isReleased(ctx context.Context, entry kube.Entry) bool {
	writers := writersOf(entry)
	byEngine := func(w metav1.ManagedFieldsEntry) bool { return p.isEngine(w.Manager) }
	firstByPerson := func(w metav1.ManagedFieldsEntry) bool {
		return isKubectl(w) && !byEngine(w) && !entry.CreationTimestamp.Before(w.Time)
	}
	switch {
	case len(writers) == 0:
		return p.isRendered(entry) // it has no field that anyone could own
	case !slices.ContainsFunc(writers, byEngine), slices.ContainsFunc(writers, firstByPerson):
		return false
	}
	return p.isRendered(entry) || p.isMarked(entry) || p.isHook(ctx, entry)
}

// writersOf leaves out those that wrote only a status.
func writersOf(entry kube.Entry) []metav1.ManagedFieldsEntry {
	return slices.DeleteFunc(slices.Clone(entry.ManagedFields), func(w metav1.ManagedFieldsEntry) bool { return w.Subresource != "" })
}

func isKubectl(writer metav1.ManagedFieldsEntry) bool {
	return strings.HasPrefix(writer.Manager, "kubectl")
}

func (r Inventory) isEngine(manager string) bool {
	return manager == kube.Manager || timeline.Event{Manager: manager}.ByEngine() || manager == "argocd-application-controller" ||
		r.UsesKubectl && (manager == "kubectl" || manager == "kubectl-client-side-apply")
}

func (p *prover) isRendered(entry kube.Entry) bool {
	return slices.ContainsFunc(p.Rendered, func(o renderedObject) bool {
		named := o.Name == entry.Name || o.GenerateName != "" && (o.GenerateName == entry.GenerateName || o.Name == "" && strings.HasPrefix(entry.Name, o.GenerateName))
		if !named || o.Kind.Group != entry.Resource.Group || entry.Namespace != "" && entry.Namespace != o.Namespace {
			return false
		}
		resource, err := p.client.ResourceOf(o.Kind)
		if err != nil && !meta.IsNoMatchError(err) {
			p.err = errors.Join(p.err, err)
		}
		return resource.Resource == entry.Resource.Resource
	})
}

// isMarked finds the objects whose names no rendering could foresee, by what Helm, Argo CD and seatrial put on them.
func (r Inventory) isMarked(entry kube.Entry) bool {
	labels, annotations := entry.Labels, entry.Annotations
	release := types.NamespacedName{Namespace: annotations["meta.helm.sh/release-namespace"], Name: annotations["meta.helm.sh/release-name"]}
	tracker, _, _ := strings.Cut(annotations["argocd.argoproj.io/tracking-id"], ":")
	return slices.Contains(r.Releases, release) || slices.Contains(r.Releases, recordedIn(entry)) ||
		tracker == r.ID || labels["app.kubernetes.io/instance"] == r.ID || labels[placeholderLabel] != "" ||
		entry.Resource == kube.Namespaces && labels[Label] != "" && slices.Contains(r.Namespaces, entry.Name)
}

// recordedIn names the release whose revision Helm keeps in an object, if any.
func recordedIn(entry kube.Entry) types.NamespacedName {
	if entry.Labels["owner"] != "helm" {
		return types.NamespacedName{}
	}
	return types.NamespacedName{Namespace: entry.Namespace, Name: entry.Labels["name"]}
}

// isHook holds for a hook beside no release but the run's. Helm marks no hook with its release.
func (p *prover) isHook(ctx context.Context, entry kube.Entry) bool {
	inNamespace := func(release types.NamespacedName) bool { return release.Namespace == entry.Namespace }
	if entry.Annotations[manifest.HelmHook] == "" || p.Audit.Node != "" || !slices.ContainsFunc(p.Releases, inNamespace) {
		return false
	}
	secrets, err := p.client.List(ctx, corev1.SchemeGroupVersion.WithResource("secrets"), entry.Namespace)
	p.err = errors.Join(p.err, err)
	return err == nil && !slices.ContainsFunc(secrets, func(secret kube.Entry) bool {
		release := recordedIn(secret)
		return release.Name != "" && !slices.Contains(p.Releases, release)
	})
}

// isAskedForByKubernetes looks at who owns a claim's access modes, since Kubernetes also writes to every claim that it binds.
func isAskedForByKubernetes(claim kube.Entry) bool {
	writers := writersOf(claim)
	return len(writers) > 0 && !slices.ContainsFunc(writers, func(w metav1.ManagedFieldsEntry) bool {
		return w.Manager != controllerManager && (w.FieldsV1 == nil || bytes.Contains(w.FieldsV1.GetRawBytes(), []byte(`"f:accessModes"`)))
	})
}

// isUpkeep holds for what controllers keep in a namespace with no owner, and would make again.
func (p *prover) isUpkeep(ctx context.Context, entry kube.Entry) bool {
	writers := writersOf(entry)
	switch resource := entry.Resource.Resource; {
	case resource == "serviceaccounts" && entry.Name == "default", resource == "configmaps" && entry.Name == "kube-root-ca.crt":
		return true
	case entry.Namespace == "", slices.ContainsFunc(writers, isKubectl):
		return false
	case resource == "leases":
		return true
	case resource == "endpoints":
		return len(writers) > 0 && writers[0].Manager == controllerManager
	}
	return p.isInEveryNamespace(ctx, entry)
}

// isInEveryNamespace holds for what an add-on puts in each new namespace, as a mesh does its root certificate:
// it came with the namespace, and the namespace default has its twin, from the same writers.
func (p *prover) isInEveryNamespace(ctx context.Context, entry kube.Entry) bool {
	const promptly = 10 * time.Second
	if !slices.Contains(p.Namespaces, entry.Namespace) {
		return false
	}
	home, err := p.client.Find(ctx, kube.Namespaces, "", entry.Namespace)
	if err != nil || entry.CreationTimestamp.Sub(home.CreationTimestamp.Time) > promptly {
		return false
	}
	twin, err := p.client.Find(ctx, entry.Resource, metav1.NamespaceDefault, entry.Name)
	return err == nil && twin.CreationTimestamp.Before(&home.CreationTimestamp) &&
		slices.EqualFunc(writersOf(entry), writersOf(twin), func(a, b metav1.ManagedFieldsEntry) bool { return a.Manager == b.Manager })
}
