package kubectl

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk/sdktest"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
)

const testHook = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook, annotations: {helm.sh/hook: test}}\n"

func TestHooksAreAppliedAndNothingIsPruned(t *testing.T) {
	g, r := NewWithT(t), sdktest.Open(t, Definition(), sdktest.Settings, serverSide)
	r.Files["templates/hook.yaml"] = testHook
	g.Expect(r.Claim(result.Install, "red")).To(Equal(result.Succeeded))
	g.Expect(r.Manifest(t.Context())).To(HaveLen(2))
	g.Expect(r.Server.Names("ns", "Secret")).To(BeEmpty(), "no release is stored")

	delete(r.Files, "templates/hook.yaml")
	g.Expect(r.Claim(result.Upgrade, "blue")).To(Equal(result.Succeeded))
	g.Expect(r.Color()).To(Equal("blue"))
	g.Expect(r.Take(t.Context(), result.Test, "")).To(HaveField("Unsupported", Not(BeEmpty())))

	g.Expect(r.Claim(result.Uninstall, "blue")).To(Equal(result.Succeeded))
	g.Expect(r.Color()).To(BeNil())
	g.Expect(r.Server.Get("ns", "ConfigMap/hook")).NotTo(BeNil())
}

func TestAnObjectOfAnUnknownKindFailsAfterTheRestIsApplied(t *testing.T) {
	g, r := NewWithT(t), sdktest.Open(t, Definition(), sdktest.Settings, serverSide)
	r.Files["templates/a.yaml"] = "apiVersion: example.test/v1\nkind: Widget\nmetadata: {name: a}\n"
	g.Expect(r.Take(t.Context(), result.Install, "red")).To(And(HaveField("Claim", result.Failed), HaveField("Message", ContainSubstring(`no matches for kind "Widget"`))))
	g.Expect(r.Color()).To(Equal("red"))
}

func TestAServerErrorIsNoClaim(t *testing.T) {
	r := sdktest.Open(t, Definition(), sdktest.Settings, serverSide)
	r.RefuseWrites("configmaps", "etcdserver: leader changed")
	NewWithT(t).Expect(r.Take(t.Context(), result.Install, "")).Error().To(MatchError(ContainSubstring("leader changed")))
}

func TestTheChartIsRenderedAsByHelmTemplate(t *testing.T) {
	r := sdktest.Open(t, Definition(), `# {{ .Release.IsInstall }} {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "example.test/v1" }}`+"\n"+sdktest.Settings)
	r.Files["crds/a.yaml"], r.Files["templates/hook.yaml"] = "kind: CustomResourceDefinition", testHook
	crds, templates, err := template(r.Packed(""), chart.Capabilities{Kubernetes: "v1.33.4", APIVersions: []string{"example.test/v1"}})
	NewWithT(t).Expect(crds+templates, err).To(MatchRegexp(`(?s)CustomResourceDefinition.*# true v1.33.4 true.*name: settings.*name: hook`))
}

func TestAnErrorLeavesOutThePatchThatItQuotes(t *testing.T) {
	quoting := errors.New("error when applying patch:\n{\"data\":{\"password\":\"aHVudGVyMg==\"}}\nto:\nName: \"db\"\nfor: \"STDIN\": field is immutable")
	NewWithT(t).Expect(tidy(quoting, nil, errors.New("another"))).To(MatchError("field is immutable\nanother"))
}
