package kube

import (
	"context"
	"errors"

	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// borrowProvisioner makes a stand-in for a StorageClass work as the cluster's default one does.
func (c *Client) borrowProvisioner(ctx context.Context, body *unstructured.Unstructured) error {
	if body.Object["provisioner"] != manifest.StandInProvisioner {
		return nil
	}
	classes, err := c.Dynamic.Resource(storagev1.SchemeGroupVersion.WithResource("storageclasses")).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, class := range classes.Items {
		if class.GetAnnotations()["storageclass.kubernetes.io/is-default-class"] == "true" {
			body.Object["provisioner"] = class.Object["provisioner"]
			if parameters := class.Object["parameters"]; parameters != nil {
				body.Object["parameters"] = parameters
			}
			return nil
		}
	}
	return errors.New("the cluster has no default StorageClass for it to work as")
}
