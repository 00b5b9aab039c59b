package env

import (
	"errors"
	"io"
)

// Options say which cluster to use, and which builds of the engines. Each field with a flag tag is the flag of that name.
// They are public as harness.Options, so a field may be added, and never changed.
type Options struct {
	Kubernetes      string   `flag:"kubernetes" help:"minor version of Kubernetes, such as 1.33 (default: the kept cluster's, else 1.34)"`
	Nodes           int      `flag:"nodes" help:"number of nodes (default: the kept cluster's, else 1)"`
	KindConfig      string   `flag:"kind-config" help:"take the nodes, feature gates and patches from this file in kind's format"`
	Offline         bool     `flag:"offline" help:"ask no image registry, and assemble every image on this machine"`
	LoadImages      []string `flag:"load-image" help:"put a local image, or an image archive, in the cluster (repeatable)"`
	RegistryMirrors []string `flag:"registry-mirror" help:"use a mirror, written as registry=URL (repeatable)"`
	ExtraCAs        []string `flag:"extra-ca" help:"trust the certificates in this PEM file too (repeatable)"`

	Kubeconfig         string `flag:"kubeconfig" help:"use the existing cluster of this kubeconfig"`
	Context            string `flag:"context" help:"use the existing cluster of this context"`
	AllowClusterScoped bool   `flag:"allow-cluster-scoped" help:"on an existing cluster, let charts create cluster-scoped objects, and delete them afterwards"`
	InstallControllers bool   `flag:"install-controllers" help:"on an existing cluster that lacks Flux or Argo CD, install them, and leave them there"`
	ActorRepository    string `flag:"actor-repository" help:"for an existing cluster, push seatrial's helper image to this repository"`

	FluxVersion   string `flag:"flux-version" help:"version of helm-controller (default: the one that the suites were verified on)"`
	FluxBinary    string `flag:"flux-binary" help:"run this Linux build of helm-controller"`
	ArgoCDVersion string `flag:"argocd-version" help:"version of Argo CD (default: the one that the suites were verified on)"`
	ArgoCDBinary  string `flag:"argocd-binary" help:"run this Linux build of Argo CD"`

	// Progress gets a line for each task of set-up and for each run that ends. If nil, nothing is written.
	Progress io.Writer
}

func (o Options) checkExisting() error {
	switch existing := o.Kubeconfig+o.Context != ""; {
	case existing && (o.Kubernetes+o.KindConfig != "" || o.Nodes > 0 || len(o.LoadImages) > 0):
		return errors.New("--kubernetes, --nodes, --kind-config and --load-image are for a cluster that seatrial makes, not one from --kubeconfig or --context")
	case !existing && (o.AllowClusterScoped || o.InstallControllers || o.ActorRepository != ""):
		return errors.New("--allow-cluster-scoped, --install-controllers and --actor-repository need --kubeconfig or --context")
	}
	return nil
}
