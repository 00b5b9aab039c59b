package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// ErrStopped means that the kept cluster is stopped, or was restarted and is not yet set up again. Up resumes it.
var ErrStopped = errors.New("is stopped; the next run starts it, and so does: seatrial cluster up")

const (
	// egressMark is on a tmpfs, so that a restart loses it along with the egress rules.
	egressMark = "/run/seatrial-egress"
	// networkGuard keeps the pods of a restarted node from starting before it has those rules again.
	networkGuard = "[Service]\nExecStartPre=/bin/sh -c 'test -e " + egressMark + " || rm -f " + podNetworkFile + "'\n"
)

// isResumable holds for one node. Several would have to learn each other's new addresses.
func (c *Cluster) isResumable() bool { return c.record.Workers == 0 }

// guardRestart makes a node safe to restart.
func (c *Cluster) guardRestart(ctx context.Context) error {
	return c.writeOnNode(ctx, "/etc/systemd/system/containerd.service.d/30-seatrial.conf", networkGuard)
}

// Stop frees the kept cluster's processors and memory, and keeps what it holds.
func Stop(ctx context.Context) error {
	c, unlock, err := lockKept(ctx, nil)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := Kept(ctx, Options{}); err != nil && !errors.Is(err, ErrStopped) {
		return err
	}
	if err := errors.Join(c.loadRecord(), c.record.Runtime.Configure(ctx)); err != nil {
		return err
	}
	if !c.isResumable() {
		return errors.New("this cluster could not be started again, because it has several nodes; " + downAdvice)
	}
	return c.record.Runtime.Command("stop", "-t", "0", c.node()).Run(ctx)
}

// isStopped needs the runtime's own word, since a resume would disturb the runs on a node that is only slow to answer.
func (c *Cluster) isStopped(ctx context.Context) bool {
	running, err := c.record.Runtime.Command("inspect", "--format", "{{.State.Running}}", c.node()).Output(ctx)
	if err != nil || running == "false" {
		return err == nil
	}
	lost, _ := c.onNode(`test -e "$1" || echo lost`, egressMark).Output(ctx)
	return lost != ""
}

// resume needs the kept cluster's lock. If it is cut short, the record makes the next one start over.
func (c *Cluster) resume(ctx context.Context) error {
	if err := c.loadRecord(); err != nil {
		return err
	}
	c.record.Resuming = true
	err := c.progress.Do("resume cluster "+c.name, func() error {
		return takeSteps(ctx, []step{
			{"note it", func(context.Context) error { return c.saveRecord() }},
			{"connect", func(context.Context) error { return c.connectThroughFile() }},
			{"start the node", c.record.Runtime.Command("start", c.node()).Run},
			{"wait for containerd", func(ctx context.Context) error {
				return kube.Retry(ctx, readyTimeout, c.onNode("systemctl is-active containerd").Run)
			}},
			{"block the node's egress", c.blockEgress},
			// A kubelet that starts without a network reports its node as not ready, and takes seconds to look again.
			{"start the pod network", c.startPodNetwork},
			{"wait for the API server", func(ctx context.Context) error { return kube.Retry(ctx, readyTimeout, c.apiReady) }},
			{"configure DNS", c.repointDNS},
			{"replace the pods", c.replacePods},
			{"wait until ready", c.awaitReady},
		})
	})
	if err != nil {
		return fmt.Errorf("resume the kept cluster %s: %w; %s", c.name, err, downAdvice)
	}
	c.record.Resuming = false
	return c.saveRecord()
}

// repointDNS asks the node for its address, which may be a new one. The API server lists the old one for a while.
func (c *Cluster) repointDNS(ctx context.Context) error {
	address, err := c.onNode(`ip -json -4 address show eth0 | jq --raw-output '.[0].addr_info[0].local'`).Output(ctx)
	if err != nil {
		return err
	}
	return c.pointDNSAt(ctx, address, apiServerPort)
}

// replacePods deletes those that a controller makes again. Their status is that of before the stop, and would pass for ready.
func (c *Cluster) replacePods(ctx context.Context) error {
	pods, err := c.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return strings.HasPrefix(owner.APIVersion, "apps/") }) {
			err = errors.Join(err, kube.IgnoreNotFound(c.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0))))
		}
	}
	return err
}
