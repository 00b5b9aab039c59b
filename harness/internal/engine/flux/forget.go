package flux

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// forget removes all that is named after a release's ID.
func forget(ctx context.Context, client *kube.Client, id string) error {
	r := &release{flux: &flux{cluster: engine.ClusterInfo{Client: client}, home: Namespace}, target: engine.Target{ID: id}}
	secrets := client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(Namespace)
	var err error
	if r.artifacts, err = namedAfter(ctx, r.externalArtifacts(), id); err != nil {
		return kube.IgnoreNotFound(err) // then Flux was never installed
	}
	if r.secrets, err = namedAfter(ctx, secrets, id); err != nil {
		return err
	}
	return r.Close(ctx)
}

func namedAfter(ctx context.Context, objects dynamic.ResourceInterface, id string) (names []string, err error) {
	list, err := objects.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, object := range list.Items {
		if strings.HasPrefix(object.GetName(), id+"-") {
			names = append(names, object.GetName())
		}
	}
	return names, nil
}
