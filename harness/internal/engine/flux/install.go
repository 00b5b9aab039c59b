package flux

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0 crd:maxDescLen=0 paths=github.com/fluxcd/helm-controller/api/v2 paths=github.com/fluxcd/source-controller/api/v1 output:crd:dir=crds
//go:generate rm crds/source.toolkit.fluxcd.io_buckets.yaml crds/source.toolkit.fluxcd.io_gitrepositories.yaml crds/source.toolkit.fluxcd.io_helmrepositories.yaml

const (
	controller = "helm-controller"
	// shardLabel deals HelmReleases out to the controllers of one cluster, as Flux's own sharding does.
	shardLabel = "sharding.fluxcd.io/key"
)

//go:embed crds/*.yaml
var crds embed.FS

// installation is the helm-controller that seatrial puts in a cluster.
type installation struct {
	cluster engine.ClusterInfo
	image   engine.Image
	pod     kube.Components
	shard   string
}

func (f *installation) install(ctx context.Context) error {
	if err := f.applyCRDs(ctx); err != nil {
		return err
	}
	if err := f.cluster.Load(ctx, f.image); err != nil {
		return err
	}
	objects := append(f.cluster.BaseObjects(Namespace), account{home: Namespace, name: controller}.objects()...)
	if err := f.cluster.Client.Apply(ctx, Namespace, append(objects, f.deployment())...); err != nil {
		return err
	}
	return f.pod.Await(ctx)
}

func (f *installation) applyCRDs(ctx context.Context) error {
	return fs.WalkDir(crds, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := crds.ReadFile(name)
		if err != nil {
			return err
		}
		objects, err := manifest.Parse(string(text), name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return f.cluster.Client.Apply(ctx, "", objects[0].Body)
	})
}

func (f *installation) deployment() runtime.Object {
	selector := "!" + shardLabel
	if f.shard != "" {
		selector = shardLabel + "=" + f.shard
	}
	deployment := engine.Deployment(engine.InstanceName(controller, f.shard), corev1.PodSpec{
		ServiceAccountName: controller,
		Volumes:            []corev1.Volume{{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
		Containers: []corev1.Container{{
			Name:  "manager",
			Image: f.image.Ref,
			Args: []string{
				"--feature-gates=ExternalArtifact=true",
				"--watch-label-selector=" + selector,
				// A release that waits holds a worker until its time-out, even after its step has been ended.
				"--concurrent=200",
				"--requeue-dependency=1s",
				"--graceful-shutdown-timeout=1s",
			},
			Env:          []corev1.EnvVar{{Name: "RUNTIME_NAMESPACE", Value: Namespace}},
			VolumeMounts: []corev1.VolumeMount{{Name: "tmp", MountPath: "/tmp"}},
			ReadinessProbe: &corev1.Probe{ProbeHandler: corev1.ProbeHandler{
				HTTPGet: &corev1.HTTPGetAction{Path: "/readyz", Port: intstr.FromInt32(9440)},
			}},
		}},
	})
	if f.cluster.Existing {
		// A selector cannot be changed, and with any other than Flux's own a later flux install would fail.
		deployment.Spec.Selector.MatchLabels = map[string]string{"app": controller}
		deployment.Spec.Template.Labels["app"] = controller
	}
	f.cluster.ConfigurePod(&deployment.Spec.Template, f.pod.Build)
	return deployment
}
