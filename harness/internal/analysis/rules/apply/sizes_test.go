package apply_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

func TestAnObjectTooLargeForItsLastAppliedCopy(t *testing.T) {
	g := NewWithT(t)
	bulk := strings.Repeat("x", 300<<10)
	refused := func(rest, reason string) []result.Finding {
		return failedInstall(t, "{kind: ConfigMap, metadata: {name: big"+rest+"}", `ConfigMap "big" is invalid: `+reason).UnderArgoCD().Findings()
	}
	const tooLong = "metadata.annotations: Too long: may not be more than 262144 bytes"
	g.Expect(refused("}, data: {a: "+bulk+"}", tooLong)).
		To(ConsistOf(And(hasID("too-large-for-annotation"), isAbout("ConfigMap/big"), says("is 300 KiB"), advises("ServerSideApply=true"))))
	// Server-side apply would help with neither of these.
	g.Expect(refused(", annotations: {a: "+bulk+"}}", tooLong)).To(ConsistOf(hasID("invalid-manifest")))
	g.Expect(refused("}, data: {a: "+bulk+"}", "[]: Too long: may not be more than 1048576 bytes")).To(ConsistOf(hasID("invalid-manifest")))
}

func TestAReleaseTooLargeForItsSecret(t *testing.T) {
	g := NewWithT(t)
	const (
		rendered = "# Source: c/templates/one.yaml\n{kind: Secret, metadata: {name: a}}\n---\n" +
			"# Source: c/templates/many.yaml\n{kind: ConfigMap, metadata: {name: b}}\n---\n{kind: ConfigMap, metadata: {name: c}}"
		tooLong = " is invalid: data: Too long: may not be more than 1048576 bytes"
	)
	b := failedInstall(t, rendered, `create: failed to create: Secret "sh.helm.release.v1.web.v1"`+tooLong)
	g.Expect(b.Findings()).To(ConsistOf(And(hasID("release-too-large"), HaveField("Objects", BeEmpty()), says("large files in the chart's folder"))))

	b.Manifest[0].Size, b.Manifest[1].Size, b.Manifest[2].Size = 700<<10, 400<<10, 500<<10
	for _, b.Message = range []string{b.Message, "create: failed to create: Request entity too large: limit is 3145728"} {
		g.Expect(b.Findings()).To(ConsistOf(And(hasID("release-too-large"), isAbout("ConfigMap/c"), says("900 KiB, comes from templates/many.yaml"))))
	}
	b.Message = `failed to create resource: Secret "a"` + tooLong
	g.Expect(b.Findings()).To(ConsistOf(hasID("invalid-manifest")))
}
