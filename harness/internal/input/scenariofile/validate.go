package scenariofile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/scenario"
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

type mistake struct {
	path yamlfile.Path
	err  error
	// missing marks a complaint that something is not there.
	missing bool
}

// position is a spot in a scenario at which mistakes can be noted.
type position struct {
	path     yamlfile.Path
	mistakes *[]mistake
}

func (p position) at(key string) position {
	return position{append(slices.Clone(p.path), key), p.mistakes}
}
func (p position) item(index int) position { return p.at(strconv.Itoa(index)) }

func (p position) wrong(err error) {
	if err != nil {
		*p.mistakes = append(*p.mistakes, mistake{path: p.path, err: err})
	}
}

func (p position) lacks(what string) {
	*p.mistakes = append(*p.mistakes, mistake{p.path, errors.New(what + " is missing"), true})
}

// oneOf accepts an empty word, which is one that was not given.
func oneOf[W ~string](p position, what, word string, valid ...W) {
	if word != "" && !slices.Contains(valid, W(word)) {
		p.wrong(suggest.Unknown(what, word, valid))
	}
}

// Validate checks a scenario that may have been built in Go, and so has no lines.
func Validate(s *scenario.Scenario) error {
	var errs []error
	for _, m := range validate(s) {
		errs = append(errs, fmt.Errorf("scenario %q: %s: %w", s.Name, strings.Join(m.path, "."), m.err))
	}
	return errors.Join(errs...)
}

func validate(s *scenario.Scenario) []mistake {
	top := position{mistakes: new([]mistake)}
	if s.APIVersion == "" {
		top.lacks("apiVersion: " + scenario.APIVersion)
	}
	oneOf(top.at("apiVersion"), "apiVersion", s.APIVersion, scenario.APIVersion)
	if s.Name == "" {
		top.lacks("name")
	} else if !validName.MatchString(s.Name) {
		top.at("name").wrong(fmt.Errorf("name %q may hold only letters, digits, - and _", s.Name))
	}
	if s.Chart == "" {
		top.lacks("chart")
	} else {
		top.at("chart").wrong(checkChart(s, &scenario.Deploy{}))
	}
	if _, err := (script.Files{Scenario: s}).Values(nil); err != nil {
		top.at("valuesFiles").wrong(err)
	}
	top.wrong(CheckNames(s.Release, s.Namespace))
	oneOf(top.at("podSecurity"), "podSecurity", s.PodSecurity, apiserver.PodSecurityLevels()...)
	for i, workload := range s.Unready {
		top.at("unready").item(i).wrong(CheckRef(workload))
	}
	for i, request := range s.Requests {
		top.at("requests").item(i).wrong(CheckRequest(request))
	}
	if s.Engines != nil && len(s.Engines) == 0 {
		top.at("engines").wrong(errors.New("engines is empty; leave it out to run on all four"))
	}
	for i, name := range s.Engines {
		err := registry.Check(name)
		if slices.Contains(s.Engines[:i], name) {
			err = fmt.Errorf("engine %q is listed twice", name)
		}
		top.at("engines").item(i).wrong(err)
	}
	if len(s.Steps) == 0 {
		top.lacks("steps")
	}
	revisions := 0
	for i, step := range s.Steps {
		validateStep(top.at("steps").item(i), s, step, &revisions)
	}
	if len(*top.mistakes) == 0 {
		validateHandOvers(top.at("steps"), s)
	}
	if len(*top.mistakes) == 0 && !slices.ContainsFunc(s.Steps, func(step scenario.Step) bool { return step.Install != nil || step.Interrupt != nil }) {
		top.at("steps").lacks("an install step")
	}
	return *top.mistakes
}

func checkChart(s *scenario.Scenario, deploy *scenario.Deploy) error {
	files := script.Files{Scenario: s}
	ref := files.ChartOf(deploy)
	if deploy.ChartVersion != "" && ref.Repo == "" && source.OnDisk(source.Near(filepath.Dir(s.File), ref.Chart)) {
		return errors.New("chartVersion is for a chart that is fetched: for one on disk, give a git revision")
	}
	loaded, err := files.Load(ref, deploy.Version)
	if missing, ok := errors.AsType[*script.MissingChart](err); ok && s.FS == nil {
		var neighbours []string
		entries, _ := os.ReadDir(filepath.Dir(missing.Path))
		for _, entry := range entries {
			if entry.IsDir() || strings.HasSuffix(entry.Name(), ".tgz") {
				neighbours = append(neighbours, entry.Name())
			}
		}
		if nearest, _ := suggest.Nearest(filepath.Base(missing.Path), neighbours); nearest != "" {
			return fmt.Errorf("%w: did you mean %q?", err, filepath.Join(filepath.Dir(filepath.Clean(missing.Written)), nearest))
		}
	}
	if err == nil && loaded.Library {
		return fmt.Errorf("%s is a library chart, which cannot be installed", loaded.Name)
	}
	return err
}

// CheckNames checks the names of a release and its namespace. Either may be empty.
func CheckNames(release, namespace string) error {
	if release != "" && chartutil.ValidateReleaseName(release) != nil {
		return fmt.Errorf("release name %q must be at most 53 small letters, digits, dots and -", release)
	}
	if namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		return fmt.Errorf("namespace %q must be at most 63 small letters, digits and -", namespace)
	}
	return nil
}
