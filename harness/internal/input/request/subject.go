package request

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/words"
	"github.com/seatrial/seatrial/harness/scenario"
)

// subject is a chart that is being checked.
type subject struct {
	// name is unique among the charts.
	name  string
	ref   source.Ref
	chart *chart.Chart
	// origin names what it upgrades from, and is empty if it installs the chart fresh.
	// That is the chart earlier, unless obstacle says why there is none.
	origin  string
	earlier *chart.Chart
	// earlierAs is how a scenario names it.
	earlierAs scenario.Deploy
	obstacle  *trial.Refusal
	// raised is the copy to upgrade to, if that is not the chart itself.
	raised *chart.Chart
	// ci holds the values files of ci/ by name, and earlierCI the earlier chart's.
	ci, earlierCI map[string][]byte
	// isNew marks one that a plan only installs.
	isNew bool
	// live is the release to upgrade, if it is in somebody's cluster. It keeps its storedValues where no others are given.
	live         *script.Live
	storedValues map[string]any
	// baseline is the same chart on the target branch. It is nil if there is none, or none was asked for.
	baseline *subject
	// definedIn is the user's file that comes nearest to defining the release.
	definedIn string
	// defined is nil unless a GitOps repository defines the release.
	defined *defined
}

// rules lists those that apply to one of the subject's runs. A rule's chart may also be the name of a defined release.
func (s *subject) rules(all []checkconfig.Rule, valuesFile string, id engine.ID) []checkconfig.Rule {
	var names []string
	if s.chart != nil {
		names = append(names, s.chart.Name)
	}
	if s.chart == nil || s.defined != nil {
		names = append(names, s.name)
	}
	if s.defined != nil {
		names = append(names, s.defined.Definition.GetName())
	}
	return slices.DeleteFunc(slices.Clone(all), func(rule checkconfig.Rule) bool { return !rule.IsFor(names, valuesFile, id) })
}

func (c *Prepared) addChart(ctx context.Context, location string) (err error) {
	s := &subject{ref: source.Ref{Chart: location, Repo: c.Request.Repo, Version: c.Request.Version}}
	s.definedIn = c.definedIn(location)
	s.chart, err = c.loader.LoadNear(ctx, ".", s.ref)
	switch _, unparsable := errors.AsType[*source.Unparsable](err); {
	case unparsable:
		s.name = c.uniqueName(filepath.Base(location), location)
		c.addRefused(s, apply.Unusable(err), c.engines(""))
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("there is no such file or folder, and no such Helm repository")
	case err != nil:
		return err
	case s.chart.Library:
		c.Note("%s is skipped: a library chart cannot be installed.", location)
		return nil
	}
	if s.name = c.uniqueName(s.chart.Name, location); c.Request.Live != nil {
		return c.addLive(ctx, s)
	}
	if s.ci, err = c.ciFiles(s); err != nil {
		return err
	}
	if err := c.keepBaseline(s, func(then *subject) error { return c.findAtMergeBase(ctx, then) }); err != nil {
		return err
	}
	subjects, err := c.withUpgrades(s, c.chartOrigins(ctx))
	if err != nil {
		return err
	}
	files := slices.Sorted(maps.Keys(s.ci))
	if len(files) == 0 {
		files = []string{""}
	}
	for _, file := range files {
		for _, s := range subjects {
			for _, choice := range c.engines(file) {
				if err := c.addTrial(s, file, choice); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// addUntested keeps what was asked for and cannot be tested from counting as a pass. The reason completes "NAME was not tested: ".
func (c *Prepared) addUntested(name, reason string) {
	s := &subject{name: name, ref: source.Ref{Chart: name}, definedIn: c.definedIn(name)}
	c.addRefused(s, analysis.NotTested("%s was not tested: %s.", name, strings.TrimSuffix(reason, ".")), c.engines(""))
}

func (c *Prepared) uniqueName(name, location string) string {
	if slices.ContainsFunc(c.Trials, func(t Trial) bool { return t.subject.name == name }) {
		return source.WithoutPassword(location)
	}
	return name
}

// engines gives those of a values file.
func (c *Prepared) engines(valuesFile string) (choices []registry.Choice) {
	for _, name := range lists.Unique(c.Options.Engines) {
		choices = append(choices, registry.Choice{Listed: name, ID: engine.ParseID(name)})
	}
	if len(choices) == 0 {
		choices = registry.Choose(nil, nil)
	}
	named := func(pattern string) bool { return checkconfig.Fits(path.Base(pattern), valuesFile) }
	if few := c.Request.AllEnginesFor; len(few) > 0 && valuesFile != "" && !slices.ContainsFunc(few, named) {
		return choices[:1]
	}
	return choices
}

// ciFolder reads from the disk where it can, since .helmignore often leaves ci/ out of the chart.
func ciFolder(loaded *chart.Chart, location string) (map[string][]byte, error) {
	files := loaded.Files("ci")
	folder := filepath.Join(location, "ci")
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if isFolder(filepath.Join(folder, entry.Name())) {
			continue
		}
		var err error
		if files[entry.Name()], err = gitrepo.ReadFile(filepath.Join(folder, entry.Name())); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// ciFiles keeps those that chart-testing would run, and warns of any that looks meant to be one.
func (c *Prepared) ciFiles(s *subject) (map[string][]byte, error) {
	files, err := ciFolder(s.chart, s.ref.Chart)
	var misnamed []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "-values.yaml") {
			continue
		}
		if lower := strings.ToLower(name); strings.Contains(lower, "value") || path.Ext(lower) == ".yaml" || path.Ext(lower) == ".yml" {
			misnamed = append(misnamed, "ci/"+name)
		}
		delete(files, name)
	}
	if len(misnamed) == 1 {
		c.Note("Warning: %s: %s is not run, since its name does not end in -values.yaml.", s.name, misnamed[0])
	} else if len(misnamed) > 1 {
		c.Note("Warning: %s: %s are not run, since their names do not end in -values.yaml.", s.name, words.List(misnamed))
	}
	return files, err
}

// definedIn is the first of a release's own file and the request's that is in the repository, named as trial.FolderOf does.
func (c *Prepared) definedIn(own string) string {
	for _, file := range slices.Concat([]string{own}, c.Request.ValuesFiles, []string{c.config.File, c.ct.file}) {
		if named := inRepository(file); named != "" {
			return named
		}
	}
	return ""
}
