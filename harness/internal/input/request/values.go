package request

import (
	"io"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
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
	tree := script.Merge(layers...)
	for _, s := range c.settings {
		if err := s.setInto(tree); err != nil {
			return nil, err
		}
	}
	return tree, nil
}
