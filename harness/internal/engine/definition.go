package engine

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Definition is what an engine's package offers.
type Definition struct {
	Family  Family
	Options Options
	// Exclusive lists pairs of options that cannot go together.
	Exclusive [][2]string
	// CheckVersion lets the engine's name take @VERSION, and is nil if it takes none. It gets an ID with a version, whose
	// options are among Options, and says what is wrong with that version or with an option in it. It does no I/O.
	CheckVersion func(ID) error
	// NeedsVersion marks an engine that has no default build.
	NeedsVersion bool
	// Controller is nil for an engine that has none.
	Controller *Controller
	// Semantics says what the engine does with a chart, in the version and with the options of the ID, under a release's Settings,
	// and in the install or the upgrade that the release's Revision stands for.
	Semantics func(ID, chart.Release) lifecycle.Semantics
	// Adjust gives a rendered chart as the engine would apply it under the release's Settings. It is nil for an engine that has none.
	Adjust func(ID, chart.Release, manifest.Manifest) (manifest.Manifest, error)
	// Sees gives the cluster as templates see it under a release's Settings. It is nil for an engine whose settings cannot change that.
	Sees func(chart.Settings, chart.Capabilities) chart.Capabilities
	// Build gets the images that the engine needs, which may take minutes, and needs no cluster.
	Build func(ctx context.Context, sources Sources) (Constructor, error)
	// Adopt makes an engine of controllers that a cluster has already, and changes nothing about them.
	// It is nil for an engine that has none, and fails with ErrAbsent if the cluster lacks them.
	Adopt func(ctx context.Context, cluster ClusterInfo) (Engine, error)
	// Forget does what Release.Close does, on seatrial's own cluster, for a release whose process was killed. It is nil if there is nothing to do.
	Forget func(ctx context.Context, client *kube.Client, id string) error
	// Namespace is where SetUp puts the controllers.
	Namespace string
}

// Controller tells the releases of an engine's controller apart. Its versions have no leading v.
type Controller struct {
	// Release gives the release that a version in an engine's name stands for, as Lines.Choose does. It is empty for an unknown version.
	Release func(version string, atHand ...string) string
	// VersionOf reads which release a binary was built from, and does not run it. It is empty if the binary does not say.
	VersionOf func(binary string) string
}

// ErrAbsent means that a cluster does not run an engine's controllers.
var ErrAbsent = errors.New("the cluster does not run it")

// SkipError is the error for what cannot run on this cluster. Its runs are skipped, with this as the reason.
type SkipError string

func (s SkipError) Error() string { return string(s) }

// Constructor makes an engine for a cluster, without touching it.
type Constructor func(ClusterInfo) Engine

// Image is a container image in seatrial's cache.
type Image struct {
	// Ref is the name that pods use.
	Ref string
	// ID is the digest of the image's configuration, which stands for its whole content.
	ID string
	// Archive is a file in the format of docker save.
	Archive string
}

// Images gets what controllers run from. A binary, if given, replaces the release's own.
type Images interface {
	HelmController(ctx context.Context, version, binary string) (Image, error)
	ArgoCD(ctx context.Context, version, binary string) (Image, error)
	ArgoCDManifest(ctx context.Context, version string) ([]byte, error)
	Redis(ctx context.Context, upstreamRef string) (Image, error)
}

// Sources say which build of an engine to run, and where images come from.
type Sources struct {
	Images Images
	// Version has a leading v.
	Version string
	Binary  string
	// Instance names a controller that runs beside the default one. It is fit for the end of an object's name.
	Instance string
}

// InstanceOn is Instance on a cluster of seatrial's own. What is installed on the user's stays there, so it is an ordinary installation.
func (s Sources) InstanceOn(cluster ClusterInfo) string {
	if cluster.Existing {
		return ""
	}
	return s.Instance
}

// InstanceName is an object's name for one instance of a controller.
func InstanceName(name, instance string) string { return strings.TrimSuffix(name+"-"+instance, "-") }

// ClusterInfo is the cluster, as an engine sees it.
type ClusterInfo struct {
	Client     *kube.Client
	Kubernetes string
	Load       func(context.Context, Image) error
	// Home is the namespace for seatrial's own pods. They run Actor.
	Home  string
	Actor Image
	// Existing marks a cluster that is the user's.
	Existing bool
	// ArgoCDProject is empty for the default one.
	ArgoCDProject string
	// ProxyEnv and ExtraCAs are the user's, for controllers' pods.
	ProxyEnv []corev1.EnvVar
	ExtraCAs []byte
}
