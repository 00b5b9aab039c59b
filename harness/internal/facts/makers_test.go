package facts

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/timeline"
)

const issuing = `
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}, rules: [{apiGroups: [""], resources: [secrets], verbs: [%s]}]}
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
		objects := parseDocuments(t, fmt.Sprintf(issuing, c.verb, c.kind, c.argument))
		maker, found := MakerOf(objects, "Secret/tls", "", func(timeline.Ref) bool { return c.started })
		NewWithT(t).Expect(found).To(Equal(c.want), name)
		NewWithT(t).Expect(maker == "Job/issue").To(Equal(c.want), name)
	}
}

func TestAMakerIsNamedOnlyWithEvidence(t *testing.T) {
	const (
		job    = "{apiVersion: batch/v1, kind: Job, metadata: {name: other}, spec: {template: {spec: {serviceAccountName: %s, containers: [{args: [%s]}]}}}}"
		custom = "{apiVersion: example.com/v1, kind: Certificate, metadata: {name: %s}, spec: {secretName: %s}}"
	)
	for name, c := range map[string]struct {
		argument, other string
		unstarted, want timeline.Ref
	}{
		"two Jobs may write it, and neither is told": {argument: "run", other: fmt.Sprintf(job, "issuer", "run")},
		"one of the two has yet to start":            {argument: "run", other: fmt.Sprintf(job, "issuer", "tls"), unstarted: "Job/other"},
		"both are told":                              {argument: "tls", other: fmt.Sprintf(job, "issuer", "tls")},
		"the second is told":                         {argument: "run", other: fmt.Sprintf(job, "issuer", "tls"), want: "Job/other"},
		"the second is told and may not write":       {argument: "run", other: fmt.Sprintf(job, "reader", "tls"), want: "Job/issue"},
		"a custom resource names it":                 {argument: "run", other: fmt.Sprintf(custom, "web", "tls"), want: "Certificate/web"},
		"a custom resource has a like name":          {argument: "db", other: fmt.Sprintf(custom, "tls", "none")},
	} {
		g := NewWithT(t)
		objects := parseDocuments(t, fmt.Sprintf(issuing, "create", "Job", c.argument), c.other)
		// A run holds each object once for each step that renders it.
		maker, possible := MakerOf(slices.Concat(objects, objects), "Secret/tls", "", func(ref timeline.Ref) bool { return ref != c.unstarted })
		g.Expect(possible).To(BeTrue(), name)
		g.Expect(maker).To(Equal(c.want), name)
	}
}

func TestARoleForOtherNamesAllowsNoWrite(t *testing.T) {
	for names, want := range map[string]int{"tls": 1, "db": 0} {
		objects := parseDocuments(t, fmt.Sprintf(issuing, "update], resourceNames: ["+names, "Job", "tls"))
		NewWithT(t).Expect(Of(Evidence{Manifest: objects}).makersFor(objects[3], "Secret/tls")).To(HaveLen(want), names)
	}
}
