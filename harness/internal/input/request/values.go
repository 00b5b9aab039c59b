package request

import (
	"io"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/scenario"
)

// valuesFile is one argument of -f.
type valuesFile struct {
	name string
	data []byte
	tree map[string]any
}

func (c *Prepared) readValuesFiles() error {
	for _, name := range c.Request.ValuesFiles {
		file := valuesFile{name: name}
		var err error
		switch {
		case name == "-":
			file.data, err = io.ReadAll(c.Request.Stdin)
		case strings.Contains(name, "://"):
			file.data, err = c.loader.Get(name)
		default:
			file.data, err = gitrepo.ReadFile(name)
		}
		if err != nil {
			return err
		}
		if file.tree, err = chart.ReadValuesFile(source.WithoutPassword(name), file.data); err != nil {
			return err
		}
		c.files = append(c.files, file)
	}
	return nil
}

// fileValues are those of a ci/ file, with those of -f over them.
func (c *Prepared) fileValues(ci map[string]any) map[string]any {
	layers := []map[string]any{ci}
	for _, file := range c.files {
		layers = append(layers, file.tree)
	}
	return script.Merge(layers...)
}

// values are those of a ci/ file, -f, the rules, and the --set flags, each over the one before.
func (c *Prepared) values(ci map[string]any, rules []checkconfig.Rule) (scenario.Values, error) {
	layers := []map[string]any{c.fileValues(ci)}
	for _, rule := range rules {
		layers = append(layers, rule.Values)
	}
	return withSettings(script.Merge(layers...), lists.Filter(c.settings, func(s setting) bool { return !s.inUpgrade }))
}

// upgradeSettings are those of --upgrade-set and its kin.
func (c *Prepared) upgradeSettings() []setting {
	return lists.Filter(c.settings, func(s setting) bool { return s.inUpgrade })
}

// withSettings changes the tree.
func withSettings(tree map[string]any, settings []setting) (scenario.Values, error) {
	for _, s := range settings {
		if err := s.setInto(tree); err != nil {
			return nil, err
		}
	}
	return tree, nil
}
