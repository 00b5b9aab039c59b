package trial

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
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
)

// Options choose among trials, and change their scripts. Each field is the flag of its name.
type Options struct {
	Engines, Only                 []string
	Shard                         string
	Timeout, Patience             time.Duration
	StandIn, SkipSchemaValidation bool
}

// Check tells all that is wrong with the engines and the shard.
func (o Options) Check() error {
	_, _, err := o.shard()
	for _, name := range o.Engines {
		err = errors.Join(err, registry.Check(name))
	}
	return err
}

// Names are those by which --only finds the trial, its own first.
func (t Trial) Names() []string { return []string{t.Script.Name, t.Script.FreshName} }

// Narrow keeps those that the patterns of --only ask for. A pattern that matches none is an error.
func Narrow[T any](patterns []string, all []T, namesOf func(T) []string) ([]T, error) {
	matches := func(pattern string, one T) bool {
		return slices.ContainsFunc(namesOf(one), func(name string) bool {
			matched, _ := path.Match(pattern, name)
			return name != "" && (matched || pattern == name)
		})
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(all, func(one T) bool { return matches(pattern, one) }) {
			names := lists.Map(all, func(one T) string { return namesOf(one)[0] })
			return nil, suggest.Unknown("name for --only", pattern, names)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool {
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, one) })
	}), nil
}

// Share deals trials out to the shards in turn, and gives those of the options' shard.
func Share[T any](o Options, all []T) (own []T) {
	index, count, _ := o.shard()
	for i := index - 1; i >= 0 && i < len(all); i += count {
		own = append(own, all[i])
	}
	return own
}

// standInPatience holds under a stand-in, which is never slow to start.
const standInPatience = 20 * time.Second

func (o Options) shard() (index, count int, err error) {
	first, second, _ := strings.Cut(cmp.Or(o.Shard, "1/1"), "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return 0, 0, fmt.Errorf("--shard %s must be i/n, with i from 1 to n", o.Shard)
	}
	return index, count, nil
}

// ScriptOf is a copy of a trial's script, as the options and its engine change it.
func (o Options) ScriptOf(t Trial) *script.Script {
	p := *t.Script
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
	return p.On(t.Choice.ID)
}
