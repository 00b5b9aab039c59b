// Package flux deploys with the real helm-controller, given a HelmRelease and an ExternalArtifact.
package flux

//go:generate go run sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0 crd:maxDescLen=0 paths=github.com/fluxcd/helm-controller/api/v2 paths=github.com/fluxcd/source-controller/api/v1 output:crd:dir=crds
//go:generate rm crds/source.toolkit.fluxcd.io_buckets.yaml crds/source.toolkit.fluxcd.io_gitrepositories.yaml crds/source.toolkit.fluxcd.io_helmrepositories.yaml

import (
	"context"
	"debug/buildinfo"
	"embed"
	"fmt"
	"io/fs"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/chartserver"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/images"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

const controller = "helm-controller"

//go:embed crds/*.yaml
var crds embed.FS

// Definition is the flux engine. Its Build fails with images.ErrUnavailable where no controller can be had.
func Definition() engine.Definition {
	definition := Named("flux")
	definition.Build = func(ctx context.Context, sources engine.Sources) (engine.Constructor, error) {
		image, err := sources.Images.HelmController(ctx, sources.Version, sources.Binary)
		if err != nil {
			return nil, err
		}
		actor, err := sources.Images.Actor(ctx)
		if err != nil {
			return nil, err
		}
		return func(site engine.Site) engine.Engine {
			return &flux{
				site: site, image: image, version: version(sources), charts: chartserver.New(site, actor),
				pod: kube.Components{Client: site.Client, Namespace: Namespace, Names: []string{controller}, Build: site.Stamp(image.ID)},
			}
		}, nil
	}
	return definition
}

// version of a binary is that of the API module in it, which each release of the controller moves to its own.
func version(sources engine.Sources) string {
	if sources.Binary == "" {
		return sources.Version
	}
	if info, err := buildinfo.ReadFile(sources.Binary); err == nil {
		for _, module := range info.Deps {
			if module.Path == "github.com/fluxcd/helm-controller/api" {
				return module.Version
			}
		}
	}
	return "unknown"
}

type flux struct {
	site    engine.Site
	image   images.Image
	version string
	charts  *chartserver.Server
	pod     kube.Components
}

func (f *flux) Traits() engine.Traits {
	return engine.Traits{Version: f.version, Order: manifest.HelmOrder, InCluster: true, WaitsOut: true}
}

func (f *flux) Pulse(ctx context.Context) (string, error) { return f.charts.PulseWith(ctx, f.pod) }

func (f *flux) Open(target engine.Target) engine.Release {
	return &release{Storage: helmsdk.NewStorage(f.site.Client.Typed, target), client: f.site.Client, charts: f.charts, target: target}
}

func (f *flux) SetUp(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return f.charts.SetUp(ctx) })
	group.Go(func() error {
		if err := f.applyCRDs(ctx); err != nil {
			return err
		}
		if err := f.site.Load(ctx, f.image); err != nil {
			return err
		}
		objects := append(f.site.Foundation(Namespace), administrator(controller)...)
		if err := f.site.Client.Apply(ctx, Namespace, append(objects, f.deployment())...); err != nil {
			return err
		}
		return f.pod.Await(ctx)
	})
	return group.Wait()
}

func (f *flux) applyCRDs(ctx context.Context) error {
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
		return f.site.Client.Apply(ctx, "", objects[0].Body)
	})
}

func (f *flux) deployment() runtime.Object {
	deployment := engine.Deployment(controller, corev1.PodSpec{
		ServiceAccountName: controller,
		Volumes:            []corev1.Volume{{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
		Containers: []corev1.Container{{
			Name:  "manager",
			Image: f.image.Ref,
			Args: []string{
				"--feature-gates=ExternalArtifact=true",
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
	f.site.Fit(&deployment.Spec.Template, f.pod.Build)
	return deployment
}

// administrator is a ServiceAccount in Namespace that may do anything, and its binding.
func administrator(name string) []runtime.Object {
	return []runtime.Object{
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name}},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: bindingName(name)},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: "cluster-admin"},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: name, Namespace: Namespace}},
		},
	}
}

func bindingName(account string) string { return "seatrial-flux-" + account }
