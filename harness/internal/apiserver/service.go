package apiserver

import (
	"context"
	"net"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/storage"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/storage/storagebackend/factory"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/registry/core/service/ipallocator"
	"k8s.io/kubernetes/pkg/registry/core/service/portallocator"
	servicestorage "k8s.io/kubernetes/pkg/registry/core/service/storage"
)

// beginService lets upstream's storage give a Service its addresses and node ports, since some of the validation is there.
// The cluster has both IP families, any address that is asked for, and the default range of node ports.
func beginService(ctx context.Context, object, old runtime.Object) error {
	inRange, err := portallocator.NewInMemory(utilnet.PortRange{Base: 30000, Size: 2768})
	if err != nil {
		return err
	}
	ports := &nodePorts{Interface: inRange, last: 40000}
	addresses := map[core.IPFamily]ipallocator.Interface{
		core.IPv4Protocol: clusterIPs{next: net.ParseIP("192.0.2.1")},
		core.IPv6Protocol: clusterIPs{next: net.ParseIP("2001:db8::1")},
	}
	services, _, _, err := servicestorage.NewREST(noStorage, core.IPv4Protocol, addresses, ports, nil, nil, nil)
	if err != nil {
		return err
	}
	if old == nil {
		_, err = services.BeginCreate(ctx, object, &metav1.CreateOptions{})
		return err
	}
	stored := old.(*core.Service).Spec
	ports.last = max(ports.last, int(stored.HealthCheckNodePort))
	for _, port := range stored.Ports {
		ports.last = max(ports.last, int(port.NodePort))
	}
	_, err = services.BeginUpdate(ctx, object, old, &metav1.UpdateOptions{})
	return err
}

// nodePorts picks ports above the range, so that none is by chance one that the chart asks for.
type nodePorts struct {
	portallocator.Interface
	last int
}

func (n *nodePorts) AllocateNext() (int, error) {
	n.last++
	return n.last, nil
}

// clusterIPs grants any address.
type clusterIPs struct {
	ipallocator.Interface
	next net.IP
}

func (c clusterIPs) AllocateNext() (net.IP, error) { return c.next, nil }
func (clusterIPs) Allocate(net.IP) error           { return nil }
func (clusterIPs) Release(net.IP) error            { return nil }

// noStorage stands for etcd, which the hooks of a storage never reach.
var noStorage = generic.RESTOptions{
	StorageConfig: &storagebackend.ConfigForResource{}, ResourcePrefix: "none",
	Decorator: func(*storagebackend.ConfigForResource, string, func(runtime.Object) (string, error), func() runtime.Object,
		func() runtime.Object, storage.AttrFunc, storage.IndexerFuncs, *cache.Indexers,
	) (storage.Interface, factory.DestroyFunc, error) {
		return nil, nil, nil
	},
}
