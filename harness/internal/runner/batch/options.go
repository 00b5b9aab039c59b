package batch

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
)

// When a run's namespace is left in the cluster.
const (
	KeepNever  = "never"
	KeepFailed = "failed"
	KeepAlways = "always"
)

// standInPatience holds under a stand-in, which is never slow to start.
const standInPatience = 20 * time.Second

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
	Record    string        `flag:"record" help:"Save a recording of each run in this folder, for seatrial's own tests."`
	Snapshots string        `flag:"snapshots" help:"Save in this folder what seatrial diagnose sees of each step that goes wrong, for seatrial's own tests."`

	StandIn              bool `flag:"stand-in" help:"Replace each container's program with a stand-in, so that none of the chart's images is needed."`
	SkipSchemaValidation bool `flag:"skip-schema-validation" help:"Do not check the values against the chart's schema, on any engine."`
}

// Check tells all that is wrong with the options.
func (o Options) Check() error {
	_, _, shardErr := o.shard()
	errs := []error{shardErr}
	if o.Timeout < 0 || o.Patience < 0 || o.Parallel < 0 || o.Clusters < 0 || o.Repeat < 0 {
		errs = append(errs, errors.New("--timeout, --patience, --parallel, --clusters and --repeat cannot be negative"))
	}
	if modes := []string{KeepNever, KeepFailed, KeepAlways}; o.Keep != "" && !slices.Contains(modes, o.Keep) {
		errs = append(errs, suggest.Unknown("--keep", o.Keep, modes))
	}
	for _, name := range o.Engines {
		err := registry.Check(name)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (o Options) shard() (index, count int, err error) {
	first, second, _ := strings.Cut(cmp.Or(o.Shard, "1/1"), "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return 0, 0, fmt.Errorf("--shard %s must be i/n, with i from 1 to n", o.Shard)
	}
	return index, count, nil
}

// Narrow keeps the entries that Only asks for.
func (o Options) Narrow(entries []Entry) ([]Entry, error) {
	matches := func(pattern string, entry Entry) bool {
		return slices.ContainsFunc([]string{entry.Script.Name, entry.Script.FreshName}, func(name string) bool {
			matched, _ := path.Match(pattern, name)
			return name != "" && (matched || pattern == name)
		})
	}
	for _, pattern := range o.Only {
		if !slices.ContainsFunc(entries, func(entry Entry) bool { return matches(pattern, entry) }) {
			var names []string
			for _, entry := range entries {
				names = append(names, entry.Script.Name)
			}
			return nil, suggest.Unknown("name for --only", pattern, names)
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool {
		return len(o.Only) > 0 && !slices.ContainsFunc(o.Only, func(pattern string) bool { return matches(pattern, entry) })
	}), nil
}

// Share deals the entries out to the shards in turn, and gives this shard's.
func (o Options) Share(entries []Entry) (own []Entry) {
	index, count, _ := o.shard()
	for i := index - 1; i >= 0 && i < len(entries); i += count {
		own = append(own, entries[i])
	}
	return own
}

// parallel is given the processors of this machine and of a node, which has fewer in a virtual machine. Zero is not known.
func (o Options) parallel(host, node int) int {
	// Runs mostly wait. The ceiling keeps their pods within what one node takes.
	const runsPerCore, ceiling = 8, 32
	return cmp.Or(o.Parallel, min(runsPerCore*min(host, cmp.Or(node, host)), ceiling))
}

// shape is a copy of a script, as the options change it.
func (o Options) shape(original *script.Script) *script.Script {
	p := *original
	p.StandIn, p.SkipSchema, p.Steps = p.StandIn || o.StandIn, p.SkipSchema || o.SkipSchemaValidation, slices.Clone(p.Steps)
	for i := range p.Steps {
		step := &p.Steps[i]
		step.Timeout, step.Patience = cmp.Or(o.Timeout, step.Timeout), cmp.Or(o.Patience, step.Patience)
		if !p.StandIn {
			continue
		}
		step.Patience = cmp.Or(step.Patience, standInPatience)
		if step.Action == result.Test || step.Action == result.Exec {
			step.Skipped = cmp.Or(step.Skipped, "a stand-in has none of the chart's programs to run")
		}
		step.During = slices.DeleteFunc(slices.Clone(step.During), func(d script.During) bool { return d.Action == result.Exec })
	}
	return &p
}
