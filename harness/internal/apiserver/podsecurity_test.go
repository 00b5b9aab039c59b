package apiserver

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

var baselineLevel, restrictedLevel = PodSecurity{Level: "baseline"}, PodSecurity{Level: "restricted"}

// failedBy names the checks that a StatefulSet fails, given more fields for its spec, its pod and its container.
func failedBy(t *testing.T, kubernetes string, enforced PodSecurity, spec, pod, container string) []string {
	t.Helper()
	const set = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {%s selector: {matchLabels: {a: a}},
		template: {metadata: {labels: {a: a}}, spec: {%s containers: [{%s name: a, image: a}]}}}}`
	failed := New(kubernetes, nil).FailedChecks(parsed(t, fmt.Sprintf(set, spec, pod, container)), enforced)
	return lists.Map(failed, func(check PodSecurityCheck) string { return check.Name })
}

func TestEachLevelOfPodSecurityHasItsOwnChecks(t *testing.T) {
	g := NewWithT(t)
	g.Expect(failedBy(t, "v1.34.0", PodSecurity{}, "", "hostPID: true,", "")).To(BeEmpty())
	g.Expect(failedBy(t, "v1.34.0", PodSecurity{Level: "privileged"}, "", "hostPID: true,", "")).To(BeEmpty())
	g.Expect(failedBy(t, "v1.34.0", baselineLevel, "", "hostPID: true,", "")).To(ConsistOf("host namespaces"))
	g.Expect(failedBy(t, "v1.34.0", baselineLevel, "", "", "")).To(BeEmpty())
	g.Expect(failedBy(t, "v1.34.0", restrictedLevel, "", "", "")).To(ContainElements("runAsNonRoot != true", "seccompProfile"))
}

func TestPodSecurityJudgesThePodThatTheServerWouldSee(t *testing.T) {
	g := NewWithT(t)
	g.Expect(failedBy(t, "v1.34.0", baselineLevel, "", "hostNetwork: true,", "ports: [{containerPort: 80}],")).
		To(ConsistOf("host namespaces", "hostPort"))
	g.Expect(failedBy(t, "v1.34.0", restrictedLevel, "", "volumes: [{name: data}],", "")).
		NotTo(ContainElement("restricted volume types"), "a volume with no source is an emptyDir")

	const hostPath = "volumes: [{name: data, hostPath: {path: /data}}],"
	const claim = "volumeClaimTemplates: [{metadata: {name: data}, " +
		"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}],"
	g.Expect(failedBy(t, "v1.34.0", baselineLevel, "", hostPath, "")).To(ConsistOf("hostPath volumes"))
	g.Expect(failedBy(t, "v1.34.0", baselineLevel, claim, hostPath, "")).To(BeEmpty())

	const unmasked = "securityContext: {procMount: Unmasked},"
	g.Expect(failedBy(t, "v1.34.0", baselineLevel, "", "hostUsers: false,", unmasked)).To(ConsistOf("procMount"))
	g.Expect(failedBy(t, "v1.31.0", baselineLevel, "", "hostUsers: false,", unmasked)).To(BeEmpty(), "the server drops the field")

	g.Expect(failedBy(t, "v1.34.0", baselineLevel, "replicas: -1,", "hostPID: true,", "")).To(HaveLen(1), "one fault does not hide the next")
}

func TestTheChecksAreThoseOfTheServerOrOfAnOlderPin(t *testing.T) {
	const probe = "livenessProbe: {tcpSocket: {host: other, port: 80}}," // refused since 1.34
	for _, c := range []struct {
		kubernetes, pin string
		failed          int
	}{
		{"v1.34.3", "", 1}, {"v1.34.3", "latest", 1}, {"", "", 1}, {"v1.99.0", "", 1},
		{"v1.33.1", "", 0}, {"v1.34.3", "v1.33", 0}, {"v1.33.1", "v1.34", 0},
	} {
		enforced := PodSecurity{Level: "baseline", Version: c.pin}
		NewWithT(t).Expect(failedBy(t, c.kubernetes, enforced, "", "", probe)).To(HaveLen(c.failed), "%+v", c)
	}
}

func TestALevelIsOnlyEverRaised(t *testing.T) {
	g := NewWithT(t)
	pinned := PodSecurity{Level: "baseline", Version: "v1.30"}
	g.Expect(PodSecurity{}.AtLeast(pinned)).To(Equal(pinned))
	g.Expect(pinned.AtLeast(baselineLevel)).To(Equal(pinned))
	g.Expect(pinned.AtLeast(restrictedLevel)).To(Equal(PodSecurity{Level: "restricted", Version: "v1.30"}))
	g.Expect(restrictedLevel.AtLeast(pinned)).To(Equal(restrictedLevel))
}

func TestANamespaceWithAWrongLevelIsRefused(t *testing.T) {
	create := func(labels string) []Refusal {
		body := parsed(t, "{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {"+labels+"}}}").Body
		return New("v1.34.0", nil).Write(nil, Write{Body: body, Method: Whole}).Refusals
	}
	g := NewWithT(t)
	g.Expect(create("pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.30")).To(BeEmpty())
	g.Expect(create("pod-security.kubernetes.io/enforce: strict")).To(ConsistOf(HaveField("Detail", ContainSubstring("must be one of"))))
	g.Expect(create("pod-security.kubernetes.io/warn-version: '1.30'")).To(ConsistOf(HaveField("Field", ContainSubstring("warn-version"))))
}
