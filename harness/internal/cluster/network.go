package cluster

import (
	"context"
	"strings"
)

// podNetwork needs no daemon and no image: one node routes between its own pods. MTU stands for eth0's.
const podNetwork = `{
  "cniVersion": "0.3.1",
  "name": "seatrial",
  "plugins": [
    {
      "type": "ptp",
      "mtu": MTU,
      "ipam": {"type": "host-local", "dataDir": "/run/pod-addresses", "subnet": "` + podRange + `", "routes": [{"dst": "0.0.0.0/0"}]}
    },
    {"type": "portmap", "capabilities": {"portMappings": true}}
  ]
}
`

// startPodNetwork lets pods start. Those that the seal lets out leave under the node's address.
func (c *Cluster) startPodNetwork(ctx context.Context) error {
	// Written in place: containerd does not notice a file that is moved into its folder.
	start := c.onNode(`
		iptables --wait -t nat --append POSTROUTING -s "$1" -o eth0 -j MASQUERADE
		mkdir -p /etc/cni/net.d
		sed "s/MTU/$(cat /sys/class/net/eth0/mtu)/" >/etc/cni/net.d/10-seatrial.conflist`, podRange)
	start.Stdin = strings.NewReader(podNetwork)
	return start.Run(ctx)
}
