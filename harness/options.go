package harness

import (
	"io"
	"time"

	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
)

// Options say which cluster to use, and which builds of the engines. The zero value is the defaults.
// Each field with a flag tag is the command's flag of that name.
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

// RunOptions say how to run a set of scenarios. The zero value is the defaults.
type RunOptions struct {
	Engines   []string      `flag:"engines" help:"the engines, such as helm4,flux+legacy; of a scenario's list, only these"`
	Timeout   time.Duration `flag:"timeout" help:"time for each wait (default: the scenario's, else 300s)"`
	Patience  time.Duration `flag:"patience" help:"end a wait after this long with no progress, if a finding names the blocker (default: the scenario's, else off)"`
	Patient   bool          `flag:"patient" help:"end no wait before its time-out"`
	Parallel  int           `flag:"parallel" help:"most runs at a time (default: 8 for each core, at most 32); fewer start while the processors are busy"`
	Repeat    int           `flag:"repeat" help:"make each run this many times, and show any disagreement"`
	Only      []string      `flag:"only" whole:"true" help:"make only the runs whose scenario, as the matrix names it, matches this; it may hold wildcards (repeatable)"`
	Shard     string        `flag:"shard" help:"make only this share of the runs, written as i/n"`
	Keep      string        `flag:"keep" default:"never" help:"leave a run, and so the cluster, in place: never, failed or always"`
	Artifacts string        `flag:"artifacts" help:"the folder in which each failed run saves its manifests, events and logs (default: in seatrial's cache)"`
	Record    string        `flag:"record" help:"save a recording of each run in this folder, for seatrial's own tests"`

	StandIn              bool `flag:"stand-in" help:"run a stand-in in the place of each container's program, and need none of the chart's images"`
	SkipSchemaValidation bool `flag:"skip-schema-validation" help:"do not check the values against the chart's schema, on any engine"`
}

// FromEnvironment reads options from the variables SEATRIAL_<FLAG>, as the command does.
func FromEnvironment() (Options, RunOptions, error) {
	var options Options
	var runOptions RunOptions
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flagbind.Bind(flags, &options)
	flagbind.Bind(flags, &runOptions)
	err := flagbind.FromEnvironment(flags)
	return options, runOptions, err
}
