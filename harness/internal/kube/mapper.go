package kube

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/restmapper"
)

// mapper discovers the built-in kinds once, and each custom kind from its own group, so that one run's CRDs cost other runs nothing.
//
// controller-runtime's dynamic mapper would not do: it cannot forget a kind, and misses a new version of a group that it knows.
type mapper struct {
	meta.RESTMapper
	discovery discovery.DiscoveryInterface
	// custom holds a *meta.RESTMapping by the schema.GroupVersionKind that was asked for.
	// Reset replaces it whole, so that a look-up under way cannot put an old answer back.
	custom atomic.Pointer[sync.Map]
}

func newMapper(client discovery.DiscoveryInterface) *mapper {
	m := &mapper{RESTMapper: everyGroup(client), discovery: client}
	m.Reset()
	return m
}

func everyGroup(client discovery.DiscoveryInterface) meta.RESTMapper {
	return restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(client))
}

// Reset forgets the custom kinds.
func (m *mapper) Reset() { m.custom.Store(new(sync.Map)) }

// KindFor has no group to go by, so it asks about them all for a kind that is not built in.
func (m *mapper) KindFor(resource schema.GroupVersionResource) (schema.GroupVersionKind, error) {
	if kind, err := m.RESTMapper.KindFor(resource); err == nil && scheme.Scheme.IsGroupRegistered(kind.Group) {
		return kind, nil
	}
	return everyGroup(m.discovery).KindFor(resource)
}

func (m *mapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	if scheme.Scheme.IsGroupRegistered(kind.Group) {
		// A CRD may add a kind to any group but the core one.
		if mapping, err := m.RESTMapper.RESTMapping(kind, versions...); !meta.IsNoMatchError(err) || kind.Group == "" {
			return mapping, err
		}
	}
	custom, key := m.custom.Load(), kind.WithVersion(strings.Join(versions, ","))
	if known, found := custom.Load(key); found {
		mapping, _ := known.(*meta.RESTMapping)
		return mapping, nil
	}
	group, err := m.discoverGroup(kind.Group)
	if err != nil {
		return nil, err
	}
	mapping, err := restmapper.NewDiscoveryRESTMapper([]*restmapper.APIGroupResources{group}).RESTMapping(kind, versions...)
	if err == nil {
		custom.Store(key, mapping)
	}
	return mapping, err
}

// discoverGroup finds nothing in a group that is not served, or whose APIService is down.
func (m *mapper) discoverGroup(name string) (*restmapper.APIGroupResources, error) {
	found := &restmapper.APIGroupResources{VersionedResources: map[string][]metav1.APIResource{}}
	err := m.discovery.RESTClient().Get().AbsPath("/apis", name).Do(context.Background()).Into(&found.Group)
	if err != nil && !isUnserved(err) {
		return nil, err
	}
	for _, version := range found.Group.Versions {
		resources, err := m.discovery.ServerResourcesForGroupVersion(version.GroupVersion)
		if err == nil {
			found.VersionedResources[version.Version] = resources.APIResources
		} else if !isUnserved(err) {
			return nil, err
		}
	}
	return found, nil
}

func isUnserved(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsServiceUnavailable(err)
}
