package cluster

import (
	"context"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/env/images"
)

const registryHostsDir = "/etc/containerd/certs.d"

// configureRegistries gives the node's containerd the user's mirrors and extra CAs. kind passes on the proxy settings.
func (c *Cluster) configureRegistries(ctx context.Context, mirrors []images.Mirror) error {
	for _, mirror := range mirrors {
		if err := c.writeOnNode(ctx, registryHostsDir+"/"+mirror.Registry+"/hosts.toml", registryHosts(mirror)); err != nil {
			return err
		}
	}
	if c.record.ExtraCAs == nil {
		return nil
	}
	if err := c.writeOnNode(ctx, "/usr/local/share/ca-certificates/seatrial.crt", string(c.record.ExtraCAs)); err != nil {
		return err
	}
	return c.onEveryNode(ctx, "", "update-ca-certificates && systemctl restart containerd")
}

// registryHosts makes the mirror the registry's only server.
func registryHosts(mirror images.Mirror) string {
	server := mirror.URL
	server.Path = "/v2" + server.Path
	// containerd 1.7 ignores a file with no host table, and would then ask the registry itself.
	return fmt.Sprintf(`server = %[1]q
override_path = true

[host.%[1]q]
override_path = true
`, server.String())
}

func (c *Cluster) writeOnNode(ctx context.Context, path, content string) error {
	return c.onEveryNode(ctx, content, `mkdir -p "${1%/*}" && cat >"$1"`, path)
}
