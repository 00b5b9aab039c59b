package checkconfig

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/scenariofile"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Load reads a config strictly, and tells all its mistakes together. With no file named it reads DefaultFile, if there is one.
func Load(file string) (*Config, error) {
	if file == "" {
		found, err := yamlfile.Find(".", DefaultFile)
		if found == "" || err != nil {
			return &Config{}, err
		}
		file = found
	}
	if err := gitrepo.CheckLinks(file); err != nil {
		return nil, err
	}
	data, err := yamlfile.ReadFile(file)
	if err != nil {
		return nil, err
	}
	documents, err := yamlfile.Parse(file, data)
	if err != nil {
		return nil, err
	}
	all := &Config{File: file}
	var errs []error
	for _, document := range documents {
		config := Config{File: file}
		misshapen := yamlfile.Decode(document, &config)
		if errs = append(errs, misshapen...); len(misshapen) == 0 {
			config.validate(func(err error, path ...string) {
				if err != nil {
					errs = append(errs, document.Problem(path, err))
				}
			})
		}
		for i := range config.Rules {
			config.Rules[i].ValuesLine = document.Line(yamlfile.Path{"rules", strconv.Itoa(i), "values"})
		}
		all.Rules = append(all.Rules, config.Rules...)
	}
	return all, errors.Join(errs...)
}

// complaint notes an error, unless it is nil, at a path.
type complaint func(err error, path ...string)

func (c complaint) within(prefix ...string) complaint {
	return func(err error, path ...string) { c(err, slices.Concat(prefix, path)...) }
}

func (c *Config) validate(complain complaint) {
	if c.APIVersion != scenario.APIVersion {
		complain(fmt.Errorf("apiVersion must be %s", scenario.APIVersion), "apiVersion")
	}
	for i, rule := range c.Rules {
		at := complain.within("rules", strconv.Itoa(i))
		rule.validateSettings(at)
		rule.validateActions(at, &scenario.Scenario{File: c.File})
	}
}

func (r Rule) validateSettings(complain complaint) {
	for _, pattern := range []string{r.Chart, r.ValuesFile, r.Engine} {
		if _, err := path.Match(pattern, ""); err != nil {
			complain(fmt.Errorf("%q: %w", pattern, err))
		}
	}
	if r.Engine != "" && !strings.ContainsAny(r.Engine, "*?[") {
		err := registry.Check(r.Engine)
		complain(err, "engine")
	}
	complain(scenariofile.CheckNames(r.Release, r.Namespace))
	for _, workload := range r.Unready {
		complain(scenariofile.CheckRef(workload), "unready")
	}
	for i, request := range r.Requests {
		complain(scenariofile.CheckRequest(request), "requests", strconv.Itoa(i))
	}
	if r.Skip != nil {
		complain(needsReason(r.Skip.Reason), "skip")
		for _, step := range r.Skip.Steps {
			if complain(CheckStep(step), "skip", "steps"); step == string(result.Install) {
				complain(errors.New("nothing can follow a skipped install: leave out steps to skip the whole run"), "skip", "steps")
			}
		}
	}
	for i, acceptance := range r.Accept {
		at := complain.within("accept", strconv.Itoa(i))
		if at(needsReason(acceptance.Reason)); !slices.Contains(analysis.IDs(), acceptance.Finding) {
			at(suggest.Unknown("finding", acceptance.Finding, analysis.IDs()), "finding")
		}
		if acceptance.Object != "" {
			at(scenariofile.CheckRef(acceptance.Object), "object")
		}
	}
}

func (r Rule) validateActions(complain complaint, near *scenario.Scenario) {
	for i := range r.Prerequisites {
		complain(scenariofile.CheckAction(near, scenario.Step{Apply: &r.Prerequisites[i]}), "prerequisites", strconv.Itoa(i))
	}
	for i := range r.Seed {
		complain(scenariofile.CheckAction(near, scenario.Step{Exec: &r.Seed[i]}), "seed", strconv.Itoa(i))
	}
	for i := range r.Verify {
		complain(scenariofile.CheckAction(near, scenario.Step{Exec: &r.Verify[i]}), "verify", strconv.Itoa(i))
	}
	for _, step := range slices.Sorted(maps.Keys(r.Before)) {
		complain(CheckStep(step), "before", step)
		for i, action := range r.Before[step] {
			complain(scenariofile.CheckAction(near, action.Step()), "before", step, strconv.Itoa(i))
		}
	}
	for _, step := range slices.Sorted(maps.Keys(r.During)) {
		complain(CheckStep(step), "during", step)
		for i, during := range r.During[step] {
			complain(scenariofile.CheckDuring(near, during), "during", step, strconv.Itoa(i))
		}
	}
}

func needsReason(reason string) error {
	if strings.TrimSpace(reason) == "" {
		return errors.New("reason is missing: say why, for whoever reads the report")
	}
	return nil
}

// CheckStep refuses a word that is no step of seatrial check.
func CheckStep(word string) error {
	if !slices.Contains(Steps(), result.Action(word)) {
		return suggest.Unknown("step", word, Steps())
	}
	return nil
}
