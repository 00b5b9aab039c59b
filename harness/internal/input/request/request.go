// Package request works out the trials that check and lint are asked for, and says which of their findings fail them.
package request

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"fmt"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
)

// Request is what seatrial check or lint is asked. Each field with a flag tag is the command's flag of that name.
type Request struct {
	// Charts are named as Helm names them. With none, they are those of the chart folders.
	Charts []string

	Repo      string `flag:"repo" help:"Fetch the chart from the repository at this URL."`
	Version   string `flag:"version" env:"SEATRIAL_CHART_VERSION" help:"Fetch this version of the chart, or the latest in this range. The default is the latest. Its variable is SEATRIAL_CHART_VERSION."`
	PlainHTTP bool   `flag:"plain-http" help:"Connect to the chart's OCI registry without TLS."`

	ValuesFiles []string `flag:"values" short:"f" help:"Read values from a file, a URL, or - for standard input. You can repeat this flag."`
	Set         []string `flag:"set" whole:"true" help:"Set values as Helm does, with key=value. @FILE reads the argument from a file. You can repeat this flag."`
	SetString   []string `flag:"set-string" whole:"true" help:"Like --set, but every value is a string."`
	SetFile     []string `flag:"set-file" whole:"true" help:"Like --set, but each value is the content of a file, given as key=path."`
	SetJSON     []string `flag:"set-json" whole:"true" help:"Like --set, but each value is JSON."`
	SetLiteral  []string `flag:"set-literal" whole:"true" help:"Like --set-string, but for one key, whose value is taken as it is, commas too."`
	Release     string   `flag:"release" help:"Give the release this name. The default is the chart's name."`
	Namespace   string   `flag:"namespace" short:"n" help:"Install into this namespace, one run at a time. By default, each run gets a new namespace."`

	CRDs        []string `flag:"crds" whole:"true" help:"Give the cluster the CRDs of this file, folder or chart. You can repeat this flag."`
	APIVersions []string `flag:"api-versions" short:"a" help:"Add this API to .Capabilities.APIVersions, as helm template does. Only for lint and plan: a cluster has its own, and takes --crds. You can repeat this flag."`
	PodSecurity string   `flag:"pod-security" help:"Enforce at least this level of Pod Security on the release's namespace: baseline or restricted."`

	Steps          []string      `flag:"steps" help:"Take only these steps, from install, upgrade, interrupt, redeploy, test, rollback and uninstall. The default is all but interrupt and rollback."`
	UpgradeFrom    []string      `flag:"upgrade-from" whole:"true" help:"Also install this, and upgrade from it. Give a chart, a git revision, merge-base, a version of a fetched chart, or last:3 for the three latest earlier releases. You can repeat this flag."`
	UpgradeSet     []string      `flag:"upgrade-set" whole:"true" help:"Like --set, but only from the upgrade on, to test a change of values. You can repeat this flag."`
	UpgradeSetJSON []string      `flag:"upgrade-set-json" whole:"true" help:"Like --upgrade-set, but each value is JSON."`
	InstalledBy    string        `flag:"installed-by" help:"Install with this engine. Each of --engines then takes the release over for the later steps."`
	FailOn         string        `flag:"fail-on" default:"error" help:"Fail the check on findings of this severity or above: error, warning or info."`
	Accept         []string      `flag:"accept" help:"Let a finding pass in this run. Give its id, an object as Kind/name, or both as ID=Kind/name. You can repeat this flag."`
	Watch          time.Duration `flag:"watch" default:"15s" help:"Watch the chart's programs for this long after they are ready, once in each run, to catch a late crash. 0 turns it off."`
	Config         string        `flag:"config" help:"Read this config file. The default is .seatrial.yaml, if it exists."`

	Changed       bool     `flag:"changed" help:"Check only the charts that differ from the merge base with the target branch."`
	TargetBranch  string   `flag:"target-branch" help:"Find the merge base with this branch. The default is the one in ct.yaml, or else the remote's default branch."`
	CTConfig      string   `flag:"ct-config" help:"Read this chart-testing config file. By default, seatrial looks for ct.yaml in ., .ct and .github."`
	AllEnginesFor []string `flag:"all-engines-for" help:"Run these ci/ values files on every engine, and the other files on the first engine only."`

	RegistryCredentials bool `flag:"registry-credentials" help:"Pull the chart's images with the credentials from docker login."`

	GitOps GitOps

	// Plans asks for what one change does, in the place of a release's whole life. Live is the release that it starts from, if any.
	Plans bool
	Live  *live.Standing
	// KeepsBaselines has --changed load each chart as the target branch has it, for Prepared.Baseline.
	KeepsBaselines bool

	Stdin io.Reader
	// Transport fetches charts. If it is nil, Helm's own does.
	Transport *http.Transport
	// Offline refuses every request beyond loopback.
	Offline bool
	// OnCluster marks a request whose runs are made, and not only predicted.
	OnCluster bool
	// Serve gives an engine with the release of its controller that the runs will meet. If it is nil, each is its default.
	Serve trial.Serve
}

// Bars lists the severities that --fail-on takes.
func Bars() []result.Severity { return []result.Severity{result.Error, result.Warning, result.Info} }

func (r *Request) validate() error {
	errs := []error{scenariofile.CheckNames(r.Release, r.Namespace)}
	if !slices.Contains(Bars(), result.Severity(r.FailOn)) {
		errs = append(errs, suggest.Unknown("--fail-on", r.FailOn, Bars()))
	}
	if levels := apiserver.PodSecurityLevels(); r.PodSecurity != "" && !slices.Contains(levels, r.PodSecurity) {
		errs = append(errs, fmt.Errorf("--pod-security must be %s, not %q", strings.Join(levels, " or "), r.PodSecurity))
	}
	if r.Watch < 0 {
		errs = append(errs, errors.New("--watch cannot be negative"))
	}
	for _, step := range r.Steps {
		errs = append(errs, checkconfig.CheckStep(step))
	}
	if r.takes(result.Rollback) && !r.upgrades() {
		errs = append(errs, errors.New("--steps: rollback needs an upgrade before it"))
	}
	for _, from := range r.UpgradeFrom {
		if count, err := releasesWanted(from); err != nil {
			return err
		} else if count > 0 && r.GitOps.Path != "" {
			return fmt.Errorf("--upgrade-from %s is for a chart's releases: with --gitops, give a git revision", from)
		}
	}
	if len(r.UpgradeFrom) > 0 && !r.upgrades() {
		errs = append(errs, errors.New("--upgrade-from needs the step upgrade"))
	}
	if r.changesValues() && !r.upgrades() {
		errs = append(errs, errors.New("--upgrade-set and --upgrade-set-json need the step upgrade"))
	}
	if r.Repo+r.Version != "" && len(r.Charts) == 0 {
		errs = append(errs, errors.New("--repo and --version need a chart's name"))
	}
	return errors.Join(errs...)
}

// takes reports whether a step is wanted. Every other step needs the install.
func (r *Request) takes(step result.Action) bool {
	if len(r.Steps) == 0 {
		return step != result.Rollback && step != result.Interrupt
	}
	return step == result.Install || slices.Contains(r.Steps, string(step))
}

// checkInstalledBy refuses a hand-over that one of the engines could not make with the steps that are asked for.
func (r *Request) checkInstalledBy(engines []string) error {
	if r.InstalledBy == "" {
		return nil
	}
	if err := registry.Check(r.InstalledBy); err != nil {
		return fmt.Errorf("--installed-by: %w", err)
	}
	later := slices.DeleteFunc(checkconfig.Steps(), func(step result.Action) bool { return step == result.Install || !r.takes(step) })
	if len(later) == 0 {
		return fmt.Errorf("--installed-by needs a step after the install, such as %s, in which to take the release over", result.Upgrade)
	}
	if len(engines) == 0 {
		engines = registry.Defaults()
	}
	for _, name := range engines {
		if registry.Check(name) != nil {
			continue // the check of the options tells of it
		}
		if err := script.CheckHandOver(engine.ParseID(r.InstalledBy), engine.ParseID(name), later[0]); err != nil {
			return fmt.Errorf("--installed-by: %w", err)
		}
	}
	return nil
}

// installer is the engine to write on the install step.
func (c *Prepared) installer(hasUnready bool) string {
	// No engine that waits could ever succeed beside a workload that stays unready.
	if c.Request.InstalledBy != "" && hasUnready && !c.Options.StandIn {
		return registry.WithoutWait(engine.ParseID(c.Request.InstalledBy)).String()
	}
	return c.Request.InstalledBy
}

func (r *Request) changesValues() bool { return len(r.UpgradeSet)+len(r.UpgradeSetJSON) > 0 }

// upgrades reports whether a step needs a chart to upgrade to.
func (r *Request) upgrades() bool { return r.takes(result.Upgrade) || r.takes(result.Interrupt) }
