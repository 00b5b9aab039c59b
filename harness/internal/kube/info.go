package kube

import corev1 "k8s.io/api/core/v1"

// ClusterInfo is what a run must know of its cluster.
type ClusterInfo struct {
	Client      *Client
	Kubernetes  string
	APIVersions []string
	// Room is what the nodes have free, in thousandths. It is empty where that is not known.
	Room map[corev1.ResourceName]int64
	// Reserved lists the namespaces of the engines.
	Reserved []string
	// AuditNode is the node that has the audit log. It is empty if the cluster keeps none for seatrial.
	AuditNode string
	// Existing marks a cluster that is the user's, and Confined one where a run must keep within one new namespace.
	Existing, Confined bool
}
