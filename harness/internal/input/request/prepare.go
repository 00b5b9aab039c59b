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

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/progress"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Check is a request that has been worked out as far as it can be with no cluster.
type Check struct {
	request  Request
	options  batch.Options
	config   *checkconfig.Config
	ct       ctConfig
	loader   *source.Loader
	cluster  render.Cluster
	files    []valuesFile
	settings []setting
	// variables are those of --gitops-var, and repositorySecrets the Secrets' values that the repository gives its charts.
	variables         []variable
	repositorySecrets []string
	// scratch holds git revisions and clones while they are read.
	scratch string

	trials []trial
	notes  []string
	say    func(string)
	// secretInputs lists the values that a Secret may be made from. Call it only after Prepare.
	secretInputs func() []chart.Scalar
}

// trial is one chart, with one values file, on one engine.
type trial struct {
	batch.Entry
	// scenario is what its script was made from, and nil if it has none to run.
	scenario *scenario.Scenario
	subject  *subject
	reviewer *reviewer
}

// Cluster tells the version of Kubernetes that the runs will meet, without starting a cluster.
type Cluster interface {
	Kubernetes(ctx context.Context) (string, error)
}

// Prepare reads the charts and the settings. A chart's own mistake is no error: it becomes a finding.
func Prepare(ctx context.Context, request Request, options batch.Options, on Cluster, sink progress.Sink) (*Check, error) {
	c := &Check{request: request, options: options, say: sink.Say, cluster: render.Cluster{Interrupt: ctx.Done()}.Cached()}
	// An empty argument is what a script passes for none.
	c.request.UpgradeFrom = slices.DeleteFunc(slices.Clone(request.UpgradeFrom), func(from string) bool { return from == "" })
	c.secretInputs = sync.OnceValue(c.findSecretInputs)
	defer func() { _ = os.RemoveAll(c.scratch) }()
	var configErr, ctErr, settingsErr error
	c.settings, settingsErr = request.settings()
	c.config, configErr = checkconfig.Load(request.Config)
	c.ct, ctErr = loadCT(request.CTConfig)
	if err := errors.Join(c.request.validate(), request.validateGitOps(), request.checkInstalledBy(options.Engines), options.Check(), settingsErr, configErr, ctErr); err != nil {
		return nil, err
	}
	if c.ct.startsEmpty {
		c.note("Warning: the first YAML document of %s is empty. Like chart-testing, seatrial reads only that one, so the file sets nothing.", c.ct.file)
	}
	c.loader = source.NewLoader(source.Options{Repositories: c.ct.repositories, PlainHTTP: request.PlainHTTP, Transport: request.Transport, Offline: request.Offline, Progress: sink.Reporter()})
	if err := c.readValuesFiles(); err != nil {
		return nil, err
	}
	add := c.addCharts
	if request.GitOps.Path != "" {
		add = c.addGitOps
	}
	if err := add(ctx, on); err != nil {
		return nil, err
	}
	if err := c.checkSelectors(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Check) addCharts(ctx context.Context, on Cluster) error {
	locations, err := c.selectCharts(ctx)
	if err != nil {
		return err
	}
	if c.cluster.Kubernetes, err = on.Kubernetes(ctx); err != nil {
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
func (c *Check) scratchFolder() (_ string, err error) {
	if c.scratch == "" {
		c.scratch, err = os.MkdirTemp("", "seatrial-revision-")
	}
	return c.scratch, err
}

// note says something now, and keeps it for the report.
func (c *Check) note(format string, args ...any) {
	if text := redact.Unattributed(fmt.Sprintf(format, args...)); !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
		c.say(text)
	}
}

// checkSelectors finds names that fit nothing, which are most likely mistyped.
func (c *Check) checkSelectors() error {
	var charts, files []string
	for _, t := range c.trials {
		charts, files = append(charts, t.subject.name), append(files, t.ValuesFile)
	}
	for i, rule := range c.config.Rules {
		alone := checkconfig.Config{Rules: []checkconfig.Rule{rule}}
		if !slices.ContainsFunc(c.trials, func(t trial) bool { return len(t.rulesIn(&alone)) > 0 }) {
			c.note("Rule %d of %s%s matches no run of this check, so it has no effect.%s%s",
				i+1, c.config.File, selectors(rule), nearMiss(rule.Chart, charts), nearMiss(rule.ValuesFile, files))
		}
	}
	for _, pattern := range c.request.AllEnginesFor {
		if len(c.trials) > 0 && !c.request.Changed && !checkconfig.Fits(path.Base(pattern), files...) {
			return suggest.Unknown("values file for --all-engines-for", pattern, slices.DeleteFunc(files, func(f string) bool { return f == "" }))
		}
	}
	return nil
}

// selectors quotes the keys by which a rule chooses its runs.
func selectors(rule checkconfig.Rule) string {
	keys := slices.DeleteFunc([]string{"chart: " + rule.Chart, "valuesFile: " + rule.ValuesFile, "engine: " + rule.Engine}, func(key string) bool {
		return strings.HasSuffix(key, ": ")
	})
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

// Run has a batch make the runs, and gives its results.
func (c *Check) Run(ctx context.Context, runs *batch.Batch) (*result.Report, error) {
	entries := make([]batch.Entry, len(c.trials))
	for i, t := range c.trials {
		if entries[i] = t.Entry; t.subject.defined != nil {
			entries[i].Script = c.outsideEngines(t.Script)
		}
	}
	entries, err := c.options.Narrow(entries)
	if err != nil {
		return nil, err
	}
	c.announce(c.options.Share(entries), len(entries))
	if c.request.GitOps.Path != "" {
		runs.Options.Only = nil // addGitOps has applied it
	}
	runs.PrePull, runs.Credentials = true, c.request.RegistryCredentials
	found, err := runs.Run(ctx, entries)
	if found != nil {
		found.FailOn, found.Notes = result.Severity(c.request.FailOn), slices.Concat(c.notes, found.Notes)
	}
	return found, err
}

func (c *Check) announce(own []batch.Entry, all int) {
	charts, cases, runs := map[string]bool{}, map[string]bool{}, 0
	for _, entry := range own {
		if entry.Skipped == "" && entry.Refusal == nil && entry.Failure == nil {
			charts[entry.Chart], cases[entry.Script.Name], runs = true, true, runs+1
		}
	}
	if runs == 0 {
		return
	}
	text := fmt.Sprintf("%s: %s, %s", report.Plural(runs, "run"), report.Plural(len(charts), "chart"), report.Plural(len(cases), "set")+" of values")
	if len(own) < all {
		text += fmt.Sprintf("; shard %s of %d runs", c.options.Shard, all)
	}
	c.say(text)
}
