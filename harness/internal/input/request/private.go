package request

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/scenario"
)

// mover takes credentials out of a scenario or a command, into private files that give the same values.
type mover struct {
	*Prepared
	isSecret func(string) bool
	saved    []string
	err      error
}

// moveCredentials changes a portable scenario, and lists the files that it now names.
func (c *Prepared) moveCredentials(t Trial, s *scenario.Scenario) ([]string, error) {
	m := &mover{Prepared: c, isSecret: trial.Redactor(t.Script, c.everyObject(t.Script)).Reveals}
	s.Chart, s.Repo = redact.Address(s.Chart), redact.Address(s.Repo)
	s.Values, s.ValuesFiles = m.values(s.Values, s.ValuesFiles)
	for i, argument := range s.Set {
		s.Set[i] = m.setting(setting{flag: flagSet, written: argument, text: argument})
	}
	for _, step := range s.Steps {
		m.apply(step.Apply)
		for _, during := range step.During {
			m.apply(during.Apply)
		}
	}
	return m.saved, m.err
}

// everyObject leaves out what does not render.
func (c *Prepared) everyObject(p *script.Script) (all manifest.Manifest) {
	for _, step := range p.Steps {
		if all = append(all, step.Objects...); step.Chart != nil {
			objects, _ := render.New(p.ReleaseOf(step, cmp.Or(p.Namespace, trial.AnyNamespace)), c.Cluster).Draw(0)
			all = append(all, objects...)
		}
	}
	return all
}

// setting is the argument as it was written, if that may be shown, and else @FILE.
func (m *mover) setting(s setting) string {
	if m.canShow(s, m.isSecret) {
		return s.written
	}
	return "@" + m.save([]byte(s.text+"\n"))
}

func (m *mover) apply(apply *scenario.Apply) {
	if apply == nil {
		return
	}
	apply.Chart, apply.Repo = redact.Address(apply.Chart), redact.Address(apply.Repo)
	apply.Values, apply.ValuesFiles = m.values(apply.Values, apply.ValuesFiles)
	apply.Manifests = slices.DeleteFunc(slices.Clone(apply.Manifests), func(object map[string]any) bool {
		tree := script.Merge(object)
		if tree["kind"] != "Secret" && !slices.ContainsFunc(chart.Scalars(tree), m.secretIn(tree, m.isSecret)) {
			return false
		}
		apply.Files = append(apply.Files, m.saveJSON(tree))
		return true
	})
}

// values gives those that may be shown, and the files with one more for the rest.
func (m *mover) values(all scenario.Values, files []string) (scenario.Values, []string) {
	tree := script.Merge(all)
	secrets := lists.Filter(chart.Scalars(tree), m.secretIn(tree, m.isSecret))
	if len(secrets) == 0 {
		return all, files
	}
	hidden := map[string]any{}
	for _, value := range secrets {
		moveValue(tree, hidden, value.Keys)
	}
	if len(tree) == 0 {
		tree = nil
	}
	return tree, append(files, m.saveJSON(hidden))
}

// moveValue moves a list whole, since one values file cannot add to the list of another.
func moveValue(from, to map[string]any, keys []string) {
	key := keys[0]
	below, isMap := from[key].(map[string]any)
	switch {
	case from[key] == nil: // it has gone with its list
		return
	case !isMap:
		to[key] = from[key]
	default:
		if to[key] == nil {
			to[key] = map[string]any{}
		}
		moveValue(below, to[key].(map[string]any), keys[1:])
	}
	if len(below) == 0 {
		delete(from, key)
	}
}

func (m *mover) saveJSON(tree map[string]any) string {
	data, err := json.Marshal(tree)
	m.err = errors.Join(m.err, err)
	return m.save(append(data, '\n'))
}

func (m *mover) save(data []byte) string {
	name, err := savePrivately(data)
	m.saved, m.err = append(m.saved, name), errors.Join(m.err, err)
	return name
}
