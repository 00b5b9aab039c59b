package scenariofile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/scenario"
)

const sound = `apiVersion: seatrial/v1
name: sound
description: café
chart: app
engines: [helm3+nowait, flux]
steps:
  - install: {values: {a: 1}}
    expect:
      claim: stuck
      findings: [probe-failing]
      order: [Job/seed completed]
    except:
      flux: {neverRan: [Job/seed]}
  - uninstall:
`

const chartFile = "{apiVersion: v2, name: app, version: 1.0.0}"

func parse(text string) ([]*scenario.Scenario, error) {
	return Parse("s.yaml", []byte(text), fstest.MapFS{"app/Chart.yaml": {Data: []byte(chartFile)}})
}

func TestAMistakeIsToldWithItsLineAndTheNearestWord(t *testing.T) {
	for _, test := range [][3]string{
		{"engines:", "engine:", `s.yaml:5: unknown key "engine": did you mean "engines"?`},
		{"- install:", "- instal:", `s.yaml:7: unknown key "instal": did you mean "install"?`},
		{"neverRan", "neverran", `s.yaml:13: unknown key "neverran": did you mean "neverRan"?`},
		{"helm3+nowait", "argo", `s.yaml:5: unknown engine "argo": did you mean "argocd"?`},
		{"+nowait", "+nowait+jobs", `s.yaml:5: helm3 options "nowait" and "jobs" exclude each other`},
		{"stuck", "succeedd", `s.yaml:9: unknown claim "succeedd": did you mean "succeeded"?`},
		{"probe-failing", "probe-failed", `s.yaml:10: unknown finding "probe-failed": did you mean "probe-failing"?`},
		{"seed completed", "seed complete", `s.yaml:11: unknown verb "complete": did you mean "completed"?`},
		{"[Job/seed]", "[seed]", `s.yaml:13: "seed" must be a kind and a name, such as Job/seed`},
		{"[Job/seed]", "Job/seed", `s.yaml:13: neverRan must be a list, such as [a, b]`},
		{"      flux:", "      flux-model:", `s.yaml:13: engine "flux-model" is not among this scenario's engines: did you mean "flux"?`},
		{"{neverRan: [Job/seed]}", "{}", `s.yaml:13: what to expect is missing`},
		{"seatrial/v1", "seatrial/v2", `s.yaml:1: unknown apiVersion "seatrial/v2": did you mean "seatrial/v1"?`},
		{"name: sound\n", "", `s.yaml:1: name is missing`},
		{"chart: app", "chart: absent", `s.yaml:4: chart absent: there is nothing at absent`},
		{"description: café", "patience: 10", `s.yaml:3: patience must be a time with its unit, such as 30s or 5m, not "10"`},
		{"description: café", "name: twice", `s.yaml:3: key "name" is given twice, here and at line 2`},
		{"café", "caf\xe9", `s.yaml:3: this is not UTF-8, nor UTF-16 with a byte-order mark: save the file as UTF-8`},
		{"- uninstall:", "- rollback:", `s.yaml:14: rollback needs an upgrade before it`},
		{"- uninstall:", "- install:", `s.yaml:14: the release is installed already: use upgrade, or uninstall first`},
		{"  - uninstall:", "    uninstall:", `s.yaml:7: a step has one action, and this one has [install uninstall]: start each with a dash`},
		{"{a: 1}", "&loop {a: *loop}", `s.yaml:7: nested deeper than the limit of 100, or an anchor holds itself`},
	} {
		NewWithT(t).Expect(parse(strings.Replace(sound, test[0], test[1], 1))).Error().To(MatchError(test[2]))
	}
}

func TestIndentationThatCannotBeSeenIsNamed(t *testing.T) {
	g := NewWithT(t)
	for blank, name := range map[string]string{"\t": "tab", "\u00a0": "no-break space"} {
		g.Expect(parse(strings.Replace(sound, "      findings:", blank+"     findings:", 1))).
			Error().To(MatchError(HaveSuffix("line 10 is indented with a " + name + ", and YAML needs plain spaces")))
	}
	g.Expect(parse(strings.Replace(sound, "[probe-failing]", "a: b", 1))).
		Error().To(MatchError("s.yaml:10: mapping values are not allowed in this context"))
}

func TestAllMistakesAreToldTogether(t *testing.T) {
	NewWithT(t).Expect(parse(strings.NewReplacer("stuck", "stuk", "order:", "ordr:", "helm3", "helm").Replace(sound))).
		Error().To(MatchError(And(ContainSubstring("stuk"), ContainSubstring("ordr"), ContainSubstring(`"helm"`))))
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	g := NewWithT(t)
	want, err := parse(sound)
	g.Expect(err).NotTo(HaveOccurred())
	windows := strings.ReplaceAll(sound, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(windows)
	merged := strings.Replace(sound, "      claim: stuck", "      <<: {claim: failed}\n      claim: stuck", 1)
	for _, text := range []string{windows, "\ufeff" + sound, little, big, "---\n" + sound + "---\n# end\n", merged} {
		g.Expect(parse(text)).To(Equal(want))
	}
}

func TestValuesMeanWhatTheyMeanInHelm(t *testing.T) {
	g := NewWithT(t)
	text := strings.Replace(sound, "{a: 1}", `{a: {b: null, big: 9007199254740993}, flag: yes, text: "yes", day: 2020-01-02}`, 1)
	scenarios, err := parse(text + "values: {a: {b: 1, kept: true}}\n")
	g.Expect(err).NotTo(HaveOccurred())
	planned, err := script.New(script.Files{Scenario: scenarios[0]})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(planned.Steps[0].Values.JSON)).To(Equal(`{"a":{"b":null,"big":9007199254740993,"kept":true},"day":"2020-01-02","flag":true,"text":"yes"}`))
}

func TestAliasesCannotBlowUp(t *testing.T) {
	text := "a0: &a0 [x]\n"
	for i := 1; i < 30; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	NewWithT(t).Expect(parse(text)).Error().To(MatchError(ContainSubstring("more than the limit")))
}

func TestAFolderGivesItsScenariosAndNotItsCharts(t *testing.T) {
	g := NewWithT(t)
	folder := filepath.Join(t.TempDir(), "my tests")
	g.Expect(os.CopyFS(folder, fstest.MapFS{
		"app/Chart.yaml": {Data: []byte(chartFile)},
		"one.YML":        {Data: []byte(sound)},
		"more/two.yaml":  {Data: []byte(strings.NewReplacer("sound", "two", "chart: app", "chart: ../app").Replace(sound))},
		".hidden/x.yaml": {Data: []byte("not: a scenario")},
	})).To(Succeed())
	g.Expect(Load(folder, filepath.Join(folder, "one.YML"))).To(ConsistOf(HaveField("Name", "sound"), HaveField("Name", "two")))
	g.Expect(Load(filepath.Join(folder, "app"))).Error().To(MatchError(ContainSubstring("holds no scenario")))

	copied := filepath.Join(folder, "copy.yaml")
	g.Expect(os.WriteFile(copied, []byte(sound), 0o600)).To(Succeed())
	g.Expect(Load(folder)).Error().To(MatchError(ContainSubstring("two scenarios are named sound")))
	g.Expect(os.WriteFile(copied, []byte(strings.Replace(sound, "chart: app", "chart: ap", 1)), 0o600)).To(Succeed())
	g.Expect(Load(copied)).Error().To(MatchError(MatchRegexp(`copy.yaml:4: chart ap: .* did you mean "app"\?`)))
}
