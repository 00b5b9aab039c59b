package request

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func helmRelease(name, chart, more string) string {
	return fmt.Sprintf("---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: %s, namespace: shop}\n"+
		"spec: {chart: {spec: {chart: ./%s, sourceRef: {kind: GitRepository, name: flux-system}}}, %s}\n", name, chart, more)
}

func here() Request { return Request{GitOps: GitOps{Path: "."}} }

func TestAPlanHasTheDefinitionsNamesValuesAndSettings(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"web/Chart.yaml": "1.0.0", "flux.yaml": helmRelease("own", "web", "releaseName: named, timeout: 9m, values: {a: 1, b: 1, c: 1}"),
		".seatrial.yaml": "{apiVersion: seatrial/v1, rules: [{chart: own, values: {b: 2}}]}",
	})
	request := here()
	request.Set = []string{"c=3"}
	planned := prepared(t, request).Trials[0].Script
	g.Expect(*planned).To(And(HaveField("Release", "named"), HaveField("Namespace", "shop")))
	g.Expect(planned.Steps).To(HaveEach(And(
		HaveField("Values.JSON", MatchJSON(`{"a": 1, "b": 2, "c": 3}`)), HaveField("Settings.HelmRelease", MatchJSON(`{"timeout": "9m"}`)), HaveField("Timeout", 9*time.Minute),
	)))
}

func TestChangedReleasesUpgradeFromTheMergeBase(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{
		"web/Chart.yaml": "1.0.0", "db/Chart.yaml": "1.0.0",
		"flux.yaml": helmRelease("bumped", "db", "timeout: 1m") + helmRelease("tuned", "web", "values: {a: 1}") + helmRelease("same", "web", "") + helmRelease("gone", "web", ""),
	})
	for _, line := range []string{"init -b main", "add .", "commit -m base", "checkout -b work"} {
		git(t, line)
	}
	request := here()
	request.Changed = true
	g.Expect(prepared(t, request).Trials).To(BeEmpty())

	write(t, map[string]string{
		"db/Chart.yaml": "2.0.0",
		"flux.yaml":     helmRelease("bumped", "db", "timeout: 2m") + helmRelease("tuned", "web", "values: {a: 2}") + helmRelease("same", "web", "interval: 1h") + helmRelease("new", "web", ""),
	})
	c := prepared(t, request)
	g.Expect(c.runs()).To(HaveExactElements("gone (removed) on flux", "bumped on flux", "bumped from 1.0.0 on flux", "new on flux", "tuned on flux", "tuned from 1.0.0 on flux"))
	var deployed []string
	for _, trial := range c.Trials[1:] {
		for _, step := range trial.Script.Steps[:2] {
			deployed = append(deployed, fmt.Sprintf("%s %s%s", step.Chart.Version, step.Values, step.Settings.HelmRelease))
		}
	}
	g.Expect(deployed).To(HaveExactElements(
		`2.0.0 {}{"timeout":"2m"}`, `2.0.1 {}{"timeout":"2m"}`, `1.0.0 {}{"timeout":"1m"}`, `2.0.0 {}{"timeout":"2m"}`,
		"1.0.0 {}", "1.0.1 {}",
		`1.0.0 {"a":2}`, `1.0.1 {"a":2}`, `1.0.0 {"a":1}`, `1.0.0 {"a":2}`,
	))
	g.Expect(c.Trials[0].Script.Steps[1].Retires).To(BeTrue())
	g.Expect(c.Trials[1].Command).To(HaveExactElements("check", "--only=bumped", "--upgrade-from=merge-base"))
}
