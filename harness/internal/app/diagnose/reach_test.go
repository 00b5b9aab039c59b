package diagnose_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

// applicationFor names its destination, and has a Secret that gives that name to a server, unless that is empty.
func (c *cluster) applicationFor(name, server string) {
	c.Put("prod", fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop},
  spec: {destination: {name: %s, namespace: prod}}, status: {controllerNamespace: argocd, %s}}`, name, synced("Healthy")))
	c.create(deployment("shop"))
	if server != "" {
		c.Put("argocd", fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: cluster, labels: {argocd.argoproj.io/secret-type: cluster}},
  stringData: {name: %s, server: %q}}`, name, server))
	}
}

func TestAClusterSecretSaysWhichClusterANameMeans(t *testing.T) {
	local := answers(result.Succeeded, result.Healthy)
	remote := answers(result.Succeeded, "", finding("could-not-see", result.Inconclusive, saying("is another cluster")))
	for given, want := range map[[2]string]OmegaMatcher{
		{"hub", inCluster + "/"}: local, {"in-cluster", ""}: local,
		{"edge", "https://edge.invalid"}: remote, {"in-cluster", "https://edge.invalid"}: remote, {"unknown", ""}: remote,
	} {
		c := newCluster(t)
		c.applicationFor(given[0], given[1])
		NewWithT(t).Expect(c.step()).To(want, "%v", given)
	}
}

func TestANameThatCannotBeLookedUpIsNotSaidToBeAnotherCluster(t *testing.T) {
	c := newCluster(t)
	c.applicationFor("hub", inCluster)
	c.forbid("secrets")
	NewWithT(t).Expect(asJSON(t, c.report("shop", "prod"))).To(ContainSubstring("hub may be another cluster: that is told by the secrets in namespace argocd (forbidden)"))
}

func TestAReleaseInManyNamespacesIsReadInThoseAlone(t *testing.T) {
	g, c := NewWithT(t), newCluster(t)
	var objects []string
	for i := range 5 {
		c.Put("", fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: team-%d}}", i))
		objects = append(objects, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: team-%d}}", i))
		c.Put(fmt.Sprint("team-", i), objects[i])
	}
	c.install("shop", objects...)
	c.TakeRequests()
	g.Expect(c.step()).To(answers(result.Succeeded, result.Healthy))
	g.Expect(c.TakeRequests()).To(And(
		ContainElement(HavePrefix("GET /api/v1/namespaces/team-4/pods")), Not(ContainElement(MatchRegexp(`^GET /api/v1/(secrets|pods|configmaps)`))),
	))
}
