package request

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/origins"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/memo"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Prepared is a request that has been worked out as far as it can be with no cluster.
type Prepared struct {
	Request Request
	// Options have no Only left to apply.
	Options trial.Options
	Cluster render.Cluster
	// Trials are those that --only leaves, of every shard.
	Trials []Trial
	Notes  []string

	config   *checkconfig.Config
	ct       ctConfig
	loader   *source.Loader
	files    []valuesFile
	settings []setting
	accepted []checkconfig.Acceptance
	// crds are those of --crds, and crdSources its arguments.
	crds       manifest.Manifest
	crdSources []crdSource
	// offered lists the CRDs and the classes of a GitOps repository, and loaded holds what its releases gave.
	offered func() []offer
	loaded  map[*release.Release]func() (release.Loaded, error)
	// variables are those of --gitops-var, and repositorySecrets the Secrets' values that the repository gives its charts.
	variables         []variable
	repositorySecrets []string
	// scratch holds git revisions and clones while they are read.
	scratch string
	// tested says of each chart whether some values give it a test step.
	tested map[string]bool
	// served has what Request.Serve gave, by engine.
	served map[string]served
	// reviews has one for each trial with a script, and parsed the files in which they look for lines.
	reviews []*valueReview
	parsed  *memo.Map[fileKey, *origins.File]
	// isVaried marks the result of Vary, whose values nobody has written down.
	isVaried bool
	// secretInputs lists the values that a Secret may be made from. Call it only after Prepare.
	secretInputs func() []chart.Scalar
}

// Trial is one chart, with one values file, on one engine.
type Trial struct {
	trial.Trial
	// scenario is what its script was made from, and nil if it has none to run.
	scenario *scenario.Scenario
	// crds are what its script applies before the scenario's steps.
	crds     manifest.Manifest
	subject  *subject
	reviewer *reviewer
}

// Cluster tells the version of Kubernetes that the runs will meet, without starting a cluster.
type Cluster interface {
	Kubernetes(ctx context.Context) (string, error)
}

// Prepare reads the charts and the settings. A chart's own mistake is no error: it becomes a finding.
func Prepare(ctx context.Context, request Request, options trial.Options, on Cluster, sink progress.Sink) (_ *Prepared, err error) {
	c := &Prepared{Request: request, Options: options, served: map[string]served{}, tested: map[string]bool{}}
	defer func() {
		for _, note := range c.Notes {
			if err != nil {
				sink.Say(note) // there will be no report to hold it
			}
		}
	}()
	c.parsed = new(memo.Map[fileKey, *origins.File])
	c.Cluster = render.Cluster{Interrupt: ctx.Done()}.Cached()
	// An empty argument is what a script passes for none.
	c.Request.UpgradeFrom = slices.DeleteFunc(slices.Clone(request.UpgradeFrom), func(from string) bool { return from == "" })
	defer func() { _ = os.RemoveAll(c.scratch) }()
	planErr := c.Request.validatePlan()
	if request.Plans {
		c.Request.forPlan()
	}
	var configErr, ctErr, settingsErr, acceptErr error
	c.accepted, acceptErr = request.acceptances()
	c.settings, settingsErr = request.settings()
	c.config, configErr = checkconfig.Load(request.Config)
	c.ct, ctErr = loadCT(request.CTConfig)
	flagsErr := errors.Join(c.Request.validate(), request.validateGitOps(), request.checkInstalledBy(options.Engines), options.Check())
	if err := errors.Join(planErr, flagsErr, acceptErr, settingsErr, configErr, ctErr); err != nil {
		return nil, err
	}
	if c.ct.startsEmpty {
		c.Note("Warning: the first YAML document of %s is empty. Like chart-testing, seatrial reads only that one, so the file sets nothing.",
			c.ct.file)
	}
	c.loader = source.NewLoader(source.Options{
		Repositories: c.ct.repositories, PlainHTTP: request.PlainHTTP,
		Transport: request.Transport, Offline: request.Offline, Progress: sink.Reporter(),
	})
	if err := c.readValuesFiles(); err != nil {
		return nil, err
	}
	if c.Cluster.Kubernetes, err = on.Kubernetes(ctx); err != nil {
		return nil, err
	}
	if err := c.readCRDs(ctx); err != nil {
		return nil, err
	}
	if c.addAPIVersions(); request.Live != nil {
		c.Cluster.APIVersions = slices.Concat(c.Cluster.APIVersions, request.Live.APIVersions)
	}
	add := c.addCharts
	if request.GitOps.Path != "" {
		add = c.addGitOps
	}
	if err := add(ctx); err != nil {
		return nil, err
	}
	if err := c.checkSelectors(); err != nil {
		return nil, err
	}
	c.noteUntested()
	all := c.Trials
	c.secretInputs = sync.OnceValue(func() []chart.Scalar { return findSecretInputs(all) })
	c.Trials, err = trial.Narrow(c.Options.Only, all, Trial.Names)
	c.Options.Only = nil
	return c, err
}

// On is the same request with only the trials of the named engines.
func (c *Prepared) On(engines ...string) *Prepared {
	narrowed := *c
	narrowed.Trials = slices.DeleteFunc(slices.Clone(c.Trials), func(t Trial) bool { return !slices.Contains(engines, t.Choice.Listed) })
	return &narrowed
}

type served struct {
	id   engine.ID
	note string
}

// serve asks about each engine once.
func (c *Prepared) serve(id engine.ID) (engine.ID, string) {
	if c.Request.Serve == nil {
		return id, ""
	}
	answer, known := c.served[id.String()]
	if !known {
		answer.id, answer.note = c.Request.Serve(id)
		c.served[id.String()] = answer
	}
	return answer.id, answer.note
}

func (c *Prepared) addCharts(ctx context.Context) error {
	locations, err := c.selectCharts(ctx)
	if err != nil {
		return err
	}
	for _, location := range locations {
		if err := c.addChart(ctx, location); err != nil {
			return fmt.Errorf("chart %s: %w", source.WithoutPassword(location), err)
		}
	}
	return nil
}

// scratchFolder is removed when Prepare returns.
func (c *Prepared) scratchFolder() (_ string, err error) {
	if c.scratch == "" {
		c.scratch, err = os.MkdirTemp("", "seatrial-revision-")
	}
	return c.scratch, err
}

// Note keeps something for the report, once.
func (c *Prepared) Note(format string, args ...any) {
	if text := redact.Unattributed(fmt.Sprintf(format, args...)); !slices.Contains(c.Notes, text) {
		c.Notes = append(c.Notes, text)
	}
}

// checkSelectors finds names that fit nothing, which are most likely mistyped.
func (c *Prepared) checkSelectors() error {
	var charts, files []string
	for _, t := range c.Trials {
		charts, files = append(charts, t.subject.name), append(files, t.ValuesFile)
	}
	for i, rule := range c.config.Rules {
		if !slices.ContainsFunc(c.Trials, func(t Trial) bool { return len(t.rulesIn(rule)) > 0 }) {
			c.Note("Rule %d of %s%s matches no run of this check, so it has no effect.%s%s",
				i+1, c.config.File, selectors(rule), nearMiss(rule.Chart, charts), nearMiss(rule.ValuesFile, files))
		}
	}
	for _, pattern := range c.Request.AllEnginesFor {
		if len(c.Trials) > 0 && !c.Request.Changed && !checkconfig.Fits(path.Base(pattern), files...) {
			named := slices.DeleteFunc(files, func(f string) bool { return f == "" })
			return suggest.Unknown("values file for --all-engines-for", pattern, named)
		}
	}
	return nil
}

// selectors quotes the keys by which a rule chooses its runs.
func selectors(rule checkconfig.Rule) string {
	keys := []string{"chart: " + rule.Chart, "valuesFile: " + rule.ValuesFile, "engine: " + rule.Engine}
	keys = slices.DeleteFunc(keys, func(key string) bool { return strings.HasSuffix(key, ": ") })
	if len(keys) == 0 {
		return ""
	}
	return " (" + strings.Join(keys, ", ") + ")"
}

// nearMiss is a sentence that suggests a name, if a pattern is a letter or two away from one.
func nearMiss(pattern string, names []string) string {
	if nearest, edits := suggest.Nearest(pattern, names); nearest != "" && edits <= 2 && !checkconfig.Fits(pattern, names...) {
		return fmt.Sprintf(" Did you mean %s?", nearest)
	}
	return ""
}
