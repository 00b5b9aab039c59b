package cluster

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

const (
	// auditPolicyFile is in a folder that kubeadm always mounts, so the API server starts even if a kind config replaces its volumes.
	auditPolicyFile = "/etc/kubernetes/pki/seatrial-audit.yaml"

	// auditPatch sets a size that the log never reaches: a run's place in it would not outlast a rotation.
	auditPatch = `kind: ClusterConfiguration
apiServer:
  extraArgs: {audit-policy-file: ` + auditPolicyFile + `, audit-log-path: /var/log/` + kube.AuditFile + `, audit-log-maxsize: "1000000"}
  extraVolumes: [{name: seatrial-audit, hostPath: /var/log/seatrial, mountPath: /var/log/seatrial, pathType: DirectoryOrCreate}]
`

	// auditPolicy logs the requests that can create an object. Only workloads are logged whole, to tell whose each pod was.
	auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: None
    resources:
      - {group: "", resources: [events, "*/status", "*/token", "*/binding", "*/proxy"]}
      - {group: apps, resources: ["*/status"]}
      - {group: batch, resources: ["*/status"]}
      - {group: argoproj.io, resources: [applications/status]}
      - {group: helm.toolkit.fluxcd.io, resources: [helmreleases/status]}
      - {group: events.k8s.io}
      - {group: authentication.k8s.io}
      - {group: authorization.k8s.io}
  - level: RequestResponse
    verbs: [create, patch]
    resources:
      - {group: "", resources: [pods, replicationcontrollers]}
      - {group: apps, resources: [daemonsets, deployments, replicasets, statefulsets]}
      - {group: batch, resources: [cronjobs, jobs]}
  - level: Metadata
    verbs: [create, patch]
`
)

// hasOwnAudit holds for a kind config that sets up auditing itself. Its log may leave out anything, and so proves nothing.
func hasOwnAudit(shape *v1alpha4.Cluster) bool {
	encoded, _ := json.Marshal(shape) // it holds nothing that JSON lacks
	return strings.Contains(string(encoded), "audit-policy-file") || strings.Contains(string(encoded), "audit-log-")
}

// AuditNode names the node whose log says who created each object. It is empty if the cluster keeps no such log.
func (c *Cluster) AuditNode() string {
	if !c.record.Audited {
		return ""
	}
	return c.node()
}
