package fluxmodel

import (
	"context"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/cli-utils/pkg/kstatus/polling/clusterreader"
	pollengine "github.com/fluxcd/cli-utils/pkg/kstatus/polling/engine"
	"github.com/fluxcd/cli-utils/pkg/object"
	"github.com/fluxcd/pkg/ssa"
	ssautils "github.com/fluxcd/pkg/ssa/utils"
	"helm.sh/helm/v4/pkg/kube"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
)

// Flux's intervals, which decide what it can miss between two looks.
const (
	readinessInterval = 5 * time.Second
	deletionInterval  = 2 * time.Second
)

// pollers puts Flux's way of waiting in the place of Helm's, unless the legacy one is asked for.
func pollers(ctx context.Context, getter *helmsdk.Getter) (func(kube.WaitStrategy, kube.Waiter) kube.Waiter, error) {
	cluster, err := client.New(getter.Config, client.Options{Mapper: getter.Mapper})
	return func(strategy kube.WaitStrategy, helms kube.Waiter) kube.Waiter {
		if strategy == kube.LegacyStrategy {
			return helms
		}
		return &poller{ctx: ctx, cluster: cluster, hooksOnly: strategy == kube.HookOnlyStrategy}
	}, err
}

type poller struct {
	ctx       context.Context
	cluster   client.Client
	hooksOnly bool
}

func (p *poller) WatchUntilReady(hooks kube.ResourceList, timeout time.Duration) error {
	return p.poll(bodies(hooks), ssa.WaitOptions{Timeout: timeout}, hookRule)
}

func (p *poller) Wait(resources kube.ResourceList, timeout time.Duration) error {
	return p.pollResources(resources, timeout, rule{})
}

func (p *poller) WaitWithJobs(resources kube.ResourceList, timeout time.Duration) error {
	return p.pollResources(resources, timeout, jobRule)
}

func (p *poller) WaitForDelete(resources kube.ResourceList, timeout time.Duration) error {
	if p.hooksOnly {
		return nil
	}
	return p.manager(rule{}).WaitForTermination(bodies(resources), ssa.WaitOptions{Interval: deletionInterval, Timeout: timeout})
}

func (p *poller) pollResources(resources kube.ResourceList, timeout time.Duration, own rule) error {
	if p.hooksOnly {
		return nil
	}
	var awaited []*unstructured.Unstructured
	for _, body := range bodies(resources) {
		if paused, _, _ := unstructured.NestedBool(body.Object, "spec", "paused"); !paused || body.GetKind() != "Deployment" {
			awaited = append(awaited, body)
		}
	}
	return p.poll(awaited, ssa.WaitOptions{Timeout: timeout, FailFast: true}, own)
}

func (p *poller) poll(objects []*unstructured.Unstructured, options ssa.WaitOptions, own rule) error {
	options.Interval, options.JobsWithTTL = readinessInterval, ssautils.ExtractJobsWithTTL(objects)
	return p.manager(own).WaitForSetWithContext(p.ctx, object.UnstructuredSetToObjMetadataSet(objects), options)
}

func (p *poller) manager(own rule) *ssa.ResourceManager {
	statuses := polling.NewStatusPoller(p.cluster, p.cluster.RESTMapper(), polling.Options{
		CustomStatusReaders:  own.readers(p.cluster.RESTMapper()),
		ClusterReaderFactory: pollengine.ClusterReaderFactoryFunc(clusterreader.NewDirectClusterReader),
	})
	return ssa.NewResourceManager(p.cluster, statuses, ssa.Owner{})
}

// bodies copies the objects, which Helm always builds as unstructured.
func bodies(resources kube.ResourceList) []*unstructured.Unstructured {
	objects := make([]*unstructured.Unstructured, 0, len(resources))
	for _, info := range resources {
		if body, ok := info.Object.(*unstructured.Unstructured); ok {
			body = body.DeepCopy()
			body.SetNamespace(info.Namespace)
			objects = append(objects, body)
		}
	}
	return objects
}
