// Package scenariofile finds, reads and checks scenarios. It tells all of their mistakes together, before anything slow starts.
package scenariofile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/suggest"
	"github.com/seatrial/seatrial/harness/scenario"
)

// Load reads each source: a file, a folder of files, or the name of a built-in scenario. With none, it reads the catalogue.
func Load(sources ...string) ([]*scenario.Scenario, error) {
	if len(sources) == 0 {
		return Catalogue()
	}
	var all []*scenario.Scenario
	var errs []error
	for _, source := range sources {
		scenarios, err := loadSource(source)
		all, errs = append(all, scenarios...), append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return distinct(all)
}

func loadSource(source string) ([]*scenario.Scenario, error) {
	info, err := os.Stat(source)
	switch {
	case errors.Is(err, fs.ErrNotExist) && validName.MatchString(source):
		return builtIn(source)
	case err != nil:
		return nil, err
	case info.IsDir():
		return loadFolder(source)
	default:
		return loadFile(source)
	}
}

func builtIn(name string) ([]*scenario.Scenario, error) {
	catalogue, err := Catalogue()
	if err != nil {
		return nil, err
	}
	names := lists.Map(catalogue, func(s *scenario.Scenario) string { return s.Name })
	if at := slices.Index(names, name); at >= 0 {
		return []*scenario.Scenario{catalogue[at]}, nil
	}
	return nil, fmt.Errorf("there is no file or folder %s, and an %w", name, suggest.Unknown("built-in scenario", name, names))
}

// loadFolder leaves out hidden files, and charts, whose YAML files are no scenarios.
func loadFolder(folder string) ([]*scenario.Scenario, error) {
	var all []*scenario.Scenario
	var errs []error
	// The separator makes the walk follow a folder that is a link.
	root := folder + string(filepath.Separator)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := path != root && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() {
			if _, err := os.Stat(filepath.Join(path, "Chart.yaml")); err == nil || hidden {
				return fs.SkipDir
			}
		} else if extension := strings.ToLower(filepath.Ext(path)); !hidden && (extension == ".yaml" || extension == ".yml") {
			scenarios, err := loadFile(path)
			all, errs = append(all, scenarios...), append(errs, err)
		}
		return nil
	})
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no scenario file; a chart is named in a scenario's chart key", folder)
	}
	return all, nil
}

func loadFile(path string) ([]*scenario.Scenario, error) {
	data, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, nil)
}

// Parse reads the scenarios of one file, one a document. Their charts are in files, or on disk if that is nil.
func Parse(file string, data []byte, files fs.FS) ([]*scenario.Scenario, error) {
	documents, err := yamlfile.Parse(file, data)
	if err != nil {
		return nil, err
	}
	if len(documents) == 0 {
		return nil, fmt.Errorf("%s: the file holds no scenario", file)
	}
	var scenarios []*scenario.Scenario
	var errs []error
	for _, document := range documents {
		s := &scenario.Scenario{File: file, FS: files}
		misshapen := yamlfile.Decode(document, s)
		errs = append(errs, misshapen...)
		for _, mistake := range validate(s) {
			// What is missing is most likely what was just reported as mistyped.
			if !mistake.missing || len(misshapen) == 0 {
				errs = append(errs, document.Problem(mistake.path, mistake.err))
			}
		}
		scenarios = append(scenarios, s)
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return scenarios, nil
}

// distinct drops a scenario that was named twice, and refuses two of one name, which a report could not tell apart.
func distinct(scenarios []*scenario.Scenario) ([]*scenario.Scenario, error) {
	var kept []*scenario.Scenario
	for i, s := range scenarios {
		at := slices.IndexFunc(scenarios[:i], func(other *scenario.Scenario) bool { return other.Name == s.Name })
		switch {
		case at < 0:
			kept = append(kept, s)
		case filepath.Clean(scenarios[at].File) != filepath.Clean(s.File) || !reflect.DeepEqual(scenarios[at].Steps, s.Steps):
			return nil, fmt.Errorf("two scenarios are named %s, in %s and in %s", s.Name, scenarios[at].File, s.File)
		}
	}
	return kept, nil
}
