package harness

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/harness/internal/batch"
	"github.com/seatrial/seatrial/harness/internal/flagbind"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// Options say which cluster to use, and which builds of the engines. The zero value is the defaults.
// Each field with a flag tag is the command's flag of that name.
type Options struct {
	Kubernetes      string   `flag:"kubernetes" help:"minor version of Kubernetes, such as 1.33 (default: the kept cluster's, else 1.34)"`
	Offline         bool     `flag:"offline" help:"ask no image registry, and assemble every image on this machine"`
	LoadImages      []string `flag:"load-image" help:"put a local image, or an image archive, in the cluster (repeatable)"`
	RegistryMirrors []string `flag:"registry-mirror" help:"use a mirror, written as registry=URL (repeatable)"`
	ExtraCAs        []string `flag:"extra-ca" help:"trust the certificates in this PEM file too (repeatable)"`

	FluxVersion   string `flag:"flux-version" help:"version of helm-controller (default: the one that the suites were verified on)"`
	FluxBinary    string `flag:"flux-binary" help:"run this Linux build of helm-controller"`
	ArgoCDVersion string `flag:"argocd-version" help:"version of Argo CD (default: the one that the suites were verified on)"`
	ArgoCDBinary  string `flag:"argocd-binary" help:"run this Linux build of Argo CD"`

	// Progress gets a line for each task of set-up and for each run that ends. If nil, nothing is written.
	Progress io.Writer
}

// RunOptions say how to run a set of scenarios. The zero value is the defaults.
type RunOptions struct {
	Engines  []string      `flag:"engines" help:"run only these of a scenario's engines, such as helm4,flux+legacy"`
	Timeout  time.Duration `flag:"timeout" help:"time for each wait (default: the scenario's, else 300s)"`
	Patience time.Duration `flag:"patience" help:"end a wait after this long with no progress, if a finding names the blocker (default: the scenario's, else off)"`
	Patient  bool          `flag:"patient" help:"end no wait before its time-out"`
	Parallel int           `flag:"parallel" help:"most runs at a time (default: 8 for each core, at most 32); fewer start while the processors are busy"`
	Keep     string        `flag:"keep" default:"never" help:"leave a run, and so the cluster, in place: never, failed or always"`
	Record   string        `flag:"record" help:"save a recording of each run in this folder, for seatrial's own tests"`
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

func (o RunOptions) check() error {
	var errs []error
	if o.Timeout < 0 || o.Patience < 0 || o.Parallel < 0 {
		errs = append(errs, errors.New("--timeout, --patience and --parallel cannot be negative"))
	}
	if modes := []string{batch.KeepNever, batch.KeepFailed, batch.KeepAlways}; o.Keep != "" && !slices.Contains(modes, o.Keep) {
		errs = append(errs, suggest.Unknown("--keep", o.Keep, modes))
	}
	return errors.Join(errs...)
}
