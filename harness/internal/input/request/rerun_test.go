package request

import (
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/script"
	"github.com/seatrial/seatrial/harness/scenario"
)

func TestARerunGivesTheSameValuesAndShowsNoSecret(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"a/Chart.yaml":       "1.0.0",
		"a/templates/s.yaml": "kind: Secret\nstringData: {pin: {{ .Values.pin | toString | sha256sum }}}",
	})
	first := prepared(t, Request{
		Charts: []string{"a"}, ValuesFiles: []string{"-"}, Stdin: strings.NewReader("{piped: sesame, replicas: 1}"),
		Set:       []string{"pin=440918273,replicas=2", "replicas=3", "note=two\nlines\n"},
		SetString: []string{"engine=postgres"}, SetJSON: []string{`{"auth": {"password": "sesame"}}`},
	}, "helm3").Trials[0]
	flags, err := first.ValueFlags(func(text string) bool { return text == "postgres" })
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Join(flags, " ")).To(And(ContainSubstring("--set=replicas=3"), Not(MatchRegexp("440918273|sesame|postgres|\n"))))
	g.Expect(first.ValueFlags(func(text string) bool { return text == "postgres" })).To(Equal(flags), "the files are used again")

	again := Request{Charts: []string{"a"}}
	lists := map[string]*[]string{"--values": &again.ValuesFiles, flagSet: &again.Set, flagSetString: &again.SetString, flagSetJSON: &again.SetJSON}
	for _, flag := range flags {
		name, argument, _ := strings.Cut(flag, "=")
		*lists[name] = append(*lists[name], argument)
	}
	g.Expect(prepared(t, again, "helm3").Trials[0].Script.Steps[0].Values).To(Equal(first.Script.Steps[0].Values))
	g.Expect(os.Stat(strings.TrimPrefix(again.Set[0], "@"))).To(HaveField("Mode()", fs.FileMode(0o600)))
}

func TestAMistakeInASettingQuotesNoValue(t *testing.T) {
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0"})
	for want, request := range map[string]Request{
		"--set password: key (not shown) has no value": {Set: []string{"password=open,sesame"}},
		"--set-json: unexpected end":                   {SetJSON: []string{`{"password": "sesame"`}},
		"--set: open absent: no such file":             {Set: []string{"@absent"}},
	} {
		request.Charts = []string{"a"}
		NewWithT(t).Expect(prepare(t, request)).Error().To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("sesame")))))
	}
}

func TestAWrittenScenarioGivesTheSameValuesAndHoldsNoCredential(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"a/Chart.yaml":       "1.0.0",
		"a/templates/s.yaml": "kind: Secret\nmetadata: {name: s}\nstringData: {a: {{ quote .Values.db.first }} }",
		"b/Chart.yaml":       "1.0.0",
		".seatrial.yaml": `apiVersion: seatrial/v1
rules:
  - prerequisites:
      - {chart: b, values: {auth: {password: needed-sesame}, size: small}}
      - manifests: [{apiVersion: v1, kind: Secret, metadata: {name: given}, stringData: {a: given-sesame}}]`,
	})
	c := prepared(t, Request{
		Charts: []string{"a"}, Set: []string{"db.first=440918273,db.port=5432", "replicas=2"}, SetString: []string{"auth.token=sesame,auth.mode=plain"},
		SetJSON: []string{`env=[{"name": "A", "value": "b"}, {"name": "DB_PASS", "value": "listed-sesame"}]`},
	}, "helm3")
	first := c.Trials[0]
	written, err := c.portable(first, ".")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.moveCredentials(first, written)).To(HaveLen(4))
	g.Expect(json.Marshal(written)).To(And(Not(MatchRegexp("sesame|440918273")), MatchRegexp("plain.*replicas=2.*small")))

	again, err := script.New(script.Files{Scenario: written})
	g.Expect(err).NotTo(HaveOccurred())
	for i, step := range first.Script.Steps {
		g.Expect(again.Steps[i].Values).To(Equal(step.Values))
		g.Expect(again.Steps[i].Objects.Refs()).To(Equal(step.Objects.Refs()))
	}
}

func TestARerunHidesWhatIsSecretInAnotherChartOfTheCheck(t *testing.T) {
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0", "b/Chart.yaml": "1.0.0", "b/templates/s.yaml": "kind: Secret\nstringData: {pin: {{ quote .Values.pin }}}"})
	c := prepared(t, Request{Charts: []string{"a", "b"}, Set: []string{"pin=440918273"}}, "helm3")
	NewWithT(t).Expect(c.Trials[0].ValueFlags(func(string) bool { return false })).To(ConsistOf(HavePrefix("--set=@")))
}

func TestAWrittenScenarioKeepsHelmsOrderOfTheSetFlags(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{"a/Chart.yaml": "1.0.0"})
	written := func(request Request) *scenario.Scenario {
		request.Charts = []string{"a"}
		c := prepared(t, request, "helm4")
		s, err := c.portable(c.Trials[0], ".")
		g.Expect(err).NotTo(HaveOccurred())
		return s
	}
	g.Expect(written(Request{Set: []string{"tag=1"}, SetString: []string{"tag=007"}})).To(And(HaveField("Set", BeEmpty()), HaveField("Values", HaveKeyWithValue("tag", "007"))))
	g.Expect(written(Request{Set: []string{"size=1"}, SetString: []string{"tag=007"}})).To(HaveField("Set", ConsistOf("size=1")))
}
