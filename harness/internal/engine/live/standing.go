package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/action"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Standing is a Helm release as its next upgrade would find it. It holds Secrets' values.
type Standing struct {
	Name, Namespace     string
	Context, Kubernetes string
	// Deployed is the revision that Helm upgrades from, and Manifest has its objects. Latest is the highest number.
	Deployed helmsdk.Revision
	Manifest manifest.Manifest
	Latest   int
	// Pending is set if an operation is under way, or was killed.
	Pending *facts.Pending
	// APIVersions are those that the cluster serves, as in .Capabilities.
	APIVersions []string
	// Owner names the HelmRelease that manages it, if one does.
	Owner string

	reader *reader
}

// ReadStanding finds a release in Helm's storage, through a client that cannot write.
func ReadStanding(ctx context.Context, config *rest.Config, request Request) (*Standing, error) {
	r, _, err := newReader(ctx, config, request)
	if err != nil {
		return nil, err
	}
	revisions := r.readStorage(ctx, nil).histories[types.NamespacedName{Namespace: r.Namespace, Name: r.Name}]
	if blind, isBlind := r.storageGap(); isBlind && len(revisions) == 0 {
		return nil, fmt.Errorf("cannot tell whether there is a release %s %s: could not see %s", r.Name, r.where(), blind.What)
	}
	if len(revisions) == 0 || revisions.latest().Status == helmrelease.StatusUninstalled {
		return nil, fmt.Errorf("Helm has stored no release %s %s. For one of Argo CD, use plan --gitops", r.Name, r.where()) //nolint:staticcheck // a name
	}
	latest := revisions.latest()
	from := latest
	if deployed := revisions.deployedBefore(latest); deployed != nil && latest.Status != helmrelease.StatusDeployed {
		from = deployed
	}
	if from.err != nil {
		return nil, fmt.Errorf("revision %d of release %s cannot be read: %w", from.Number, r.Name, from.err)
	}
	s := &Standing{
		Name: r.Name, Namespace: r.Namespace, Context: r.Context, Kubernetes: r.snapshot.Kubernetes,
		Deployed: from.Revision, Manifest: from.objects, Latest: latest.Number, reader: r,
	}
	if latest.Status.IsPending() {
		s.Pending = &facts.Pending{Release: r.Name, Namespace: r.Namespace, Status: string(latest.Status), Revision: latest.Number}
		if from != latest {
			s.Pending.Deployed = from.Number
		}
	}
	s.Owner = helmReleaseOf(savedManifest(from.objects))
	s.APIVersions, err = action.GetVersionSet(r.client.Typed.Discovery())
	return s, err
}

// Objects reads those of the release's kinds, of the kinds of some more objects, and of the usual ones.
// A plan that took a list which was refused for an empty one would be wrong, so that is an error.
func (s *Standing) Objects(ctx context.Context, more manifest.Manifest) ([]*unstructured.Unstructured, error) {
	r, all := s.reader, slices.Concat(s.Manifest, more)
	r.snapshot.Objects, r.snapshot.Gaps = nil, nil
	r.snapshot.Releases = []*Release{{Namespace: s.Namespace, Manifest: savedManifest(all)}}
	r.listObjects(ctx)
	for _, o := range all {
		id := manifest.IdentityOf(o.Body)
		if blind, isBlind := gapIn(r.snapshot.Gaps, id.GroupKind, cmp.Or(id.Namespace, s.Namespace)); isBlind {
			return nil, fmt.Errorf("the release has %s, and seatrial could not see %s", o.Ref, blind.What)
		}
	}
	return lists.Filter(r.snapshot.Objects, func(o *unstructured.Unstructured) bool { return o.GetKind() != eventKind.Kind }), context.Cause(ctx)
}
