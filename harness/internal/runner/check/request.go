// Package check makes the runs that try any chart, and says which of their findings fail it.
package check

import (
	"errors"
	"io"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/config/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/config/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
)

// Request is what seatrial check is asked. Each field with a flag tag is the command's flag of that name.
type Request struct {
	// Charts are named as Helm names them. With none, they are those of the chart folders.
	Charts []string

	Repo      string `flag:"repo" help:"URL of the chart's repository"`
	Version   string `flag:"version" help:"version of the chart, or a range (default: the latest)"`
	PlainHTTP bool   `flag:"plain-http" help:"speak to a chart registry without TLS"`

	ValuesFiles []string `flag:"values" short:"f" help:"a values file or URL, or - for standard input (repeatable)"`
	Set         []string `flag:"set" whole:"true" help:"set values, as in Helm (repeatable)"`
	SetString   []string `flag:"set-string" whole:"true" help:"set text values, as in Helm (repeatable)"`
	SetFile     []string `flag:"set-file" whole:"true" help:"set values from files, as in Helm (repeatable)"`
	SetJSON     []string `flag:"set-json" whole:"true" help:"set JSON values, as in Helm (repeatable)"`
	Release     string   `flag:"release" help:"name of the release (default: the chart's)"`
	Namespace   string   `flag:"namespace" short:"n" help:"namespace of the release, in which runs then take turns (default: a new one for each)"`

	Steps       []string `flag:"steps" help:"which of install, upgrade, redeploy, test, rollback and uninstall (default: all but rollback)"`
	UpgradeFrom string   `flag:"upgrade-from" help:"install this first: a chart, a git revision, a version of a fetched chart, or merge-base"`
	FailOn      string   `flag:"fail-on" default:"error" help:"the least severity that fails: error, warning or info"`
	Config      string   `flag:"config" help:"the config file (default: .seatrial.yaml, if there is one)"`

	Changed       bool     `flag:"changed" help:"check only charts that differ from the merge base with the target branch"`
	TargetBranch  string   `flag:"target-branch" help:"the branch to compare with (default: that of ct.yaml, else the remote's default)"`
	CTConfig      string   `flag:"ct-config" help:"chart-testing's config file (default: ct.yaml in ., .ct or .github)"`
	AllEnginesFor []string `flag:"all-engines-for" help:"run only these ci/ values files on every engine, and the others on the first"`

	RegistryCredentials bool `flag:"registry-credentials" help:"pull the chart's images with the credentials of docker login"`

	Stdin io.Reader
}

func (r *Request) validate() error {
	errs := []error{scenariofile.CheckNames(r.Release, r.Namespace)}
	if !slices.Contains(failing(result.Info), result.Severity(r.FailOn)) {
		errs = append(errs, suggest.Unknown("--fail-on", r.FailOn, failing(result.Info)))
	}
	for _, step := range r.Steps {
		errs = append(errs, checkconfig.CheckStep(step))
	}
	if r.takes(result.Rollback) && !r.takes(result.Upgrade) {
		errs = append(errs, errors.New("--steps: rollback needs an upgrade before it"))
	}
	if r.UpgradeFrom != "" && !r.takes(result.Upgrade) {
		errs = append(errs, errors.New("--upgrade-from needs the step upgrade"))
	}
	if r.Repo+r.Version != "" && len(r.Charts) == 0 {
		errs = append(errs, errors.New("--repo and --version need a chart's name"))
	}
	return errors.Join(errs...)
}

// takes reports whether a step is wanted. Every other step needs the install.
func (r *Request) takes(step result.Action) bool {
	if len(r.Steps) == 0 {
		return step != result.Rollback
	}
	return step == result.Install || slices.Contains(r.Steps, string(step))
}
