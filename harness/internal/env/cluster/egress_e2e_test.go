//go:build e2e

package cluster

import (
	"regexp"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/env/images"
)

func TestDialToAnUnassignedServiceAddressStaysOnTheNode(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	c, _ := sharedCluster(g)
	// Kubernetes gives out the first addresses of the range last.
	const unassigned = "10.96.0.77"
	services, err := c.client.CoreV1().Services("").List(interrupted, metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(services.Items).NotTo(ContainElement(HaveField("Spec.ClusterIP", unassigned)))
	g.Expect(c.checkEgressRules(interrupted)).To(Succeed(), "nothing may be dialled from a node without egress rules")

	// Two counters, one on each side of the egress rules. The second also stops whatever faulty rules let by.
	before, after := "-d "+unassigned+"/32 -o eth0 -j MARK --set-xmark 0x0/0x0", "-d "+unassigned+"/32 -o eth0 -j DROP"
	const change = "iptables --wait -t mangle $1 POSTROUTING $2"
	for verb, rule := range map[string]string{"--insert": before, "--append": after} {
		g.Expect(c.onNode(change, verb, rule).Run(interrupted)).To(Succeed())
		defer func() { g.Expect(c.onNode(change, "--delete", rule).Run(t.Context())).To(Succeed()) }()
	}
	dropped := packets(g, c, egressRules(false)[0])

	g.Expect(runPod(t, c, images.ActorRef, "dial", "-timeout=1500ms", unassigned+":80")).To(ContainSubstring("i/o timeout"))

	sent := packets(g, c, before)
	g.Expect(sent).To(BeNumerically(">", 0), "the dial never headed for the host's network")
	g.Expect(packets(g, c, egressRules(false)[0])-dropped).To(BeNumerically(">=", sent), "packets that the egress rules dropped")
	g.Expect(packets(g, c, after)).To(BeZero(), "packets that got past the egress rules")
}

func TestServicesAndDNSWorkBehindTheEgressRules(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	c, _ := sharedCluster(g)
	g.Expect(runPod(t, c, images.ActorRef, "dial", "kubernetes.default.svc:443")).To(HavePrefix("connected"))
	g.Expect(runPod(t, c, images.ActorRef, "dial", "absent.default.svc.cluster.local.:80")).To(ContainSubstring("no such host"))
}

// packets is how many have matched a rule of the mangle table's POSTROUTING chain.
func packets(g *WithT, c *Cluster, rule string) int {
	table, err := c.onNode("iptables-save --counters -t mangle").Output(interrupted)
	g.Expect(err).NotTo(HaveOccurred())
	match := regexp.MustCompile(`\[(\d+):\d+\] -A POSTROUTING ` + regexp.QuoteMeta(rule)).FindStringSubmatch(table)
	g.Expect(match).NotTo(BeNil(), "no rule %q in:\n%s", rule, table)
	count, err := strconv.Atoi(match[1])
	g.Expect(err).NotTo(HaveOccurred())
	return count
}
