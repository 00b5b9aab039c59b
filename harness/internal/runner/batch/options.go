package batch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/env/admission"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// When a run's namespace is left in the cluster.
const (
	KeepNever  = "never"
	KeepFailed = "failed"
	KeepAlways = "always"
)

// Options say how to run a set of scenarios. Each field is the flag that its tag names.
// They are public as harness.RunOptions, so a field may be added, and never changed.
type Options struct {
	Engines   []string      `flag:"engines" help:"Use these engines, such as helm4,flux+legacy. A scenario runs only on those that it lists."`
	Timeout   time.Duration `flag:"timeout" help:"Give each wait this long. The default is the scenario's time-out, or else 300s."`
	Patience  time.Duration `flag:"patience" help:"End a wait after this long with no progress, if a finding explains the hang. The default is the scenario's. By default, check ends a wait after 15s, and only if more time cannot help."`
	Patient   bool          `flag:"patient" help:"Wait for every time-out, even when a step cannot finish."`
	Parallel  int           `flag:"parallel" help:"Make at most this many runs at a time. The default is 8 for each core, up to 32. Fewer start while the CPUs are busy."`
	Clusters  int           `flag:"clusters" help:"Use at most this many clusters for runs that would take turns on one, as those of a chart with CRDs do. The default is 1, but up to 4 for check with no kept cluster."`
	Repeat    int           `flag:"repeat" help:"Make each run this many times, and show where the results differ."`
	Only      []string      `flag:"only" whole:"true" help:"Make only the runs whose name in the matrix matches this pattern, which may have wildcards. Can be repeated."`
	Shard     string        `flag:"shard" help:"Make only one share of the runs, written as i/n."`
	Keep      string        `flag:"keep" default:"never" help:"Leave a run's namespace, and the cluster, in place: never, failed or always."`
	Artifacts string        `flag:"artifacts" help:"Save each failed run's manifests, events and logs in this folder. The default is in seatrial's cache."`
	Record    string        `flag:"record" hidden:"true" help:"Save a recording of each run in this folder, for seatrial's own tests."`
	Snapshots string        `flag:"snapshots" hidden:"true" help:"Save in this folder what seatrial diagnose sees of each step that goes wrong, for seatrial's own tests."`

	StandIn              bool `flag:"stand-in" help:"Replace each container's program with a stand-in, so that none of the chart's images is needed."`
	SkipSchemaValidation bool `flag:"skip-schema-validation" help:"Do not check the values against the chart's schema, on any engine."`
}

// ForTrials has the options that need no cluster.
func (o Options) ForTrials() trial.Options {
	return trial.Options{
		Engines: o.Engines, Only: o.Only, Shard: o.Shard, Timeout: o.Timeout, Patience: o.Patience,
		StandIn: o.StandIn, SkipSchemaValidation: o.SkipSchemaValidation,
	}
}

// Check tells all that is wrong with the options.
func (o Options) Check() error {
	errs := []error{o.ForTrials().Check()}
	if o.Timeout < 0 || o.Patience < 0 || o.Parallel < 0 || o.Clusters < 0 || o.Repeat < 0 {
		errs = append(errs, errors.New("--timeout, --patience, --parallel, --clusters and --repeat cannot be negative"))
	}
	if modes := []string{KeepNever, KeepFailed, KeepAlways}; o.Keep != "" && !slices.Contains(modes, o.Keep) {
		errs = append(errs, suggest.Unknown("--keep", o.Keep, modes))
	}
	return errors.Join(errs...)
}

// parallel is given the processors of this machine and of a node, which has fewer in a virtual machine. Zero is not known.
func (o Options) parallel(host, node int) int {
	// Runs mostly wait. The ceiling keeps their pods within what one node takes.
	const runsPerCore, ceiling = 8, 32
	return cmp.Or(o.Parallel, min(runsPerCore*min(host, cmp.Or(node, host)), ceiling))
}

// Environment is what a batch needs of env.Environment, which says what each method does.
type Environment interface {
	Cluster(ctx context.Context, keep bool) (*env.Cluster, error)
	IsExisting() bool
	IsTemporary() bool
	Keep()
	RoomForClusters(ctx context.Context, c *env.Cluster) int
	Close(ctx context.Context) error

	Serving(ctx context.Context, id engine.ID) (served engine.ID, note string)
	Build(ctx context.Context, id engine.ID) (engine.Constructor, error)
	Engine(ctx context.Context, c *env.Cluster, id engine.ID) (engine.Engine, error)
	Admission(ctx context.Context, c *env.Cluster) (*admission.Webhook, error)

	Provide(ctx context.Context, c *env.Cluster, named []string) error
	Pull(ctx context.Context, c *env.Cluster, named []string, withCredentials bool) (map[string]error, error)
	RequireOwn(ctx context.Context, c *env.Cluster, ref string) error
	Held(ctx context.Context, c *env.Cluster) (func(ref string) bool, error)
}
