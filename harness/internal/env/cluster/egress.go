package cluster

import (
	"context"
	"strings"
)

// egressRules are for the mangle table's POSTROUTING chain. A packet for a real Service has a pod's address by then,
// so only those for unassigned addresses match. Without the rules, they would go to the host's network.
// They are dropped, not refused, so that the pod sees the time-out that it would on a real cluster.
func egressRules(offline bool) []string {
	rules := []string{
		"-d " + serviceRange + " -o eth0 -j DROP",
		// The address of a pod that is gone would leave by the same route.
		"-d " + podRange + " -o eth0 -j DROP",
	}
	if offline {
		rules = append(rules, "-s "+podRange+" -o eth0 -j DROP")
	}
	return rules
}

func (c *Cluster) blockEgress(ctx context.Context) error {
	return c.onEveryNode(ctx, "", c.egressScript("--append")+"touch "+egressMark)
}

// checkEgressRules fails if the node is not running, or has been restarted and so has lost its rules.
func (c *Cluster) checkEgressRules(ctx context.Context) error {
	return c.onEveryNode(ctx, "", c.egressScript("--check"))
}

func (c *Cluster) egressScript(verb string) string {
	var script strings.Builder
	for _, rule := range egressRules(c.Offline()) {
		script.WriteString("iptables --wait -t mangle " + verb + " POSTROUTING " + rule + "\n")
	}
	return script.String()
}
