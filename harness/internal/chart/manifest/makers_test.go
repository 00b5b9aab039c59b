package manifest

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/timeline"
)

const issuing = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: [{resources: [secrets], verbs: [%s]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r}, roleRef: {kind: Role, name: r}, subjects: [{kind: ServiceAccount, name: issuer}]}
---
{apiVersion: v1, kind: %s, metadata: {name: issue}, spec: {template: {spec: {serviceAccountName: issuer, containers: [{args: [%s]}]}}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{envFrom: [{secretRef: {name: tls}}, {secretRef: {name: db}}]}]}}
`

func TestOnlyAProgramThatCouldHaveIsTakenForAMaker(t *testing.T) {
	for name, c := range map[string]struct {
		verb, kind, argument string
		started, want        bool
	}{
		"a Job that is told the name":    {"create", "Job", "--secret=tls", true, true},
		"a Job that is told nothing":     {"create", "Job", "run", true, true},
		"a Job that is told another":     {"create", "Job", "--secret=db", true, false},
		"a Job that may only read":       {"get", "Job", "--secret=tls", true, false},
		"a Job that has not started":     {"create", "Job", "--secret=tls", false, false},
		"an operator with nothing to do": {"create", "Deployment", "--secret=tls-other", true, false},
	} {
		objects, err := Parse(fmt.Sprintf(issuing, c.verb, c.kind, c.argument), "")
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		_, found := objects.Maker("Secret/tls", func(timeline.Ref) bool { return c.started })
		NewWithT(t).Expect(found).To(Equal(c.want), name)
	}
}
