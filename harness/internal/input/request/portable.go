package request

import (
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Scenario writes a trial down for a file in the given folder. It holds no credential: private lists the files that do, and that it names.
// The trial must have no Obstacle.
func (c *Prepared) Scenario(t Trial, folder string) (s *scenario.Scenario, private []string, err error) {
	if s, err = c.portable(t, folder); err != nil {
		return nil, nil, err
	}
	private, err = c.moveCredentials(t, s)
	return s, private, err
}

// portable is a trial's scenario for a file in the given folder. It names values files where it can, so that it follows their changes.
func (c *Prepared) portable(t Trial, folder string) (*scenario.Scenario, error) {
	s := *t.scenario
	s.Name = script.Label(t.subject.chart.Name+" "+strings.TrimSuffix(t.ValuesFile, "-values.yaml"), 63)
	if t.subject.earlier != nil {
		s.Name += "-from-" + script.Label(t.subject.origin, 30)
	}
	s.Chart, s.Timeout, s.Patience = moved(s.Chart, ".", folder), c.Options.Timeout, c.Options.Patience
	if !source.OnDisk(t.subject.ref.Chart) {
		s.ChartVersion = t.subject.chart.Version
	}

	ci, err := chart.ReadValuesFile(t.ValuesFile, t.subject.ci[t.ValuesFile])
	if err != nil {
		return nil, err
	}
	if s.Values, s.Set, err = c.valuesAndSet(ci, t.rulesIn(c.config.Rules...)); err != nil {
		return nil, err
	}
	files := c.Request.ValuesFiles
	if t.ValuesFile != "" {
		files = append([]string{filepath.Join(t.subject.ref.Chart, "ci", t.ValuesFile)}, files...)
	}
	if !slices.ContainsFunc(files, func(file string) bool { return !source.OnDisk(file) }) {
		for _, file := range files {
			s.ValuesFiles = append(s.ValuesFiles, moved(file, ".", folder))
		}
		s.Values = beyond(c.fileValues(ci), s.Values)
	}

	s.Steps = slices.Clone(s.Steps)
	for i := range s.Steps {
		step := &s.Steps[i]
		step.Apply, step.During = c.movedApply(step.Apply, folder), slices.Clone(step.During)
		for at := range step.During {
			step.During[at].Apply = c.movedApply(step.During[at].Apply, folder)
		}
		for _, deploy := range []**scenario.Deploy{&step.Install, &step.Upgrade, &step.Interrupt} {
			if *deploy != nil {
				*deploy = &scenario.Deploy{Version: (*deploy).Version}
			}
		}
		if earlier := t.subject.earlierAs; step.Install != nil && t.subject.earlier != nil {
			if step.Install = &earlier; earlier.Chart != "" {
				earlier.Chart = redact.Address(moved(earlier.Chart, ".", folder))
			}
		}
	}
	if len(t.crds) > 0 {
		s.Steps = slices.Insert(s.Steps, 0, scenario.Step{Apply: &scenario.Apply{Manifests: asManifests(t.crds)}})
	}
	return &s, nil
}

// valuesAndSet keeps the arguments of --set as they were written, unless another flag goes over one: a scenario's set goes over everything.
func (c *Prepared) valuesAndSet(ci map[string]any, rules []checkconfig.Rule) (values scenario.Values, set []string, err error) {
	isSet := func(s setting) bool { return s.flag == flagSet }
	withoutSet, setLast := *c, *c
	withoutSet.settings = slices.DeleteFunc(slices.Clone(c.settings), isSet)
	setLast.settings = slices.Clone(withoutSet.settings)
	for _, given := range c.settings {
		if isSet(given) {
			set, setLast.settings = append(set, given.text), append(setLast.settings, given)
		}
	}
	whole, err := c.values(ci, rules)
	if reordered, _ := setLast.values(ci, rules); err != nil || !reflect.DeepEqual(reordered, whole) {
		return whole, nil, err
	}
	values, err = withoutSet.values(ci, rules)
	return values, set, err
}

// beyond is what must go over base to give whole. It is nil if nothing must.
func beyond(base, whole map[string]any) map[string]any {
	rest := map[string]any{}
	for key, value := range whole {
		below, present := base[key]
		if present && reflect.DeepEqual(below, value) {
			continue
		}
		belowMap, belowIsMap := below.(map[string]any)
		if above, aboveIsMap := value.(map[string]any); aboveIsMap && belowIsMap {
			value = beyond(belowMap, above)
		}
		rest[key] = value
	}
	if len(rest) == 0 {
		return nil
	}
	return rest
}

func (c *Prepared) movedApply(apply *scenario.Apply, folder string) *scenario.Apply {
	if apply == nil {
		return nil
	}
	copied, from := *apply, filepath.Dir(c.config.File)
	for _, files := range []*[]string{&copied.Files, &copied.ValuesFiles} {
		*files = slices.Clone(*files)
		for i, file := range *files {
			(*files)[i] = moved(file, from, folder)
		}
	}
	if copied.Chart != "" {
		copied.Chart = moved(copied.Chart, from, folder)
	}
	return &copied
}

// moved rewrites a path for a file in another folder. It leaves alone a name that is not on disk.
func moved(written, from, to string) string {
	target, targetErr := filepath.Abs(source.Near(from, written))
	base, baseErr := filepath.Abs(to)
	relative, err := filepath.Rel(base, target)
	if errors.Join(targetErr, baseErr, err) != nil || !source.OnDisk(target) {
		return written
	}
	return filepath.ToSlash(relative)
}
