package lint

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/request"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

type stockCluster struct{}

func (stockCluster) Kubernetes(context.Context) (string, error) { return "v1.34.3", nil }

// lintRepository takes the files of a GitOps repository beside its charts web and db, and the arguments of --gitops-var.
func lintRepository(t *testing.T, files map[string]string, vars ...string) (*request.Prepared, *result.Report) {
	g, all := NewWithT(t), fstest.MapFS{}
	for _, name := range []string{"web", "db"} {
		files[name+"/Chart.yaml"] = "{apiVersion: v2, version: 1.0.0, name: " + name + "}"
	}
	for name, text := range files {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	g.Expect(os.CopyFS(".", all)).To(Succeed())
	asked := request.Request{FailOn: "error", GitOps: request.GitOps{Path: ".", Vars: vars}}
	prepared, err := request.Prepare(t.Context(), asked, trial.Options{}, stockCluster{}, report.NewProgress(nil))
	g.Expect(err).NotTo(HaveOccurred())
	found, err := Report(t.Context(), prepared, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return prepared, found
}

func helmRelease(name, chart, more string) string {
	return fmt.Sprintf("---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: %s, namespace: shop}\n"+
		"spec: {chart: {spec: {chart: ./%s, sourceRef: {kind: GitRepository, name: flux-system}}}, %s}\n", name, chart, more)
}

func TestWhatAReleaseNeedsComesBeforeIt(t *testing.T) {
	g := NewWithT(t)
	c, found := lintRepository(t, map[string]string{
		"web/templates/pod.yaml": `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: web, env: [
  {name: A, valueFrom: {secretKeyRef: {name: vault, key: token}}}]}]}}`,
		"flux.yaml": helmRelease("web", "web", "dependsOn: [{name: xdb}]") + helmRelease("xdb", "db", "values: {size: 2}") + `---
{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: vault, namespace: shop}, spec: {dataFrom: [{}]}}
---
{apiVersion: v1, kind: Secret, metadata: {name: unused, namespace: shop}}`,
	})
	g.Expect(c.Trials[0].Script.Steps[:3]).To(HaveExactElements(
		And(HaveField("Action", result.Apply), HaveField("Name", "xdb"), HaveField("Values.JSON", MatchJSON(`{"size": 2}`))),
		HaveField("Objects", ConsistOf(HaveField("Body.Object", HaveKeyWithValue("data", HaveKey("token"))))),
		HaveField("Action", result.Install),
	))
	g.Expect(c.Notes).To(ContainElement("web: placeholders stand for the encrypted or external values of Secret/vault."))
	g.Expect(found.Runs[0].Steps).To(HaveEach(HaveField("Findings", BeEmpty())))
}

func TestNoSecretOfTheRepositoryReachesAReport(t *testing.T) {
	g := NewWithT(t)
	_, found := lintRepository(t, map[string]string{
		"web/templates/a.yaml": `{{ fail (print "refused: " .Values.first " and " .Values.second) }}`,
		"apps/flux.yaml": helmRelease("web", "web", "values: {second: '${SECOND}'}, valuesFrom: [{kind: Secret, name: own}]") +
			"---\n{apiVersion: v1, kind: Secret, metadata: {name: own, namespace: shop}, stringData: {values.yaml: 'first: Zq7-from-a-file'}}",
		"root.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n" +
			"spec: {path: ./apps, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}}",
	}, "SECOND=Xk4-from-a-flag")
	g.Expect(json.Marshal(found)).To(And(ContainSubstring("refused: "), Not(ContainSubstring("Zq7-from")), Not(ContainSubstring("Xk4-from"))))
	_, file, _ := strings.Cut(found.Runs[0].Rerun, "--gitops-var=@")
	g.Expect(os.ReadFile(file)).To(BeEquivalentTo("SECOND=Xk4-from-a-flag\n"))
}
