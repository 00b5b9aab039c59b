package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

const (
	// namespacesLimit bounds the clean-up of a run's namespaces, up to the start of their deletion.
	namespacesLimit = 30 * time.Second
	// mostSweeps bounds the race with an operator that makes again what is deleted.
	mostSweeps = 4

	provisionedBy = "pv.kubernetes.io/provisioned-by"
)

// clearing is one try at a clean-up.
type clearing struct {
	*prover
	// namespaces are those to look into: the run's, and those that it or its pods wrote in.
	namespaces []string
	// going lists those that are being deleted.
	going []string
	// left has a sentence for each place where something stays.
	left []string
}

// Clear starts to delete what the run provably made, and tells what else has appeared beside it. The engine must have let go of the release.
func (r Inventory) Clear(ctx context.Context, client *kube.Client) error {
	c := &clearing{prover: newProver(r, client), namespaces: slices.Concat(r.Namespaces, slices.Sorted(maps.Keys(r.Before)))}
	// The chart's webhooks, and its pods' rights, go first.
	errs := []error{c.clearCluster(ctx)}

	// An object that would not go may have used up the time, and must not keep the namespaces' pods running.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), namespacesLimit)
	defer cancel()
	for name, labels := range r.FormerLabels {
		errs = append(errs, labels.apply(ctx, client, name))
	}
	slices.Sort(c.namespaces)
	for _, name := range slices.Compact(c.namespaces) {
		if name != "" {
			errs = append(errs, c.clearNamespace(ctx, name))
		}
	}
	// No footprint tells the next run to wait for a namespace that a pod has made, and its pods may want the name.
	for _, name := range c.going {
		if !slices.Contains(r.Namespaces, name) {
			_ = kube.UntilGone(ctx, client.Dynamic.Resource(kube.Namespaces), name) // it goes all the same
		}
	}
	err := errors.Join(append(errs, c.err)...)
	if err == nil && r.Tell != nil {
		for _, text := range c.left {
			r.Tell(text)
		}
	}
	return err
}

// clearCluster waits for each object, since the next run may want the same name.
func (c *clearing) clearCluster(ctx context.Context) error {
	entries, err := c.listCluster(ctx)
	if err != nil {
		return err
	}
	var webhooks, own, crds, others []kube.Entry
	for _, entry := range entries {
		switch origin := c.originOf(ctx, entry); {
		case metav1.HasAnnotation(entry.ObjectMeta, provisionedBy): // the volume goes with its claim, or stays, as its class says
		case origin == unproved && c.isWorthNaming(entry):
			others = append(others, entry)
		case origin != madeByRun:
		case entry.Resource == kube.Namespaces:
			c.namespaces = append(c.namespaces, entry.Name)
		case entry.Resource == kube.CRDs:
			crds = append(crds, entry)
		case entry.Resource.Group == admissionv1.GroupName:
			webhooks = append(webhooks, entry)
		case !c.backsUnprovedClaim(ctx, entry):
			own = append(own, entry)
		}
	}
	c.leave("left in the cluster", "", others)
	// A webhook that is still in force could refuse the other deletions.
	err = c.remove(ctx, webhooks, c.strip)
	removed := make(chan error)
	go func() { removed <- c.remove(ctx, own, c.strip) }()
	return errors.Join(err, c.clearCRDs(ctx, crds), <-removed)
}

// listCluster finds the cluster-scoped objects that may be the run's, and adds the namespaces that the audit log shows it wrote in.
func (c *clearing) listCluster(ctx context.Context) (entries []kube.Entry, err error) {
	if err := c.catchUp(ctx); err != nil {
		return nil, err
	}
	_, searched := c.Before[""]
	wroteElsewhere := false
	for _, creation := range c.creations {
		switch {
		case slices.Contains(c.Reserved, creation.Namespace), !c.isByRun(ctx, creation):
		case creation.Namespace != "":
			c.namespaces = append(c.namespaces, creation.Namespace)
		case creation.Resource != kube.Namespaces || !slices.Contains(c.Namespaces, creation.Name):
			wroteElsewhere = true
		}
	}
	if searched || wroteElsewhere {
		return c.listNew(ctx, "")
	}
	for _, object := range c.Objects {
		entry, err := c.client.Find(ctx, object.Resource, "", object.Name)
		if kube.IgnoreNotFound(err) != nil {
			return nil, err
		} else if err == nil {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// listNew lists the objects of a namespace, or of the cluster's scope, that were not there before the run. It may give some with kube.ErrPartial.
func (c *clearing) listNew(ctx context.Context, namespace string) ([]kube.Entry, error) {
	entries, listErr := c.client.ListAll(ctx, namespace)
	if listErr != nil && !errors.Is(listErr, kube.ErrPartial) {
		return nil, listErr
	}
	if err := c.catchUp(ctx); err != nil {
		return nil, err
	}
	if namespace == "" {
		listErr = nil // nothing there is deleted unseen
	}
	return slices.DeleteFunc(entries, func(entry kube.Entry) bool { return !c.isNew(entry) }), listErr
}

func (c *clearing) isNew(entry kube.Entry) bool {
	if _, noted := c.Before[entry.Namespace]; noted {
		return !c.before[entry.UID]
	}
	return slices.Contains(c.Namespaces, entry.Namespace) || len(c.creationsOf(entry)) > 0 ||
		entry.Namespace == "" && slices.Contains(c.Objects, clusterObject{entry.Resource, entry.Name})
}

// isWorthNaming leaves out the cluster-scoped objects that other runs and the cluster itself make all the time.
func (c *clearing) isWorthNaming(entry kube.Entry) bool {
	if entry.Resource == kube.Namespaces && slices.Contains(c.Namespaces, entry.Name) {
		return false // it gets a sentence of its own
	}
	if slices.Contains(c.Objects, clusterObject{entry.Resource, entry.Name}) {
		return true
	}
	_, searched := c.Before[""]
	return searched && !slices.ContainsFunc(writersOf(entry), func(w metav1.ManagedFieldsEntry) bool {
		return c.isEngine(w.Manager) && !isKubectl(w) || slices.Contains([]string{"kube-apiserver", controllerManager, "kubelet"}, w.Manager)
	})
}

// backsUnprovedClaim holds for a volume of the run's that a claim of someone else's is bound to.
func (c *clearing) backsUnprovedClaim(ctx context.Context, entry kube.Entry) bool {
	if entry.Resource != corev1.SchemeGroupVersion.WithResource("persistentvolumes") {
		return false
	}
	volume, err := c.client.Dynamic.Resource(entry.Resource).Get(ctx, entry.Name, metav1.GetOptions{})
	if err != nil {
		c.err = errors.Join(c.err, kube.IgnoreNotFound(err))
		return true
	}
	claim, _, _ := unstructured.NestedStringMap(volume.Object, "spec", "claimRef")
	holder := metav1.OwnerReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Name: claim["name"], UID: types.UID(claim["uid"])}
	if holder.UID == "" || c.originOfOwner(ctx, claim["namespace"], holder) != unproved {
		return false
	}
	c.left = append(c.left, fmt.Sprintf("volume %s stays, because nothing proves that the run made its claim, %s/%s", entry.Name, claim["namespace"], holder.Name))
	return true
}

// clearCRDs deletes the run's resources of each CRD, and the CRD too unless it has others. It judges them all before it deletes any.
func (c *clearing) clearCRDs(ctx context.Context, crds []kube.Entry) (err error) {
	if len(crds) == 0 {
		return nil
	}
	defined := make([][]kube.Entry, len(crds))
	for i, crd := range crds {
		if defined[i], err = c.client.ResourcesOf(ctx, crd.Name); err != nil {
			return err
		}
	}
	if err := c.catchUp(ctx); err != nil {
		return err
	}
	var resources, unused []kube.Entry
	for i, crd := range crds {
		by := c.byOrigin(ctx, defined[i])
		if resources = append(resources, by[madeByRun]...); len(by[unproved]) == 0 {
			resources, unused = append(resources, by[incidental]...), append(unused, crd)
		}
		c.leave("CRD "+crd.Name+" stays, with its resources", "", by[unproved])
	}
	// Their operator goes with the run, on any cluster.
	anyFinalizer := func(kube.Entry) func(string) bool { return func(string) bool { return true } }
	if err := cmp.Or(c.err, c.remove(ctx, resources, anyFinalizer)); err != nil {
		return err
	}
	return c.remove(ctx, unused, c.strip)
}

// clearNamespace deletes a namespace that the run made and that holds nothing else. From any other, it deletes the run's objects.
func (c *clearing) clearNamespace(ctx context.Context, name string) error {
	namespace, err := c.client.Find(ctx, kube.Namespaces, "", name)
	if err != nil {
		return kube.IgnoreNotFound(err)
	}
	_, shared := c.Before[name]
	isOwn := !shared && (slices.Contains(c.Namespaces, name) || c.isNew(namespace)) && c.originOf(ctx, namespace) == madeByRun
	if isOwn && !slices.Contains(c.Namespaces, name) {
		c.Namespaces = append(slices.Clone(c.Namespaces), name) // so that all that it holds counts as new
	}
	entries, err := c.listNew(ctx, name)
	partial := errors.Is(err, kube.ErrPartial)
	if err != nil && !partial {
		return err
	}
	by := c.byOrigin(ctx, entries)
	switch {
	case c.err != nil:
		return nil //nolint:nilerr // Clear reports it
	case !isOwn && slices.Contains(c.Namespaces, name) && len(by[unproved]) == 0:
		c.left = append(c.left, "namespace "+name+" stays, because nothing proves that the run made it")
	case !isOwn && (shared || slices.Contains(c.Namespaces, name)):
		c.leave("left in namespace "+name, name, by[unproved])
	case !isOwn:
	case len(by[unproved]) > 0:
		c.leave("namespace "+name+" stays, with what it holds", name, by[unproved])
	case partial && name != c.ID:
		// Only the run knew the name that was made for it, but others may have had a use for this one.
		c.left = append(c.left, fmt.Sprintf("namespace %s stays, because it may hold what the run did not make: %v", name, err))
	default:
		return c.deleteNamespace(ctx, namespace, entries)
	}
	if err := c.sweep(ctx, name, by[madeByRun]); err != nil || !isOwn {
		return err
	}
	// It is the user's from now on, and a later run may use it as it would any other.
	unlabel := fmt.Sprintf(`{"metadata":{"labels":{%q:null,%q:null}}}`, Label, kube.ManagedByLabel)
	return kube.Merge(ctx, c.client.Dynamic.Resource(kube.Namespaces), name, unlabel)
}

// deleteNamespace takes off the finalizers that are there now. Those that pods add later are found by AwaitGone.
func (c *clearing) deleteNamespace(ctx context.Context, namespace kube.Entry, holds []kube.Entry) error {
	c.going = append(c.going, namespace.Name)
	if err := c.client.Remove(ctx, namespace, nil); err != nil || c.KeepFinalizers {
		return err
	}
	return c.remove(ctx, slices.DeleteFunc(holds, func(e kube.Entry) bool { return !slices.ContainsFunc(e.Finalizers, isCustomFinalizer) }), c.strip)
}

// sweep deletes the run's objects from a namespace that stays, and then those that its pods have made meanwhile.
func (c *clearing) sweep(ctx context.Context, namespace string, own []kube.Entry) error {
	for range mostSweeps {
		if len(own) == 0 {
			break
		}
		if err := c.remove(ctx, own, c.strip); err != nil {
			return err
		}
		entries, err := c.listNew(ctx, namespace)
		if err != nil && !errors.Is(err, kube.ErrPartial) {
			return err
		}
		own = slices.DeleteFunc(c.byOrigin(ctx, entries)[madeByRun], func(e kube.Entry) bool { return e.DeletionTimestamp != nil })
	}
	return nil
}

func (c *clearing) byOrigin(ctx context.Context, entries []kube.Entry) map[origin][]kube.Entry {
	by := map[origin][]kube.Entry{}
	for _, entry := range entries {
		origin := c.originOf(ctx, entry)
		by[origin] = append(by[origin], entry)
	}
	return by
}

func (c *clearing) remove(ctx context.Context, entries []kube.Entry, strip func(kube.Entry) func(finalizer string) bool) error {
	var group sync.WaitGroup
	errs := make([]error, len(entries))
	for i, entry := range entries {
		group.Go(func() {
			if err := c.client.Remove(ctx, entry, strip(entry)); err != nil {
				errs[i] = fmt.Errorf("deleting %s %s: %w", entry.Resource.Resource, entry.Name, err)
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// leave notes what stays in a place. It leaves out the objects that only follow an owner, unless that leaves none.
func (c *clearing) leave(place, namespace string, entries []kube.Entry) {
	if roots := slices.DeleteFunc(slices.Clone(entries), func(e kube.Entry) bool { return len(e.OwnerReferences) > 0 }); len(roots) > 0 {
		entries = roots
	}
	var names []string
	for _, entry := range entries {
		names = append(names, describe(entry, namespace))
	}
	if slices.Sort(names); len(names) > 0 {
		c.left = append(c.left, fmt.Sprintf("%s: nothing proves that the run made %s", place, strings.Join(names, ", ")))
	}
}

// describe names an object as kubectl takes it, with its namespace unless that is the one spoken of.
func describe(entry kube.Entry, namespace string) string {
	name := entry.Resource.GroupResource().String() + "/" + entry.Name
	if entry.Namespace != namespace {
		name += " in namespace " + entry.Namespace
	}
	return name
}
