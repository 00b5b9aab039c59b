package env

import (
	"errors"
	"io"
)

// Options say which cluster to use, and which builds of the engines. Each field with a flag tag is the flag of that name.
// They are public as harness.Options, so a field may be added, and never changed.
type Options struct {
	Kubernetes      string   `flag:"kubernetes" help:"minor version of Kubernetes to run, such as 1.33 (default: the kept cluster's version, or 1.34 if there is none)"`
	Nodes           int      `flag:"nodes" help:"number of nodes in the cluster (default: as many as the kept cluster has, or 1 if there is none)"`
	KindConfig      string   `flag:"kind-config" help:"kind configuration file from which to take the nodes, feature gates and patches"`
	Offline         bool     `flag:"offline" help:"make no request beyond loopback; build every image on this machine instead"`
	LoadImages      []string `flag:"load-image" help:"load a local image or an image archive into the cluster (repeatable)"`
	RegistryMirrors []string `flag:"registry-mirror" help:"pull a registry's images from a mirror, written as registry=URL (repeatable)"`
	ExtraCAs        []string `flag:"extra-ca" help:"also trust the CA certificates in this PEM file (repeatable)"`

	Kubeconfig         string `flag:"kubeconfig" help:"run on the existing cluster in this kubeconfig file instead of a kind cluster"`
	Context            string `flag:"context" help:"run on the existing cluster of this kubeconfig context instead of a kind cluster"`
	AllowClusterScoped bool   `flag:"allow-cluster-scoped" help:"on an existing cluster, allow charts to create cluster-scoped objects; seatrial deletes them afterwards"`
	InstallControllers bool   `flag:"install-controllers" help:"on an existing cluster, install Flux or Argo CD if it is missing; it stays installed afterwards"`
	ActorRepository    string `flag:"actor-repository" help:"on an existing cluster, push seatrial's helper image to this repository, so that the nodes can pull it"`
	ArgoCDProject      string `flag:"argocd-project" help:"on an existing cluster, put seatrial's Applications in this Argo CD project (default: default)"`

	HelmBinaries []string `flag:"helm-binary" help:"path to a helm command; it serves helm@ the version that it reports (repeatable)"`

	FluxVersion   string `flag:"flux-version" help:"version of Flux's helm-controller to run (default: the version that seatrial was tested with)"`
	FluxBinary    string `flag:"flux-binary" list:"true" help:"path to a Linux build of helm-controller, to run instead of the released one; it also serves flux@ the version that it reports (repeatable)"`
	ArgoCDVersion string `flag:"argocd-version" help:"version of Argo CD to run (default: the version that seatrial was tested with)"`
	ArgoCDBinary  string `flag:"argocd-binary" list:"true" help:"path to a Linux build of Argo CD, to run instead of the released one; it also serves argocd@ the version that it reports (repeatable)"`

	// Progress gets a line for each task of set-up and for each run that ends. If nil, nothing is written.
	Progress io.Writer
}

func (o Options) checkExisting() error {
	switch existing := o.Kubeconfig+o.Context != ""; {
	case existing && (o.Kubernetes+o.KindConfig != "" || o.Nodes > 0 || len(o.LoadImages) > 0):
		return errors.New("--kubernetes, --nodes, --kind-config and --load-image are for a cluster that seatrial makes, not one from --kubeconfig or --context")
	case !existing && (o.AllowClusterScoped || o.InstallControllers || o.ActorRepository != ""):
		return errors.New("--allow-cluster-scoped, --install-controllers and --actor-repository need --kubeconfig or --context")
	case !existing && o.ArgoCDProject != "":
		return errors.New("--argocd-project needs --kubeconfig or --context")
	}
	return nil
}
