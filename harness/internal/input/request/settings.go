package request

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// The flags that set single values.
const (
	flagSetJSON    = "--set-json"
	flagSet        = "--set"
	flagSetString  = "--set-string"
	flagSetFile    = "--set-file"
	flagSetLiteral = "--set-literal"
)

// setting is one argument of such a flag.
type setting struct {
	flag string
	// written is the argument as it was given. It differs from text if it is @FILE, which stands for the file's content.
	written, text string
	// inUpgrade marks one that the install does not get.
	inUpgrade bool
}

// flagName is the flag as the user writes it.
func (s setting) flagName() string {
	if s.inUpgrade {
		return "--upgrade" + s.flag[1:]
	}
	return s.flag
}

// settings are in Helm's order, which is by kind of flag and not by place on the command line.
func (r *Request) settings() (all []setting, err error) {
	for _, kind := range []struct {
		flag      string
		arguments []string
		inUpgrade bool
	}{
		{flagSetJSON, r.SetJSON, false}, {flagSet, r.Set, false}, {flagSetString, r.SetString, false},
		{flagSetFile, r.SetFile, false}, {flagSetLiteral, r.SetLiteral, false},
		{flagSetJSON, r.UpgradeSetJSON, true}, {flagSet, r.UpgradeSet, true},
	} {
		for _, argument := range kind.arguments {
			s := setting{flag: kind.flag, written: argument, text: argument, inUpgrade: kind.inUpgrade}
			// A key may start with @ too, as in @type=tail.
			if file, isFile := strings.CutPrefix(argument, "@"); isFile && (!strings.Contains(file, "=") || source.OnDisk(file)) {
				data, err := gitrepo.ReadFile(file)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", s.flagName(), err)
				}
				s.text = script.SettingIn(data)
			}
			// A mistake here is the caller's, and must not be taken for a chart's.
			if err := s.setInto(map[string]any{}); err != nil {
				return nil, err
			}
			all = append(all, s)
		}
	}
	return all, nil
}

// setInto returns an error that names the first key, and quotes no value.
func (s setting) setInto(tree map[string]any) error {
	if err := s.parse(tree); err != nil {
		return script.SettingError(s.flagName(), s.text, err)
	}
	return nil
}

func (s setting) parse(tree map[string]any) error {
	switch {
	case s.flag == flagSet:
		return strvals.ParseInto(s.text, tree)
	case s.flag == flagSetString:
		return strvals.ParseIntoString(s.text, tree)
	case s.flag == flagSetLiteral:
		return strvals.ParseLiteralInto(s.text, tree)
	case s.flag == flagSetFile:
		return strvals.ParseIntoFile(s.text, tree, func(name []rune) (any, error) {
			data, err := gitrepo.ReadFile(string(name))
			return string(data), err
		})
	case strings.HasPrefix(strings.TrimSpace(s.text), "{"): // a whole object, as Helm 4 takes
		var whole map[string]any
		err := json.Unmarshal([]byte(s.text), &whole)
		maps.Copy(tree, script.Merge(tree, whole))
		return err
	}
	return strvals.ParseJSON(s.text, tree)
}
