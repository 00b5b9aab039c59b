// Package plan turns a scenario into the concrete steps that every engine takes. It leaves the expectations behind.
package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"time"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// DefaultTimeout is Helm's.
const DefaultTimeout = 300 * time.Second

// Plan is the steps of one scenario.
type Plan struct {
	Name string
	// Digest covers what an engine is given, so it outlives a change to a description or an expectation.
	Digest string
	Steps  []Step
}

// Step is one action, with the chart and values that the release should have afterwards.
type Step struct {
	Action   result.Action
	Chart    *chart.Chart
	Values   json.RawMessage
	Timeout  time.Duration
	Patience time.Duration
	// Revision is the one that Helm would give the release.
	Revision int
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
	var revisions []Step
	for _, written := range s.Steps {
		var step Step
		action := Actions(written)[0]
		switch action {
		case result.Install, result.Upgrade:
			var err error
			if step, err = deploy(s, cmp.Or(written.Install, written.Upgrade)); err != nil {
				return nil, fmt.Errorf("scenario %s: %w", s.Name, err)
			}
		case result.Rollback:
			step = revisions[len(revisions)-2]
		default:
			step = revisions[len(revisions)-1]
		}
		if action == result.Install {
			revisions = nil
		}
		if action == result.Install || action == result.Upgrade || action == result.Redeploy || action == result.Rollback {
			revisions = append(revisions, step)
		}
		step.Action, step.Revision = action, len(revisions)
		step.Timeout, step.Patience = cmp.Or(written.Timeout, s.Timeout, DefaultTimeout), cmp.Or(written.Patience, s.Patience)
		p.Steps = append(p.Steps, step)
		fmt.Fprintln(digest, step.Action, step.Chart.Digest, string(step.Values))
	}
	p.Digest = fmt.Sprintf("%.8x", digest.Sum(nil))
	return p, nil
}

func deploy(s *scenario.Scenario, written *scenario.Deploy) (Step, error) {
	loaded, err := LoadChart(s, cmp.Or(written.Chart, s.Chart))
	if err == nil && written.Version != "" {
		loaded, err = loaded.WithVersion(written.Version)
	}
	if err != nil {
		return Step{}, err
	}
	values, err := json.Marshal(merge(s.Values, written.Values))
	return Step{Chart: loaded, Values: values}, err
}

// LoadChart reads a chart that a scenario names.
func LoadChart(s *scenario.Scenario, location string) (loaded *chart.Chart, err error) {
	where := filepath.FromSlash(location)
	if s.FS != nil {
		where = path.Join(path.Dir(s.File), location)
		loaded, err = chart.LoadFS(s.FS, where)
	} else {
		if !filepath.IsAbs(where) {
			where = filepath.Join(filepath.Dir(s.File), where)
		}
		loaded, err = chart.Load(where)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &MissingChart{Written: location, Path: where}
	case err != nil:
		return nil, fmt.Errorf("chart %s: %w", location, err)
	}
	return loaded, nil
}

// MissingChart is the error for a chart that is not where a scenario says.
type MissingChart struct{ Written, Path string }

func (m *MissingChart) Error() string {
	return fmt.Sprintf("chart %s: there is nothing at %s", m.Written, m.Path)
}

// merge lays over on base as Helm does with two values files. Neither is changed.
func merge(base, over map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	for key, value := range over {
		below, belowIsMap := asMap(merged[key])
		if above, aboveIsMap := asMap(value); aboveIsMap && belowIsMap {
			value = merge(below, above)
		}
		merged[key] = value
	}
	return merged
}

func asMap(value any) (map[string]any, bool) {
	if values, ok := value.(scenario.Values); ok {
		return values, true
	}
	values, ok := value.(map[string]any)
	return values, ok
}
