package run

import (
	"context"
	"fmt"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// withProvisioner makes a stand-in for a StorageClass work as the cluster's default one does. Any other object stays as it is.
func (r *Run) withProvisioner(ctx context.Context, body *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if body.Object["provisioner"] != manifest.StandInProvisioner {
		return body, nil
	}
	classes, err := r.Cluster.Client.Dynamic.Resource(storagev1.SchemeGroupVersion.WithResource("storageclasses")).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, class := range classes.Items {
		if class.GetAnnotations()["storageclass.kubernetes.io/is-default-class"] == "true" {
			body = body.DeepCopy()
			body.Object["provisioner"] = class.Object["provisioner"]
			if parameters := class.Object["parameters"]; parameters != nil {
				body.Object["parameters"] = parameters
			}
			return body, nil
		}
	}
	return nil, fmt.Errorf("the cluster has no default StorageClass for %s to work as", body.GetName())
}
