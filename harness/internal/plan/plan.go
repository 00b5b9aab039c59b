// Package plan turns a scenario into the concrete steps that every engine takes. It leaves the expectations behind.
package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// DefaultTimeout is Helm's.
const DefaultTimeout = 300 * time.Second

// Plan is the steps of one scenario.
type Plan struct {
	Name string
	// Digest covers what is done to the cluster, so it outlives a change to a description or an expectation.
	Digest string
	Steps  []Step
}

// Step is one action.
type Step struct {
	Action result.Action
	// Chart and Values are what the release should have after an engine's action, or what an apply renders.
	Chart  *chart.Chart
	Values json.RawMessage
	// Revision is the one that Helm would give the release.
	Revision int

	// Objects are what an apply is given beside its chart.
	Objects manifest.Manifest
	// Object is what a patch, a scale, a delete or a restart acts on, and Patch what the first two send.
	Object timeline.Ref
	Patch  json.RawMessage
	Hold   time.Duration

	Timeout  time.Duration
	Patience time.Duration
}

// Actions lists the actions that a step of a scenario names. A valid step names one.
func Actions(step scenario.Step) []result.Action {
	var named []result.Action
	for _, action := range []struct {
		name result.Action
		set  bool
	}{
		{result.Install, step.Install != nil}, {result.Upgrade, step.Upgrade != nil}, {result.Redeploy, step.Redeploy != nil},
		{result.Rollback, step.Rollback != nil}, {result.Test, step.Test != nil}, {result.Uninstall, step.Uninstall != nil},
		{result.Apply, step.Apply != nil}, {result.Patch, step.Patch != nil}, {result.Scale, step.Scale != nil},
		{result.Delete, step.Delete != nil}, {result.Restart, step.Restart != nil}, {result.Hold, step.Hold != nil},
	} {
		if action.set {
			named = append(named, action.name)
		}
	}
	return named
}

// New reads the charts of a scenario that has been validated.
func New(s *scenario.Scenario) (*Plan, error) {
	p := &Plan{Name: s.Name}
	digest := sha256.New()
	var release history
	for _, written := range s.Steps {
		action, planStep := Actions(written)[0], onCluster
		if action.ByEngine() {
			planStep = release.next
		}
		step, err := planStep(s, written)
		if err != nil {
			return nil, fmt.Errorf("scenario %s: %w", s.Name, err)
		}
		step.Action = action
		step.Timeout, step.Patience = cmp.Or(written.Timeout, s.Timeout, DefaultTimeout), cmp.Or(written.Patience, s.Patience)
		p.Steps = append(p.Steps, step)

		fmt.Fprintln(digest, action, string(step.Values), step.Object, string(step.Patch), step.Hold)
		if step.Chart != nil {
			fmt.Fprintln(digest, step.Chart.Digest)
		}
		for _, object := range step.Objects {
			fmt.Fprintln(digest, object.Body.Object)
		}
	}
	p.Digest = fmt.Sprintf("%.8x", digest.Sum(nil))
	return p, nil
}

// ChartName is that of the first chart that is installed.
func (p *Plan) ChartName() string {
	return p.Steps[slices.IndexFunc(p.Steps, func(s Step) bool { return s.Action == result.Install })].Chart.Name
}

// history is a release's revisions so far.
type history []Step

func (h *history) next(s *scenario.Scenario, written scenario.Step) (step Step, err error) {
	switch deploy := cmp.Or(written.Install, written.Upgrade); {
	case deploy != nil:
		step, err = rendering(s, cmp.Or(deploy.Chart, s.Chart), deploy.Version, merge(s.Values, deploy.Values))
	case written.Rollback != nil:
		step = (*h)[len(*h)-2]
	default:
		step = (*h)[len(*h)-1]
	}
	if written.Install != nil {
		*h = nil
	}
	if written.Test == nil && written.Uninstall == nil {
		*h = append(*h, step)
	}
	step.Revision = len(*h)
	return step, err
}

func rendering(s *scenario.Scenario, location, version string, values map[string]any) (Step, error) {
	loaded, err := LoadChart(s, location)
	if err == nil && version != "" {
		loaded, err = loaded.WithVersion(version)
	}
	if err != nil {
		return Step{}, err
	}
	encoded, err := json.Marshal(values)
	return Step{Chart: loaded, Values: encoded, Revision: 1}, err
}
