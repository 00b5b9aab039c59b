package gitops

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// fleet is sound: a cluster of each tool, with a release each, and one more that does not change.
func fleet() files {
	return files{
		"cluster/apps.yaml": `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: apps
  namespace: flux-system
spec:
  path: ./apps/eu
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  patches:
    - target: {kind: HelmRelease}
      patch: |
        - {op: add, path: /spec/maxHistory, value: 3}
`,
		"cluster/other.yaml": kustomization("flux-system/other", "path: ./other"),
		"other/all.yaml":     chartRepository() + helmRelease("other/steady", fromCharts),
		"apps/eu/kustomization.yaml": `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
patches:
  - path: size.yaml
`,
		"apps/eu/size.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: shop}
spec:
  upgrade:
    force: true
`,
		"apps/base/kustomization.yaml": "resources:\n  - release.yaml\n  - source.yaml\n",
		"apps/base/release.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
  namespace: shop
spec:
  interval: 1h
  chartRef: {kind: OCIRepository, name: shop}
  install:
    crds: Create
  values:
    alert: "{{ $labels.pod }}"
`,
		"apps/base/source.yaml": `apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: shop, namespace: shop}
spec:
  url: oci://registry.example.test/shop
  ref:
    tag: "1.0"
`,
		"argo/app.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: blog
spec:
  destination: {namespace: blog}
  source:
    repoURL: https://charts.example.test
    chart: web
    helm:
      valuesObject: {a: 1}
`,
		"argo/set.yaml": `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: wikis}
spec:
  generators:
    - list:
        elements: [{env: eu}]
  template:
    metadata:
      name: "{{env}}-wiki"
    spec:
      destination: {namespace: wiki}
      source:
        repoURL: https://charts.example.test
        chart: web
        helm: {values: "a: 1"}
`,
	}
}

func (r *repository) problems(path string) (texts []string) {
	r.t.Helper()
	for _, one := range r.read(path).Releases {
		if one.Problem != nil {
			texts = append(texts, one.Problem.Error())
		}
	}
	return texts
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	sound := open(t, fleet())
	sound.Expect(sound.list()).To(HaveLen(4))
	sound.Expect(sound.problems(".")).To(BeEmpty())

	for file, edits := range map[string][]struct{ right, wrong, want string }{
		"apps/base/release.yaml": {
			{"  values:", "  value:", `11: unknown field "spec.value": did you mean "values"?`},
			{"  values:", "  Values:", `11: unknown field "spec.Values"`},
			{"  values:", "values:", `11: unknown field "values": check its spelling and its indentation`},
			{"  values:\n    alert:", "  values:\n  - alert:", "11: spec.values must be a mapping"},
			{"    crds:", "    crd:", `10: unknown field "spec.install.crd"`},
			{"crds: Create", "crds: create", "10: spec.install.crds must be one of"},
			{"interval: 1h", "interval: 1d", "7: spec.interval must be a time"},
			{"  install:", "  values: {}\n  install:", `12: key "values" is given twice`},
			{"  install:", "\tinstall:", "9: "},
			{"  install:", " install:", "9: "},
			{`"{{ $labels.pod }}"`, "{{ .Release.Name }}", "12: "},
			{"kind: HelmRelease", "Kind: HelmRelease", `2: unknown field "Kind"`},
			{"  name: shop", "  nam: shop", `4: unknown field "metadata.nam"`},
			{"{{ $labels.pod }}", "caf\xe9", "12: this is not UTF-8"},
		},
		"apps/eu/size.yaml": {{"force:", "froce:", `6: unknown field "spec.upgrade.froce"`}},
		"apps/base/source.yaml": {
			{"tag:", "tga:", `7: unknown field "spec.ref.tga"`},
			{`"1.0"`, "1.5", "7: spec.ref.tag must be text"},
			{"kind: OCIRepository", "kind: OciRepository", `2: unknown kind "OciRepository"`},
			{"source.toolkit", "helm.toolkit", `1: unknown apiVersion`},
		},
		"apps/eu/kustomization.yaml": {
			{"resources:", "resource:", `3: unknown field "resource"`},
			{"- path:", "- pth:", `6: unknown field "patches[0].pth"`},
			{"../base", "../bsae", "4: there is no ../bsae"},
			{"kind: Kustomization", "kind: Kustomisation", "2: unknown kind"},
			{"patches:", " patches:", "5: "},
		},
		"apps/base/kustomization.yaml": {{"resources:", "resorces:", "1: unknown field"}},
		"cluster/apps.yaml": {
			{"  path:", "  paht:", `7: unknown field "spec.paht"`},
			{"sourceRef", "sourceref", `9: unknown field "spec.sourceref"`},
			{"kind: GitRepository", "kind: GitRepo", "9: spec.sourceRef.kind must be one of"},
			{"kind: Kustomization", "kind: Kustomisation", "2: unknown kind"},
			{"toolkit.fluxcd.io/v1", "config.k8s.io/v1beta1", "1: unknown apiVersion"},
			{"fluxcd.io/v1", "fluxcd.io/v2", "1: unknown apiVersion"},
			{"prune: true", "prune: true\n    wait: true", "9: "},
			{"kind: HelmRelease", "kind: Helmrelease", "11: unknown kind"},
			{"maxHistory", "maxHistroy", `13: unknown field "spec.maxHistroy"`},
		},
		"argo/app.yaml": {
			{"valuesObject", "valueObject", `11: unknown field "spec.source.helm.valueObject"`},
			{"valuesObject", "values", "11: spec.source.helm.values must be text"},
			{"  source:", "  sorce:", "7: unknown field"},
			{"kind: Application", "kind: Applicatio", "2: unknown kind"},
			{"kind: Application", "kind: App", "2: unknown kind"},
			{"kind: Application\n", "", "1: kind is missing"},
			{"argoproj.io/v1alpha1\nkind: Application", "argproj.io/v1alpha1\nkind: App", "2: unknown kind"},
			{"argoproj.io", "argocd.io", "1: unknown apiVersion"},
			{"v1alpha1", "v1", "1: unknown apiVersion"},
			{"apiVersion", "apiversion", "1: unknown field"},
			{"metadata", "metdata", "3: unknown field"},
			{"name: blog", "name: {{ name }}", "4: "},
			{"{a: 1}\n", "{a: 1}\napiVersion: v1\nkind: Namespace\nmetadata: {name: blog}\n", `12: key "apiVersion" is given twice`},
		},
		"argo/set.yaml": {
			{`"{{env}}-wiki"`, "{{env}}-wiki", "10: "},
			{"        chart:", "        {{- if .big }}\n        chart:", "15: "},
			{"generators", "generator", "5: unknown field"},
			{"elements", "element", `7: unknown field "spec.generators[0].list.element"`},
			{"{values:", "{value:", `16: unknown field "spec.template.spec.source.helm.value"`},
			{"kind: ApplicationSet", "kind: Applicationset", "2: unknown kind"},
			{"{env: eu}", "{env: eu, size: 2}", "7: size of a list's element must be text"},
		},
	} {
		for _, edit := range edits {
			t.Run(file+" "+edit.wrong, func(t *testing.T) {
				all := fleet()
				all[file] = strings.Replace(all[file], edit.right, edit.wrong, 1)
				r := open(t, all)
				named := ContainElement(ContainSubstring(file + ":" + edit.want))
				r.Expect(r.problems(".")).To(named)
				if !strings.HasPrefix(file, "argo/") {
					r.Expect(r.problems("apps")).To(named, "a path that it applies")
				}
			})
		}
	}
}

func TestWhatIsNoDefinitionRaisesNoAlarm(t *testing.T) {
	all := fleet()
	app := all["argo/app.yaml"]
	maps.Copy(all, files{
		"roles/argo/templates/app.yaml": strings.Replace(app, "blog", "{{ name }}", 1),
		"generate/app.yaml":             strings.Replace(app, "blog", "{{ .Values.name }}", 1),
		"generate/set.yaml":             "{{- if .Values.enabled }}\n" + all["argo/set.yaml"] + "{{- end }}\n",
		".github/workflows/ci.yaml":     app + "  - [",
		"docs/guide.md":                 app + "  - [",
		"Taskfile.yaml":                 "tasks:\n  apply:\n    cmds:\n      - |\n        " + strings.ReplaceAll(app, "\n", "\n        "),
		"renovate.json":                 `{"flux": {"groups": ["helm.toolkit.fluxcd.io"]}}`,
		"argo/others.yaml": object("app.k8s.io/v1beta1", "Application", "a", "spec: {descriptor: {}}") +
			object("argoproj.io/v1alpha1", "Rollout", "b", "spec: {template: {}}") +
			object("argoproj.io/v1alpha1", "AppProject", "c", "spec: {destinations: []}") +
			object("helm.cattle.io/v1", "HelmChart", "d", "spec: {chart: web, repo: x}") +
			object("s3.aws.upbound.io/v1beta1", "Bucket", "e", "spec: {forProvider: {}}") +
			object("infra.contrib.fluxcd.io/v1alpha2", "Terraform", "f", "spec: {path: ., sourceRef: {name: x}}"),
	})
	r := open(t, all)
	r.Expect(r.list()).To(Equal(open(t, fleet()).list()))
}

func TestTheFieldsOfOlderAndNewerVersionsAreKnown(t *testing.T) {
	r := open(t, files{"all.yaml": chartRepository() +
		object("helm.toolkit.fluxcd.io/v2beta1", "HelmRelease", "old", "spec: {"+fromCharts+", postRenderers: [{kustomize: {patchesJson6902: []}}]}") +
		object("source.toolkit.fluxcd.io/v1beta2", "GitRepository", "old", "spec: {url: x, gitImplementation: go-git}") +
		helmRelease("new", "chart: {kind: OCIRepository, spec: {url: 'oci://registry.example.test/web', ref: {tag: v1}}}"),
	})
	r.Expect(r.list()).To(HaveExactElements("new: /new oci://registry.example.test/web v1 {}", "old: /old "+web+" {}"))
}

func TestEveryMisspeltFieldIsNamed(t *testing.T) {
	field := regexp.MustCompile(`\b([a-zA-Z]{3,}):\s`)
	isFree := []string{"alert", "env", "value"} // keys of values, of an element and of a JSON patch
	for file, text := range fleet() {
		for _, at := range field.FindAllStringSubmatchIndex(text, -1) {
			line := 1 + strings.Count(text[:at[2]], "\n")
			if slices.Contains(isFree, text[at[2]:at[3]]) || strings.Contains(strings.Split(text, "\n")[line-1], "op: add") {
				continue
			}
			all := fleet()
			all[file] = text[:at[3]] + "x" + text[at[3]:]
			r := open(t, all)
			r.Expect(r.problems(".")).To(ContainElement(ContainSubstring("%s:%d: ", file, line)), all[file])
		}
	}
}
