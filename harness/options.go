package harness

import (
	"github.com/spf13/pflag"

	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
)

// Options say which cluster to use, and which builds of the engines. The zero value is the defaults.
// Each field is the flag of seatrial run that has the same name, such as Kubernetes, Offline or Kubeconfig.
// Progress, an io.Writer, gets a line for each set-up task and for each run that ends.
type Options env.Options

// RunOptions say how to run a set of scenarios. The zero value is the defaults.
// Each field is the flag of seatrial run that has the same name, such as Engines, Timeout or StandIn.
type RunOptions batch.Options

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
