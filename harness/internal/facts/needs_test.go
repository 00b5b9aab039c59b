package facts

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestWhatAPodFindsInThePlaceOfANeed(t *testing.T) {
	const (
		user = `{apiVersion: v1, kind: Pod, metadata: {name: user, annotations: {helm.sh/hook: %s}}, spec: {
			containers: [{name: c, volumeMounts: [{name: used}]}],
			volumes: [{name: idle, secret: {secretName: idle}}, {name: used, secret: {secretName: tls}}]}}`
		secret      = "{apiVersion: v1, kind: Secret, metadata: {name: tls, annotations: {%s}}}"
		certificate = "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: c}, spec: {secretName: tls}}"
	)
	transient := fmt.Sprintf(secret, "helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded")
	for name, c := range map[string]struct {
		event, other string
		helm, sync   Presence
	}{
		"nothing":             {"pre-install", "", Foreign, Foreign},
		"a later resource":    {"pre-install", fmt.Sprintf(secret, ""), Later, Later},
		"an earlier resource": {"post-install", fmt.Sprintf(secret, ""), Present, Present},
		"an upgrade hook":     {"post-install", fmt.Sprintf(secret, "helm.sh/hook: pre-upgrade"), Unmade, Present},
		"a deleted hook":      {"post-install", transient, Deleted, Present},
		"a later maker":       {"pre-install", certificate, Later, Later},
	} {
		for order, want := range map[lifecycle.Order]Presence{lifecycle.HelmOrder(): c.helm, lifecycle.SyncOrder(): c.sync} {
			objects := parseDocuments(t, fmt.Sprintf(user, c.event), c.other)
			p := Prediction{Step: Of(Evidence{Action: result.Install, Order: order, Manifest: objects})}
			NewWithT(t).Expect(p.Schedule().Needs(want)).To(ConsistOf(And(
				HaveField("Field", "spec.volumes[used].secret.secretName"), HaveField("Indirect", c.other == certificate),
			)), name)
		}
	}
}

func TestALackIsFollowedToItsMaker(t *testing.T) {
	objects := parseDocuments(t,
		"{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: c, envFrom: [{secretRef: {name: tls}}]}]}}",
		"{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: c}, spec: {secretName: tls}}")
	e := Evidence{Action: result.Install, Manifest: objects}
	NewWithT(t).Expect(Of(e).Lacks()).To(BeEmpty(), "nothing is reported")
	e.Events = timeline.Timeline{{Object: "Pod/app", Verb: timeline.Waiting, Message: `secret "tls" not found`}}
	NewWithT(t).Expect(Of(e).Lacks()).To(ConsistOf(And(
		HaveField("Supply.Ref", timeline.Ref("Certificate/c")), HaveField("Supply.Presence", Later), HaveField("Indirect", true),
	)))
}
