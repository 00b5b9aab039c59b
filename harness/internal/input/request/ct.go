package request

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// ctConfig is what is honoured of chart-testing's config. Its paths are from the working directory, as ct has them.
type ctConfig struct {
	ChartDirs      ctList `json:"chart-dirs"`
	Charts         ctList `json:"charts"`
	ExcludedCharts ctList `json:"excluded-charts"`
	ChartRepos     ctList `json:"chart-repos"`
	Remote         string `json:"remote"`
	TargetBranch   string `json:"target-branch"`

	repositories map[string]string
	file         string
	// startsEmpty marks a file whose first document, the only one that is read, holds nothing.
	startsEmpty bool
}

// ctList may also be written as one text with commas.
type ctList []string

func (l *ctList) UnmarshalJSON(data []byte) error {
	var joined string
	if json.Unmarshal(data, &joined) == nil {
		*l = strings.FieldsFunc(joined, func(r rune) bool { return r == ',' })
		return nil
	}
	return json.Unmarshal(data, (*[]string)(l))
}

func loadCT(file string) (config ctConfig, err error) {
	for _, folder := range []string{".", ".ct", ".github"} {
		if file == "" && err == nil {
			file, err = yamlfile.Find(folder, "ct.yaml")
		}
	}
	if file == "" || err != nil {
		return config, err
	}
	data, err := yamlfile.ReadUTF8(file, gitrepo.ReadFile)
	if err != nil {
		return config, err
	}
	if err := kubeyaml.Unmarshal(data, &config); err != nil {
		return config, fmt.Errorf("%s: %w", file, err)
	}
	var first map[string]any
	config.file, config.startsEmpty = file, kubeyaml.Unmarshal(data, &first) == nil && len(first) == 0
	for _, named := range slices.Concat(config.ChartDirs, config.Charts) {
		if err := gitrepo.BoundaryOf(file).Check(named, named); err != nil {
			return config, fmt.Errorf("%s: %w", file, err)
		}
	}
	config.repositories = map[string]string{}
	for _, entry := range config.ChartRepos {
		name, address, found := strings.Cut(entry, "=")
		if !found {
			return config, fmt.Errorf("%s: chart-repos: %q must be name=URL", file, entry)
		}
		config.repositories[name] = address
	}
	return config, nil
}
