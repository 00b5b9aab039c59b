package gitops

import (
	"testing"

	. "github.com/onsi/gomega"
)

const operator = "fluxcd.controlplane.io/v1"

func resourceSet(inputs, name, values string) string {
	return object(operator, "ResourceSet", "set", "spec:\n  "+inputs+`
  resources:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      metadata:
        name: `+name+`
        namespace: ns
      spec:
        `+fromCharts+`
        values:
          a: `+values)
}

func inputProvider(name, spec string) string {
	return object(operator, "ResourceSetInputProvider", name, "spec: {"+spec+"}")
}

func TestAResourceSetMakesAReleaseForEachInput(t *testing.T) {
	r := open(t, files{"all.yaml": chartRepository() + inputProvider("more", "type: Static, defaultValues: {team: Blue Sky, size: 3}") + resourceSet(
		"inputs: [{team: red, size: 1}, {team: red, size: 2}]\n  inputsFrom: [{name: more}]", "<< inputs.team | slugify >>", "<< inputs.size >>")})
	r.Expect(r.list()).To(ConsistOf("red: ns/red "+web+" {a:1}", "blue-sky: ns/blue-sky "+web+" {a:3}"))
}

func TestAResourceSetPermutesItsProviders(t *testing.T) {
	r := open(t, files{"all.yaml": chartRepository() + inputProvider("the-size", "type: Static, defaultValues: {size: 3}") + resourceSet(
		"inputs: [{team: red}, {team: blue}]\n  inputsFrom: [{name: the-size}]\n  inputStrategy: {name: Permute}", "<< inputs.set.team >>", "<< inputs.the_size.size >>")})
	r.Expect(r.list()).To(ConsistOf("red: ns/red "+web+" {a:3}", "blue: ns/blue "+web+" {a:3}"))
}

func TestAResourceSetThatCannotBeExpandedSaysWhy(t *testing.T) {
	for inputs, want := range map[string]string{
		"inputs: [{other: 1}]":         `no entry for key "team"`,
		"inputsFrom: [{name: pulls}]":  "is of the type GitHubPullRequest",
		"inputsFrom: [{name: absent}]": "no ResourceSetInputProvider that matches absent",
	} {
		r := open(t, files{"all.yaml": chartRepository() + inputProvider("pulls", "type: GitHubPullRequest") + resourceSet(inputs, "<< inputs.team >>", "1")})
		r.Expect(r.problems(".")).To(ConsistOf(ContainSubstring(want)), inputs)
	}
}

func TestAnArtifactHoldsTheFolderThatIsPushedToIt(t *testing.T) {
	all := files{
		"cluster/all.yaml": fluxSource("OCIRepository", "apps", "url: 'oci://registry.example.test/team/apps'") +
			object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "apps", "spec: {path: ./, targetNamespace: shop, sourceRef: {kind: OCIRepository, name: apps}}"),
		"deploy/web.yaml": chartRepository() + helmRelease("web", fromCharts),
	}
	r := open(t, all)
	r.Expect(r.problems(".")).To(ConsistOf(ContainSubstring("does not download manifests")))
	r.Expect(r.list()).To(ContainElement("web: /web "+web+" {}"), "nothing that is at hand applies it, so it stands by itself")

	all[".github/workflows/push.yaml"] = "run: |\n  flux push artifact oci://${{ env.REGISTRY }}/apps:$(git rev-parse HEAD) \\\n    --path=\"./deploy\" --source=x"
	r = open(t, all)
	r.Expect(r.list()).To(ConsistOf("web: shop/web " + web + " {}"))
}
