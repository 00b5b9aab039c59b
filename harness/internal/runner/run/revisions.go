package run

import (
	"context"
	"errors"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// revisions lists the Secrets in which Helm keeps the release. Their labels say all that is needed here.
func (r *Run) revisions(ctx context.Context, release string) ([]metav1.PartialObjectMetadata, error) {
	secrets := r.Cluster.Client.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(r.Namespace)
	list, err := secrets.List(ctx, metav1.ListOptions{LabelSelector: "owner=helm,name=" + release})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

func (r *Run) deleteRevisions(ctx context.Context, release string) error {
	stored, err := r.revisions(ctx, release)
	for _, secret := range stored {
		err = errors.Join(err, kube.IgnoreNotFound(r.Cluster.Client.Typed.CoreV1().Secrets(r.Namespace).Delete(ctx, secret.Name, metav1.DeleteOptions{})))
	}
	return err
}

func (r *Run) latestRevision(ctx context.Context) (facts.Pending, error) {
	stored, err := r.revisions(ctx, r.Script.Release)
	latest := facts.Pending{Release: r.Script.Release, Namespace: r.Namespace}
	for _, secret := range stored {
		revision, _ := strconv.Atoi(secret.Labels["version"])
		if revision > latest.Revision {
			latest.Revision, latest.Status = revision, secret.Labels["status"]
		}
		if secret.Labels["status"] == "deployed" {
			latest.Deployed = max(latest.Deployed, revision)
		}
	}
	return latest, err
}

// pendingRevision is nil unless the latest revision is pending.
func (r *Run) pendingRevision(ctx context.Context) (*facts.Pending, error) {
	latest, err := r.latestRevision(ctx)
	if !strings.HasPrefix(latest.Status, "pending-") {
		return nil, err
	}
	return &latest, nil
}
