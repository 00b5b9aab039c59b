package cluster

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"

	"github.com/seatrial/seatrial/harness/internal/env/images"
)

func (c *Cluster) boot(ctx context.Context, shape *v1alpha4.Cluster, node images.Node, opts Options) error {
	if err := c.saveRecord(); err != nil {
		return err
	}
	cgroupV1, err := c.record.Runtime.HasCgroupV1(ctx)
	if err != nil {
		return err
	}

	// kind works on for seconds after its nodes are up, and the set-up can go beside that.
	nodesUp, kindEnded := make(chan struct{}), make(chan error)
	announce := sync.OnceFunc(func() { close(nodesUp) })
	settingUp, giveUp := context.WithCancel(ctx)
	defer giveUp()
	go func() {
		err := c.startKind(ctx, kindConfig(shape, node, len(opts.Images.Mirrors()) > 0, cgroupV1), announce)
		if err != nil {
			err = fmt.Errorf("start kind: %w", err)
			giveUp()
		}
		announce()
		kindEnded <- err
	}()
	<-nodesUp
	setUpErr := c.setUp(settingUp, opts)
	if err := cmp.Or(<-kindEnded, setUpErr); err != nil {
		return err
	}
	c.record.Ready = true
	return c.saveRecord()
}

func (c *Cluster) setUp(ctx context.Context, opts Options) error {
	return takeSteps(ctx, []step{
		{"connect", c.connectThroughKind},
		{"reserve processor time for kube-proxy", c.reserveForKubeProxy},
		{"configure registries", func(ctx context.Context) error { return c.configureRegistries(ctx, opts.Images.Mirrors()) }},
		{"configure DNS", c.configureDNS},
		// No pod has a network until the step after this, so none can send anything before the egress rules.
		{"block the node's egress", c.blockEgress},
		{"guard against a restart", c.guardRestart},
		{"start the pod network", c.startPodNetwork},
		{"wait until ready", func(ctx context.Context) error { return c.awaitReadyLoading(ctx, opts.Preload) }},
	})
}

type step struct {
	name string
	run  func(context.Context) error
}

func takeSteps(ctx context.Context, steps []step) error {
	for _, step := range steps {
		err := ctx.Err()
		if err == nil {
			err = step.run(ctx)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	return nil
}
