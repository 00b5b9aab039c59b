package request

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/apply"
	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// defined is what a subject has if a GitOps repository defines it.
type defined struct {
	*release.Release
	// file is its definition's, for a message.
	file      string
	workspace *checkout.Workspace
	// inRepository marks a chart that is in the working tree, where a finding can point at it.
	inRepository bool
	values       map[string]any
	// earlier and earlierValues go with the subject's earlier chart.
	earlier       *release.Release
	earlierValues map[string]any
	// prerequisites are the releases that it depends on and the objects that it needs. charts holds the charts that they name.
	prerequisites []scenario.Apply
	charts        map[source.Ref]*chart.Chart
	// beforeUpgrade changes those objects as the repository has, and beside says where it defines each.
	beforeUpgrade []checkconfig.Action
	beside        map[timeline.Ref]result.ValueLocation
	// past is the commit of the earlier release. changedAt is the line that gives it another chart, or takes it away.
	past      *past
	changedAt *result.ValueLocation
	// changesBeside marks one that differs from it in what stands beside it, and retires one that is uninstalled.
	changesBeside, retires bool
	secrets                []string
	// podSecurity is what the repository enforces, by namespace.
	podSecurity map[string]apiserver.PodSecurity
	// lenders names the releases that it takes CRDs from, and whose charts are fetched only if they are checked too.
	lenders []string
}

// addRelease gives a release that cannot be resolved one trial, which fails with the reason.
func (c *Prepared) addRelease(ctx context.Context, repo repository, r *release.Release, pasts []*past) {
	s := c.subjectOf(repo, r)
	choices := c.enginesOf(r)
	var subjects []*subject
	var err error
	if !c.skipsAll(r) {
		subjects, err = c.loadRelease(ctx, s, pasts)
	}
	if reason, isUntested := errors.AsType[checkout.Untested](err); isUntested {
		c.addRefused(s, analysis.NotTested("%s was not tested: %s.", s.name, reason), choices[:1])
		return
	}
	if _, unparsable := errors.AsType[*source.Unparsable](err); unparsable {
		c.addRefused(s, apply.Unusable(err), choices)
		return
	}
	if len(subjects) == 0 {
		c.addUnresolved(s, err, choices)
	}
	if c.Request.OnCluster && r.Settings.Kustomizations != nil {
		c.Note("%s: check deploys its chart without kustomize's patches, which only lint and plan apply.", r.Name)
	}
	for _, s := range subjects {
		for i, choice := range choices {
			if err := c.addTrial(s, "", choice); err != nil {
				t := &c.Trials[len(c.Trials)-1]
				t.Failure, t.scenario = s.defined.explain(err), nil
			}
			if i > 0 && choice.ID.Family != choices[0].ID.Family && bytes.Contains(r.Settings.HelmRelease, []byte(`"postRenderers"`)) {
				c.Note("%s: its postRenderers apply only on Flux.", s.name)
			}
		}
	}
}

func (c *Prepared) subjectOf(repo repository, r *release.Release) *subject {
	w := repo.workspace
	return &subject{name: r.Name, ref: r.Chart.Ref, definedIn: c.definedIn(r.Definition.File), defined: &defined{
		Release: r, file: w.Show(r.Definition.File), workspace: w, inRepository: checkout.Within(w.Root, r.Chart.Ref.Chart),
		charts: map[source.Ref]*chart.Chart{}, secrets: slices.Clone(r.Secrets), beside: map[timeline.Ref]result.ValueLocation{},
	}}
}

// skipsAll reports whether the config skips a release on every engine, so that its chart is not needed.
func (c *Prepared) skipsAll(r *release.Release) bool {
	s := &subject{name: r.Name, defined: &defined{Release: r}}
	runs := func(choice registry.Choice) bool { return skipReason(s.rules(c.config.Rules, "", choice.ID)) == "" }
	return !slices.ContainsFunc(c.enginesOf(r), runs)
}

// load gets a release's chart once, even if that fails.
func (c *Prepared) load(ctx context.Context, r *release.Release) (release.Loaded, error) {
	if c.loaded[r] == nil {
		c.loaded[r] = sync.OnceValues(func() (release.Loaded, error) { return r.Load(ctx, c.loader) })
	}
	return c.loaded[r]()
}

// addUnresolved tells the cause once, on the first engine that the config does not skip.
func (c *Prepared) addUnresolved(s *subject, cause error, choices []registry.Choice) {
	for _, choice := range choices {
		t := c.newTrial(s, "", choice)
		if t.Skipped = skipReason(t.reviewer.rules); t.Skipped == "" {
			t.Failure = s.defined.explain(cause)
		}
		if c.Trials = append(c.Trials, t); t.Failure != nil {
			return
		}
	}
}

func (d *defined) explain(cause error) error {
	if d.Definition.GetKind() == "" && checkout.IsMistake(cause) {
		return cause // it names its own file and line
	}
	if d.Definition.GetKind() == "" {
		return fmt.Errorf("%s cannot be resolved: %w", d.file, cause)
	}
	return fmt.Errorf("%s in %s cannot be resolved: %w", d.Definition, d.file, cause)
}

// enginesOf puts a release's own engine first. The model, if it is asked for and Flux is not, takes Flux's place.
func (c *Prepared) enginesOf(r *release.Release) []registry.Choice {
	own := string(r.Tool)
	if r.Tool == release.Flux && !slices.Contains(c.Options.Engines, own) && slices.Contains(c.Options.Engines, string(engine.FluxModel)) {
		own = string(engine.FluxModel)
	}
	choices := registry.Choose([]string{own}, nil)
	if len(c.Options.Engines) == 0 {
		return choices
	}
	for _, choice := range c.engines("") {
		if choice.Listed == own {
			choices[0] = choice
		} else {
			choices = append(choices, choice)
		}
	}
	return choices
}

func (c *Prepared) loadRelease(ctx context.Context, s *subject, pasts []*past) ([]*subject, error) {
	d := s.defined
	if d.Problem != nil {
		return nil, d.Problem
	}
	loaded, err := c.load(ctx, d.Release)
	switch {
	case err != nil:
		return nil, err
	case loaded.Chart.Library:
		return nil, fmt.Errorf("%s is a library chart, which cannot be installed", d.Chart.Shown)
	}
	if err := scenariofile.CheckNames(d.ReleaseName, d.Namespace); err != nil {
		return nil, err
	}
	s.chart, d.values = loaded.Chart, loaded.Values
	for _, text := range d.Notes {
		c.Note("%s: %s.", s.name, text)
	}
	if err := c.keepBaseline(s, func(then *subject) error { return c.findEarlierRelease(ctx, then, pasts[0]) }); err != nil {
		return nil, err
	}
	subjects, err := c.withUpgrades(s, c.releaseOrigins(ctx, pasts))
	for _, s := range subjects {
		if err := c.addPrerequisites(ctx, s); err != nil {
			return nil, err
		}
	}
	return subjects, err
}

// configure gives each step of a script the settings that the definition had at that point.
func (d *defined) configure(p *script.Script, onCluster bool) {
	p.Secrets, p.SkipSchema = d.secrets, p.SkipSchema || d.SkipSchema
	for namespace, least := range d.podSecurity {
		p.Enforce(namespace, least)
	}
	installed := cmp.Or(d.earlier, d.Release)
	current := installed
	for i := range p.Steps {
		step := &p.Steps[i]
		switch {
		case !step.Action.ByEngine():
			continue
		case step.Skipped != "":
		case step.Action == result.Upgrade || step.Action == result.Interrupt:
			current = d.Release
		case step.Action == result.Rollback:
			current = installed
		}
		step.Retires = d.retires && step.Action == result.Uninstall
		if !onCluster && current.ReleaseName != d.ReleaseName {
			step.Name = current.ReleaseName
		}
		if step.Settings, step.Timeout = current.Settings, max(step.Timeout, current.Timeout); onCluster {
			step.Settings.Kustomizations = nil
		}
	}
}
