package observe

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestWhatAPodImpliesWithNoEvent(t *testing.T) {
	implied := func(container, volume, state string) facts.Symptoms {
		pod, err := manifest.Parse(`{apiVersion: v1, kind: Pod, metadata: {name: app, namespace: shop},
  spec: {nodeName: node, containers: [{name: app, `+container+`}], volumes: [`+volume+`]},
  status: {containerStatuses: [{name: app, state: {`+state+`}}]}}`, "")
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		names := manifest.NewNames("shop", func(schema.GroupKind) bool { return false }, nil)
		listing := Listing{Names: names, Now: time.Now(), Listed: func(string, string) bool { return true }}
		listing.Objects = append(listing.Objects, pod[0].Body)
		view, err := Reconstruct(listing)
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(facts.Having(view.Events, timeline.Warned)).To(BeEmpty())
		return view.Implied
	}
	g := NewWithT(t)
	g.Expect(implied("volumeMounts: [{name: tls}]", "{name: tls, secret: {secretName: tls}}", "")).
		To(ConsistOf(HaveField("Absent", ConsistOf(timeline.Ref("Secret/tls")))))
	g.Expect(implied("", "{name: tls, secret: {secretName: tls}}", "")).To(BeEmpty(), "the kubelet skips a volume that nothing mounts")

	const declared = "ports: [{name: web, containerPort: 8080}], "
	for container, refused := range map[string]bool{
		declared + "readinessProbe: {httpGet: {port: 9090}}": true,
		declared + "readinessProbe: {grpc: {port: 9090}}":    true,
		declared + "readinessProbe: {httpGet: {port: 8080}}": false,
		declared + "readinessProbe: {httpGet: {port: web}}":  false,
		"readinessProbe: {httpGet: {port: 9090}}":            false,
	} {
		g.Expect(implied(container, "", `running: {startedAt: "2020-01-01T00:00:00Z"}`)).
			To(ConsistOf(HaveField("Probe", Equal(&facts.ProbeFailure{Kind: facts.ReadinessProbe, Refused: refused}))), container)
	}
}
