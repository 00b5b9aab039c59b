package helm4

import (
	"log/slog"
	"sync"
	"time"

	"helm.sh/helm/v4/pkg/kube"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
)

var (
	quiet = slog.DiscardHandler
	// The SDK's field manager is a global that defaults to the name of this program.
	nameManager = sync.OnceFunc(func() { kube.ManagedFieldsManager = helmsdk.Manager })
)

// client is Helm's own, with waits that can be ended.
type client struct {
	*kube.Client
	wait    func(func() error) error
	waiters func(kube.WaitStrategy, kube.Waiter) kube.Waiter
}

func (c *client) GetWaiter(strategy kube.WaitStrategy) (kube.Waiter, error) {
	return c.GetWaiterWithOptions(strategy)
}

func (c *client) GetWaiterWithOptions(strategy kube.WaitStrategy, options ...kube.WaitOption) (kube.Waiter, error) {
	waiter, err := c.Client.GetWaiterWithOptions(strategy, options...)
	if err != nil {
		return nil, err
	}
	if c.waiters != nil {
		waiter = c.waiters(strategy, waiter)
	}
	return &endable{waiter, c.wait}, nil
}

// endable leaves WaitForDelete alone, since delete policies use it after a time-out.
type endable struct {
	kube.Waiter
	wait func(func() error) error
}

func (w *endable) Wait(resources kube.ResourceList, timeout time.Duration) error {
	return w.wait(func() error { return w.Waiter.Wait(resources, timeout) })
}

func (w *endable) WaitWithJobs(resources kube.ResourceList, timeout time.Duration) error {
	return w.wait(func() error { return w.Waiter.WaitWithJobs(resources, timeout) })
}

func (w *endable) WatchUntilReady(resources kube.ResourceList, timeout time.Duration) error {
	return w.wait(func() error { return w.Waiter.WatchUntilReady(resources, timeout) })
}
