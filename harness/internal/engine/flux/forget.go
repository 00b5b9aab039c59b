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
	r := &release{client: client, home: Namespace, target: engine.Target{ID: id}}
	secrets := client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("secrets")).Namespace(Namespace)
	for names, objects := range map[*[]string]dynamic.ResourceInterface{&r.artifacts: r.externalArtifacts(), &r.secrets: secrets} {
		list, err := objects.List(ctx, metav1.ListOptions{})
		if err != nil {
			return kube.IgnoreNotFound(err) // then Flux was never installed
		}
		for _, object := range list.Items {
			if strings.HasPrefix(object.GetName(), id+"-") {
				*names = append(*names, object.GetName())
			}
		}
	}
	return r.Close(ctx)
}
