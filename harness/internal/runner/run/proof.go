package run

import (
	"context"
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// origin says whose an object is.
type origin int

const (
	// unproved is all that may be someone else's. It stays, and so does whatever would take it along.
	unproved origin = iota
	// incidental objects are kept up by the cluster, or go with their owners. They are not deleted, and keep nothing from being deleted.
	incidental
	madeByRun
)

// prover finds the origin of objects, from the audit log where there is one, from their owners, and from the run's manifests.
type prover struct {
	Inventory
	client *kube.Client
	before map[types.UID]bool

	// creations is the audit log since the run began, and workloads has those of them that are logged whole.
	creations []kube.Creation
	workloads map[types.UID]kube.Creation
	known     map[types.UID]origin
	// err joins the errors of look-ups. An object whose look-up failed is unproved.
	err error
}

func newProver(inventory Inventory, client *kube.Client) *prover {
	return &prover{Inventory: inventory, client: client, before: inventory.preExisting(), workloads: map[types.UID]kube.Creation{}, known: map[types.UID]origin{}}
}

// catchUp reads the audit log. It goes after a listing, so that the log has every object that was listed.
func (p *prover) catchUp(ctx context.Context) (err error) {
	if p.creations, err = p.client.CreationsSince(ctx, p.Audit); err != nil {
		return err
	}
	for _, creation := range p.creations {
		if creation.Workload != nil {
			p.workloads[creation.Workload.UID] = creation
		}
	}
	return nil
}

func (p *prover) originOf(ctx context.Context, entry kube.Entry) origin {
	if known, found := p.known[entry.UID]; found {
		return known
	}
	p.known[entry.UID] = unproved // owners can form a circle
	p.known[entry.UID] = p.examine(ctx, entry)
	return p.known[entry.UID]
}

func (p *prover) examine(ctx context.Context, entry kube.Entry) origin {
	if p.before[entry.UID] {
		return unproved
	}
	// What the run's operator makes for an object of the user's is the user's.
	owners := p.originOfOwners(ctx, entry)
	if owners == unproved {
		return unproved
	}
	creations := p.creationsOf(entry)
	byOthers := func(c kube.Creation) bool { return !p.isByRun(ctx, c) }
	if len(creations) > 0 && !slices.ContainsFunc(creations, byOthers) {
		return madeByRun
	}
	isOwned, byPerson := len(entry.OwnerReferences) > 0, slices.ContainsFunc(creations, isByPerson)
	switch {
	case isOwned && byPerson && owners == madeByRun:
		return incidental
	case byPerson:
		return unproved
	case isOwned && owners == madeByRun, p.isReleased(ctx, entry), p.isClaimOfRun(ctx, entry), p.isOrphanOfRun(ctx, entry):
		return madeByRun
	case isOwned, p.isUpkeep(ctx, entry):
		return incidental
	}
	return unproved
}

// creationsOf has several only for a generated name, which the log may lack.
func (p *prover) creationsOf(entry kube.Entry) (candidates []kube.Creation) {
	for _, creation := range slices.Backward(p.creations) {
		switch {
		case !creation.Made(entry):
		case creation.Name != "":
			return []kube.Creation{creation}
		default:
			candidates = append(candidates, creation)
		}
	}
	return candidates
}

// isByRun holds for seatrial's own requests for the run, those of its account in Flux, and those of its pods.
func (p *prover) isByRun(ctx context.Context, c kube.Creation) bool {
	if c.Run == p.ID || strings.HasSuffix(c.User, ":"+p.ID) {
		return true
	}
	pod, logged := p.workloads[c.Pod]
	return logged && p.originOf(ctx, asCreated(pod)) == madeByRun
}

// isByPerson holds for all but controllers, which act for the run and for others alike. Another run counts as a person.
func isByPerson(c kube.Creation) bool { return !strings.HasPrefix(c.User, "system:") }

func asCreated(c kube.Creation) kube.Entry {
	return kube.Entry{Resource: c.Resource, PartialObjectMetadata: c.Workload.PartialObjectMetadata}
}

// originOfOwners is the least among them, and madeByRun if there are none.
func (p *prover) originOfOwners(ctx context.Context, entry kube.Entry) origin {
	least := madeByRun
	for _, owner := range entry.OwnerReferences {
		least = min(least, p.originOfOwner(ctx, entry.Namespace, owner))
	}
	return least
}

// originOfOwner is incidental for one that has gone unseen: the garbage collector is about to delete what it owned.
func (p *prover) originOfOwner(ctx context.Context, namespace string, owner metav1.OwnerReference) origin {
	if known, found := p.known[owner.UID]; found {
		return known
	}
	if creation, logged := p.workloads[owner.UID]; logged {
		return p.originOf(ctx, asCreated(creation))
	}
	var live kube.Entry
	resource, err := p.client.ResourceOf(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())
	if !resource.Namespaced {
		namespace = ""
	}
	if err == nil {
		live, err = p.client.Find(ctx, resource.GroupVersionResource, namespace, owner.Name)
	}
	switch {
	case meta.IsNoMatchError(err), apierrors.IsNotFound(err), err == nil && live.UID != owner.UID:
		return incidental
	case apierrors.IsForbidden(err):
		return unproved
	case err != nil:
		p.err = errors.Join(p.err, err)
		return unproved
	}
	return p.originOf(ctx, live)
}

// isOrphanOfRun holds for a workload whose owners were the run's, and were deleted without it.
func (p *prover) isOrphanOfRun(ctx context.Context, entry kube.Entry) bool {
	creation, logged := p.workloads[entry.UID]
	return logged && len(creation.Workload.OwnerReferences) > 0 && p.originOfOwners(ctx, asCreated(creation)) == madeByRun
}

// isClaimOfRun holds for a claim that Kubernetes made from a template of the run's StatefulSet, unless another StatefulSet has that name now.
func (p *prover) isClaimOfRun(ctx context.Context, claim kube.Entry) bool {
	if claim.Resource.Resource != "persistentvolumeclaims" || !isAskedForByKubernetes(claim) {
		return false
	}
	stem := strings.TrimRight(claim.Name, "0123456789")
	fits := func(set renderedObject) bool {
		return set.Namespace == claim.Namespace && slices.ContainsFunc(set.Claims, func(template string) bool { return stem == template+"-"+set.Name+"-" })
	}
	fromRun := slices.ContainsFunc(p.Rendered, fits)
	sets, err := p.client.List(ctx, appsv1.SchemeGroupVersion.WithResource("statefulsets"), claim.Namespace)
	if err != nil {
		p.err = errors.Join(p.err, err)
		return false
	}
	for _, creation := range p.workloads {
		set := renderedObject{Namespace: creation.Namespace, Name: creation.Workload.Name}
		for _, template := range creation.Workload.Spec.VolumeClaimTemplates {
			set.Claims = append(set.Claims, template.Name)
		}
		if fits(set) {
			fromRun, sets = true, append(sets, asCreated(creation))
		}
	}
	return fromRun && !slices.ContainsFunc(sets, func(set kube.Entry) bool {
		return strings.HasSuffix(stem, "-"+set.Name+"-") && p.originOf(ctx, set) == unproved
	})
}
