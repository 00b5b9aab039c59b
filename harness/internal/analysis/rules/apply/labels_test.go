package apply_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

func TestAnInvalidLabelIsNamedWithItsReason(t *testing.T) {
	g := NewWithT(t)
	refused := func(value, reason string) []result.Finding {
		rendered := fmt.Sprintf(`
{kind: Service, metadata: {name: web, labels: {app: web, helm.sh/chart: %[1]q}}}
---
{kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {helm.sh/chart: %[1]q}}}}}
---
{kind: ConfigMap, metadata: {name: web, annotations: {chart: %[1]q}}}`, value)
		return failedInstall(t, rendered, fmt.Sprintf(`Service "web" is invalid: metadata.labels: Invalid value: %q: %s`, value, reason)).Findings()
	}
	const badCharacter = "a valid label must be an empty string or consist of alphanumeric characters"
	g.Expect(refused("web-1.0.0+abc", badCharacter)).To(ConsistOf(And(
		hasID("invalid-label"), isAbout("Service/web", "Deployment/web"), says("label helm.sh/chart of Service/web"), advises(`replace "+" "_"`),
		HaveField("Evidence", ConsistOf(`Service "web" is invalid: metadata.labels: Invalid value: "web-1.0.0+abc": a valid label must …`)),
	)))
	g.Expect(refused(strings.Repeat("a", 64), "must be no more than 63 bytes")).To(ConsistOf(And(says("64 characters long"), advises("trunc 63"))))
	g.Expect(refused("v1@sha256:abc", badCharacter)).To(ConsistOf(And(says("has a character"), advises("only letters"))))
}

func TestAnInvalidLabelIsNotBlamedForAnotherRefusal(t *testing.T) {
	NewWithT(t).Expect(failedInstall(t, "{kind: Service, metadata: {name: web, labels: {chart: 1.0.0+abc}}}",
		`Service "web" is invalid: metadata.name: Invalid value: "web": must be no more than 63 characters`).Findings()).To(ConsistOf(hasID("invalid-manifest")))
}
