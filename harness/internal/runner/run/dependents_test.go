package run_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
)

func TestNoStepDeletesACRDOrANamespaceThatHoldsAnObjectOfTheUsers(t *testing.T) {
	const theirWidget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: theirs}}"
	for _, c := range []struct{ rendered, namespace, theirs, ref string }{
		{crd + ", " + widget, "default", theirWidget, "Widget/theirs"},
		{named("Namespace", "extra"), "extra", usersSecret, "Secret/precious"},
	} {
		for _, last := range []string{"{uninstall: {}}", "{upgrade: {values: {extra: []}}}"} {
			scenario := "steps: [{install: {values: {extra: [" + c.rendered + "]}}}, {hold: {for: 10s}}, " + last + "]"
			withAndWithoutAuditLog(t, scenario, func(f *fixture, audited bool) {
				if audited {
					f.run.Cluster.AuditNode = kubetest.AuditNode
				}
				f.after(5*time.Second, func() { f.cluster.PutAs(byKubectl, c.namespace, c.theirs) })
				f.Expect(f.run.Prerender(f.ctx)).To(Succeed())
				f.Expect(f.run.Execute(kube.WithAuthor(f.ctx, f.run.Author()))).To(MatchError(HaveSuffix("nothing proves that the run made that")))
				f.Expect(f.run.Close(f.ctx)).To(Succeed())
				f.Expect(f.cluster.Get(c.namespace, c.ref)).NotTo(BeNil())
			})
			withAndWithoutAuditLog(t, scenario, func(f *fixture, audited bool) { f.Expect(f.execute(audited).reclaim()).To(BeEmpty()) })
		}
	}
}
