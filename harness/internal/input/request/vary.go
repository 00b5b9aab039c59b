package request

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/result"
)

// Variation is what more flags would change in a trial.
type Variation struct {
	// Values lie apart: none is within another.
	Values []Assignment
	// Upgrade has those that only the upgrade gets, over the others.
	Upgrade     []Assignment
	APIVersions []string
	// Release is empty for the trial's own name.
	Release string
}

// Assignment gives a value to a key of nested maps. An int64 is a number as --set gives it, and nil takes the default away.
type Assignment struct {
	Keys  []string
	Value any
	// plain is its setting, which takes several tries to find.
	plain func() setting
}

// Assign makes an Assignment. Keep it for as long as it is needed, since it remembers how it is spelled.
func Assign(keys []string, value any) Assignment {
	a := Assignment{Keys: keys, Value: value}
	a.plain = sync.OnceValue(func() setting { return a.spelled(flagSet, flagSetString) })
	return a
}

// Over gives values with the assignment made.
func (a Assignment) Over(values chart.Values) (chart.Values, error) { return assigned(values, a) }

func assigned(values chart.Values, all ...Assignment) (chart.Values, error) {
	tree, err := values.Tree()
	if err != nil {
		return values, err
	}
	for _, a := range all {
		if err := a.setting().setInto(tree); err != nil {
			return values, err
		}
	}
	return chart.NewValues(tree)
}

// setting spells it with the plainest flag that gives the very value.
func (a Assignment) setting() setting { return a.plain() }

// spelled takes the first of the flags that gives the very value, and else --set-json.
func (a Assignment) spelled(flags ...string) setting {
	key, want := chart.AddressOf(a.Keys...).String(), a.Value
	for _, name := range slices.Backward(a.Keys) {
		want = map[string]any{name: want}
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(a.Value) // it is a tree of values
	asJSON := key + "=" + strings.TrimSpace(encoded.String())
	plain := asJSON
	if text, isText := a.Value.(string); isText {
		plain = fmt.Sprintf("%s=%s", key, text)
	}
	for _, flag := range flags {
		s, got := setting{flag: flag, written: plain, text: plain}, map[string]any{}
		if !strings.ContainsAny(plain, "\n\r\t") && s.parse(got) == nil && reflect.DeepEqual(got, want) {
			return s
		}
	}
	return setting{flag: flagSetJSON, written: asJSON, text: asJSON}
}

// settings are those of the install, and then those of the upgrade.
func (v Variation) settings() []setting {
	all := lists.Map(v.Values, Assignment.setting)
	for _, a := range v.Upgrade {
		s := a.spelled(flagSet)
		s.inUpgrade = true
		all = append(all, s)
	}
	return all
}

// Vary prepares a trial anew, as the request would with the variation's flags. It gives a request with that one trial.
// It is safe for concurrent use. The cluster's cache is the caller's to choose.
func (c *Prepared) Vary(t Trial, v Variation) (*Prepared, error) {
	varied := *c
	varied.isVaried = true
	varied.Trials, varied.Notes, varied.tested = nil, nil, map[string]bool{}
	varied.settings = slices.Concat(c.settings, v.settings())
	varied.Request.Release = cmp.Or(v.Release, c.Request.Release)
	varied.Cluster.APIVersions = slices.Concat(c.Cluster.APIVersions, v.APIVersions)
	if err := varied.addTrial(t.subject, t.ValuesFile, t.Choice); err != nil {
		return nil, err
	}
	varied.Trials[0].ValueFlags = t.ValueFlags
	return &varied, nil
}

// Deployable is a trial with a variation, for check to run beside the others. The label is added to its name.
func (c *Prepared) Deployable(t Trial, v Variation, label string, standIn bool) (Trial, error) {
	on := *c
	on.Options.StandIn = c.Options.StandIn || standIn
	varied, err := on.Vary(t, v)
	if err != nil {
		return Trial{}, err
	}
	own := varied.Trials[0]
	own.Script.Name = strings.TrimSpace(own.Script.Name + " " + label)
	if own.Group += label; standIn && !c.Options.StandIn {
		own.Command = append(own.Command, "--stand-in")
	}
	own.ValueFlags = func(isSecret func(string) bool) ([]string, error) {
		m := &mover{Prepared: c, isSecret: isSecret}
		flags, err := c.valueFlags(isSecret)
		return slices.Concat(flags, m.variation(t, v)), errors.Join(err, m.err)
	}
	return own, nil
}

// Renderer renders the install of a trial that has a Release, with a variation. It costs far less than Vary.
func (c *Prepared) Renderer(t Trial, v Variation) (render.Renderer, error) {
	release, _ := t.Release()
	values, err := assigned(release.Values, v.Values...)
	release.Name, release.Values = cmp.Or(v.Release, release.Name), values
	cluster := c.Cluster
	cluster.APIVersions = slices.Concat(cluster.APIVersions, v.APIVersions)
	return trial.FirstInstall(t.Choice.ID, release, cluster), err
}

// Pins reports whether a --set flag of the request gives this value, or one within or around it. A variation must leave those alone.
func (c *Prepared) Pins(keys []string) bool {
	var at any = c.pinned()
	for _, key := range keys {
		tree, isMap := at.(map[string]any)
		if !isMap {
			return true
		}
		var isSet bool
		if at, isSet = tree[key]; !isSet {
			return false
		}
	}
	return true
}

func (c *Prepared) pinned() map[string]any {
	tree := map[string]any{}
	for _, s := range c.settings {
		_ = s.parse(tree) // Prepare has checked each
	}
	return tree
}

// ChangesValuesInUpgrade holds if the user has given the upgrade values of its own.
func (c *Prepared) ChangesValuesInUpgrade() bool { return len(c.upgradeSettings()) > 0 }

// Release is what the trial installs fresh, with no revision. It is false for a trial that starts from an earlier chart,
// or that has no script to run.
func (t Trial) Release() (chart.Release, bool) {
	if t.scenario == nil || t.subject.origin != "" || t.Failure != nil {
		return chart.Release{}, false
	}
	for _, step := range t.Script.Steps {
		if step.Action == result.Install {
			return t.Script.ReleaseOf(step, t.Script.Namespace), true
		}
	}
	return chart.Release{}, false
}

// NamesRelease reports whether the user has chosen the release's name.
func (t Trial) NamesRelease() bool { return t.scenario != nil && t.scenario.Release != "" }

// IsDefined holds for a release of a GitOps repository.
func (t Trial) IsDefined() bool { return t.subject.defined != nil }

// IsThirdParty holds for a release of a GitOps repository whose chart is not in that repository.
func (t Trial) IsThirdParty() bool {
	return t.subject.defined != nil && !t.subject.defined.inRepository
}

// Triggers spells a variation of a trial, and the command that lints it.
// A value that was made up is no credential. One that holds a credential of the chart's or the user's goes into a private file.
type Triggers func(Trial, Variation) *result.Trigger

// Triggers serves the trials that have the same chart and values as this one. Flags are those that shape the request's runs.
func (c *Prepared) Triggers(like Trial, flags []string) Triggers {
	secrets := trial.Redactor(like.Script, c.everyObject(like.Script))
	return func(t Trial, v Variation) *result.Trigger {
		m := &mover{Prepared: c, isSecret: secrets.Reveals}
		trigger := &result.Trigger{Flags: shellescape.QuoteCommand(m.variation(t, v))}
		t.Command = slices.Concat([]string{"lint"}, t.Command[1:])
		if command := t.Rerun(t.Choice.ID, flags, m.isSecret); command != "" && m.err == nil {
			trigger.Command = command + " " + trigger.Flags
		}
		return trigger
	}
}

// variation spells one as arguments.
func (m *mover) variation(t Trial, v Variation) (words []string) {
	release, _ := t.Release()
	inputs := release.Inputs()
	known := slices.Concat(chart.Scalars(inputs.Defaults), chart.Scalars(inputs.Given))
	for _, s := range v.settings() {
		tree := map[string]any{}
		_ = s.parse(tree) // Vary has parsed it
		isKept := func(value chart.Scalar) bool {
			return slices.ContainsFunc(known, func(k chart.Scalar) bool { return k.Text == value.Text && k.Key() == value.Key() })
		}
		if slices.ContainsFunc(lists.Filter(chart.Scalars(tree), isKept), m.secretIn(tree, m.isSecret)) {
			s.written = "@" + m.save([]byte(s.text+"\n"))
		}
		words = append(words, s.flagName(), s.written)
	}
	for _, api := range v.APIVersions {
		words = append(words, "--api-versions", api)
	}
	if v.Release != "" {
		words = append(words, "--release", v.Release)
	}
	return words
}
