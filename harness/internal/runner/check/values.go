package check

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/seatrial/seatrial/harness/internal/chart"
	"github.com/seatrial/seatrial/harness/internal/config/checkconfig"
	"github.com/seatrial/seatrial/harness/internal/runner/plan"
	"github.com/seatrial/seatrial/harness/scenario"
)

func (c *Check) readValuesFiles() error {
	for _, name := range c.request.ValuesFiles {
		var data []byte
		var err error
		switch {
		case name == "-":
			data, err = io.ReadAll(c.request.Stdin)
		case strings.Contains(name, "://"):
			data, err = c.loader.Get(name)
		default:
			data, err = os.ReadFile(name)
		}
		if err != nil {
			return err
		}
		tree, err := chart.ReadValuesFile(name, data)
		if err != nil {
			return err
		}
		c.files = append(c.files, tree)
	}
	// A mistake in --set is the caller's, and must not be taken for a chart's.
	return c.request.setInto(map[string]any{})
}

// values are those of a ci/ file, -f, the rules, and the --set flags, each over the one before.
func (c *Check) values(ci map[string]any, rules []checkconfig.Rule) (scenario.Values, error) {
	layers := append([]map[string]any{ci}, c.files...)
	for _, rule := range rules {
		layers = append(layers, rule.Values)
	}
	tree := plan.Merge(layers...)
	return tree, c.request.setInto(tree)
}

// setInto follows Helm's order, which is by kind of flag and not by place on the command line.
func (r *Request) setInto(tree map[string]any) error {
	readFile := func(name []rune) (any, error) {
		data, err := os.ReadFile(string(name))
		return string(data), err
	}
	for _, kind := range []struct {
		flag      string
		arguments []string
		parse     func(string, map[string]any) error
	}{
		{"--set-json", r.SetJSON, setJSON},
		{"--set", r.Set, strvals.ParseInto},
		{"--set-string", r.SetString, strvals.ParseIntoString},
		{"--set-file", r.SetFile, func(argument string, tree map[string]any) error {
			return strvals.ParseIntoFile(argument, tree, readFile)
		}},
	} {
		for _, argument := range kind.arguments {
			if err := kind.parse(argument, tree); err != nil {
				key, _, _ := strings.Cut(argument, "=") // the value may be a password
				return fmt.Errorf("%s %s: %w", kind.flag, key, err)
			}
		}
	}
	return nil
}

// setJSON also takes a whole object, as Helm 4 does.
func setJSON(argument string, tree map[string]any) error {
	if !strings.HasPrefix(strings.TrimSpace(argument), "{") {
		return strvals.ParseJSON(argument, tree)
	}
	var whole map[string]any
	err := json.Unmarshal([]byte(argument), &whole)
	maps.Copy(tree, plan.Merge(tree, whole))
	return err
}
