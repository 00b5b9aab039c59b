package gitops

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

const (
	fromCharts = "chart: {spec: {chart: web, version: 1.x, sourceRef: {kind: HelmRepository, name: charts}}}"
	web        = "https://charts.example.test/web 1.x"
	encrypted  = "ENC[AES256_GCM,data:c2VjcmV0,iv:aXY=,tag:dGFn,type:str]"
)

func chartRepository() string {
	return fluxSource("HelmRepository", "charts", "url: 'https://charts.example.test'")
}

// testdata/flux-build.yaml is what flux 2.8.8 printed in testdata/fleet for:
//
//	flux build kustomization root --dry-run --recursive --path cluster --kustomization-file root.yaml --local-sources GitRepository/flux-system/flux-system=.
func TestKustomizationsGiveWhatFluxBuildGives(t *testing.T) {
	r := open(t, nil)
	r.Expect(os.CopyFS(r.workspace.Root, os.DirFS("testdata/fleet"))).To(Succeed())
	theirs, _, err := r.workspace.Read("testdata/flux-build.yaml")
	r.Expect(err).NotTo(HaveOccurred())
	content := func(objects []checkout.Object) map[string][]any {
		all := map[string][]any{}
		for _, o := range objects {
			all[o.ID()] = []any{o.Object["spec"], o.Object["data"]}
		}
		delete(all, "Kustomization/flux-system/root")
		return all
	}
	r.Expect(content(r.read(".").Releases[0].Neighbors.Objects)).To(Equal(content(theirs)))
	r.Expect(r.list()).To(HaveExactElements(
		"shop: store/shop " + web + " {debug:false,host:shop.eu.example.test,metrics:true,replicas:3,size:large,tier:gold}",
	))
}

func TestEveryKindOfSourceGivesAChart(t *testing.T) {
	byRef := func(name, kind string) string { return helmRelease(name, "chartRef: {kind: "+kind+", name: "+name+"}") }
	byTemplate := func(name, kind, more string) string {
		return helmRelease(name, "chart: {spec: {sourceRef: {kind: "+kind+", name: "+name+"}, "+more+"}}")
	}
	r := open(t, files{"charts/own/Chart.yaml": "", "all.yaml": byTemplate("a", "HelmRepository", "chart: web, version: 2.0.0") +
		fluxSource("HelmRepository", "a", "type: oci, url: 'oci://registry.example.test/charts/', insecure: true") +
		byRef("b", "OCIRepository") + fluxSource("OCIRepository", "b", "url: 'oci://registry.example.test/b', ref: {tag: '1.0', semver: '>=2', semverFilter: rc}") +
		byRef("c", "OCIRepository") + fluxSource("OCIRepository", "c", "url: 'oci://registry.example.test/c', ref: {semver: '>=2', digest: 'sha256:00'}") +
		byRef("d", "HelmChart") + fluxSource("HelmChart", "d", "chart: web, sourceRef: {kind: HelmRepository, name: charts}") + chartRepository() +
		byTemplate("e", "GitRepository", "chart: ./charts/own") + fluxSource("GitRepository", "e", "url: '"+thisRepository+"', ref: {tag: v0}") +
		byTemplate("f", "GitRepository", "chart: deploy") + fluxSource("GitRepository", "f", "url: 'ssh://git@git.example.test/team/other'") +
		byTemplate("g", "GitRepository", "chart: deploy") + fluxSource("GitRepository", "g", "url: 'https://me:hunter2@git.example.test/team/third'"),
	})
	other := write(t, files{"deploy/Chart.yaml": ""})
	r.workspace.Mapped = map[string]string{"https://git.example.test/team/other.git": other}
	ref := func(want source.Ref) OmegaMatcher { return HaveField("Chart.Ref", want) }
	r.Expect(r.read("all.yaml").Releases).To(HaveExactElements(
		ref(source.Ref{Chart: "oci://registry.example.test/charts/web", Version: "2.0.0", PlainHTTP: true}),
		ref(source.Ref{Chart: "oci://registry.example.test/b", Version: ">=2", TagFilter: "rc"}),
		ref(source.Ref{Chart: "oci://registry.example.test/c", Tag: "sha256:00"}),
		ref(source.Ref{Chart: "web", Repo: "https://charts.example.test"}),
		ref(source.Ref{Chart: filepath.Join(r.workspace.Root, "charts/own")}),
		ref(source.Ref{Chart: filepath.Join(other, "deploy")}),
		HaveField("Chart.Absent", MatchError(And(ContainSubstring("--gitops-source"), Not(ContainSubstring("hunter2"))))),
	))
}

func TestSettingsHoldNoClusterAndNoAccount(t *testing.T) {
	r := open(t, files{"all.yaml": chartRepository() + helmRelease("ns/app", fromCharts+`, targetNamespace: there, timeout: 1m, upgrade: {timeout: 20m},
		driftDetection: {mode: enabled}, kubeConfig: {secretRef: {name: production}}, serviceAccountName: admin`)})
	r.Expect(r.read(".").Releases).To(ConsistOf(And(
		HaveField("ReleaseName", "there-app"), HaveField("Namespace", "there"), HaveField("Timeout", 20*time.Minute),
		HaveField("Settings.HelmRelease", MatchJSON(`{"timeout": "1m", "upgrade": {"timeout": "20m"}, "driftDetection": {"mode": "enabled"}}`)),
	)))
}

func twoClusters() files {
	all := files{
		"base/kustomization.yaml": "resources: [release.yaml]",
		"base/release.yaml":       chartRepository() + helmRelease("app", fromCharts+", values: {host: '${HOST}', key: '${KEY}', size: '${SIZE:=small}'}"),
	}
	for _, name := range []string{"eu", "us"} {
		all["clusters/"+name+"/apps.yaml"] = kustomization("flux-system/apps",
			"path: ./base, targetNamespace: ns, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}, {kind: Secret, name: vars}]}")
		all["clusters/"+name+"/vars.yaml"] = object("v1", "ConfigMap", "flux-system/vars", "data: {HOST: "+name+"}")
		all["clusters/"+name+"/vars.sops.yaml"] = object("v1", "Secret", "flux-system/vars", "stringData: {KEY: '"+encrypted+"'}\nsops: {}")
	}
	return all
}

func TestFilesAsEditorsSaveThemGiveTheSameReleases(t *testing.T) {
	saved := twoClusters()
	for name, text := range maps.Clone(saved) {
		saved[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	r := open(t, saved)
	r.Expect(r.list()).To(Equal(open(t, twoClusters()).list()))
}

func TestDependenciesComeInOrder(t *testing.T) {
	r := open(t, files{"all.yaml": chartRepository() + helmRelease("ns/a", fromCharts+", dependsOn: [{name: b}, {name: c, namespace: other}]") +
		helmRelease("ns/b", fromCharts+", dependsOn: [{name: c, namespace: other}]") + helmRelease("other/c", fromCharts)})
	r.Expect(r.read(".").Releases[0].Prerequisites()).To(HaveExactElements(HaveField("Name", "c"), HaveField("Name", "b")))
}

func TestTheRootOfACopyWithoutGitIsWhereItsPathsStart(t *testing.T) {
	g, root := NewWithT(t), write(t, twoClusters())
	for _, path := range []string{".", "clusters/eu", "clusters/eu/apps.yaml"} {
		g.Expect(RootOf(t.Context(), filepath.Join(root, path))).To(Equal(root), path)
	}
	root = write(t, files{"a/b/kustomization.yaml": "resources: [../../base]", "base/kustomization.yaml": "resources: []"})
	g.Expect(RootOf(t.Context(), filepath.Join(root, "a/b"))).To(Equal(root))
}
