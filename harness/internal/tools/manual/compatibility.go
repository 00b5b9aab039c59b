package manual

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helm3"
	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/facts/recording"
	"github.com/seatrial/seatrial/harness/internal/input/expectation"
	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/internal/runner/expect"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
)

// table has rows that each begin with a scenario and a step.
type table struct {
	title   string
	columns []string
	// rows gives the further cells of each of a step's rows.
	rows func(s *scenario.Scenario, step scenario.Step, digest string) [][]string
}

// Compatibility is the tables of what each scenario expects of each engine.
func Compatibility(catalogue []*scenario.Scenario, recordings fs.FS) (string, error) {
	scripts := make([]*script.Script, len(catalogue))
	for i, s := range catalogue {
		var err error
		if scripts[i], err = script.New(script.Files{Scenario: s}); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	for _, t := range []table{
		{"By version", []string{"releases", "on those", "on the default version"}, versionRows},
		engineTable("By engine", registry.Defaults(), describe, recordings),
		engineTable("kubectl", []string{string(engine.Kubectl)}, describeFully, recordings),
	} {
		fmt.Fprintf(&text, "\n## %s\n\n| scenario | step | %s |\n|---|---|%s\n", t.title, strings.Join(t.columns, " | "), strings.Repeat("---|", len(t.columns)))
		for i, s := range catalogue {
			name := fmt.Sprintf("[%s](../%s)", s.Name, s.File)
			for at, step := range s.Steps {
				for _, cells := range t.rows(s, step, scripts[i].Digest) {
					fmt.Fprintf(&text, "| %s | %s | %s |\n", name, scripts[i].Steps[at].Action, strings.Join(cells, " | "))
					name = ""
				}
			}
		}
	}
	return strings.TrimSpace(text.String()), nil
}

// engineTable has a column for each of the engines, in its default version.
func engineTable(title string, engines []string, words func(scenario.Expectation) string, recordings fs.FS) table {
	return table{title, engines, func(s *scenario.Scenario, step scenario.Step, digest string) [][]string {
		cells := make([]string, len(engines))
		for _, choice := range registry.Choose(s.Engines, nil) {
			at, text := slices.Index(engines, choice.ID.Base()), words(byDefault(step, choice))
			if at < 0 || text == "" {
				continue
			}
			if choice.ID.Family == engine.Flux {
				if recorded, err := recording.Read(recordings, recording.FileName(s.Name, choice.ID.String())); err != nil || recorded.ScenarioDigest != digest {
					text += " (model only)"
				}
			}
			if len(choice.ID.Options) > 0 {
				text = choice.ID.Options.String() + ": " + text
			}
			cells[at] = strings.TrimPrefix(cells[at]+"<br>"+text, "<br>")
		}
		if strings.Join(cells, "") == "" {
			return nil
		}
		return [][]string{cells}
	}}
}

// versionRows has a row for each range of releases of which a step expects something else.
func versionRows(s *scenario.Scenario, step scenario.Step, _ string) (rows [][]string) {
	for _, key := range slices.Sorted(maps.Keys(step.Except)) {
		versions, err := expectation.ParseRange(key)
		if err != nil {
			continue
		}
		var plain, named []string
		for _, choice := range registry.Choose(s.Engines, nil) {
			if choice.ID.Version == "" && versions.Covers(choice.ID) {
				text := describeFully(byDefault(step, choice))
				plain, named = append(plain, text), append(named, choice.Listed+": "+text)
			}
		}
		if plain = slices.Compact(plain); len(plain) > 1 {
			plain = named
		}
		rows = append(rows, []string{"`" + strings.ReplaceAll(key, "|", `\|`) + "`", describeFully(step.Except[key]), strings.Join(plain, "<br>")})
	}
	return rows
}

func byDefault(step scenario.Step, choice registry.Choice) scenario.Expectation {
	versions := map[engine.Family]string{
		engine.Helm3: helm3.Version(), engine.Helm4: helm4.Version(), engine.Flux: images.DefaultHelmController, engine.ArgoCD: images.DefaultArgoCD,
	}
	return expect.ForVersion(step, choice.Listed, versions[choice.ID.Family])
}

func describe(want scenario.Expectation) string {
	status := result.Judged
	if want.Status != "" {
		status = result.Status(want.Status)
	}
	var words []string
	if status != result.Judged || want.Claim+want.Reality != "" {
		words = append(words, report.Word(status, result.Claim(want.Claim), result.Reality(want.Reality)))
	}
	for _, id := range want.Findings {
		if id != "false-success" {
			words = append(words, "`"+id+"`")
		}
	}
	if want.EngineVersion != "" {
		words = append(words, "in versions "+want.EngineVersion)
	}
	return strings.Join(words, ", ")
}

// describeFully adds what becomes of single objects, since two releases often differ in nothing else.
func describeFully(want scenario.Expectation) string {
	parts := []string{describe(want)}
	for _, fact := range []struct {
		words   string
		objects []string
	}{{"ran", want.Ran}, {"never ran", want.NeverRan}, {"present", want.Present}, {"absent", want.Absent}} {
		if len(fact.objects) > 0 {
			parts = append(parts, fact.words+": "+strings.Join(fact.objects, ", "))
		}
	}
	return strings.TrimPrefix(strings.Join(parts, "; "), "; ")
}
