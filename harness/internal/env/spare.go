package env

import (
	"context"
	"strconv"

	"github.com/seatrial/seatrial/harness/internal/progress"
)

// Spare is another environment, whose cluster will be a temporary one of c's version. Its set-up is not reported.
func (e *Environment) Spare(c *Cluster) *Environment {
	options := e.options
	options.Kubernetes = c.Kind.Kubernetes()
	return &Environment{options: options, progress: withoutTasks{e.progress}, images: e.images, helm: e.helm, isSpare: true}
}

type withoutTasks struct{ progress.Sink }

func (withoutTasks) Reporter() progress.Reporter { return nil }

// RoomForClusters is how many clusters like c the runtime's machine can hold. It asks the node, since that machine may be a virtual one.
func (*Environment) RoomForClusters(ctx context.Context, c *Cluster) int {
	// Out of inotify instances, the kubelets and kube-proxies of every cluster fail.
	const memoryEach, inotifyEach = 3 << 30, 128
	setting, _ := c.Kind.Sysctl(ctx, "fs.inotify.max_user_instances")
	instances, _ := strconv.Atoi(setting)
	return min(int(c.memory/memoryEach), instances/inotifyEach) / c.Kind.Nodes()
}
