package helmsdk

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Getter gives an SDK its clients. It reads no kubeconfig and writes no cache to disk.
type Getter struct {
	Config    *rest.Config
	Mapper    meta.RESTMapper
	namespace string
	discovery discovery.CachedDiscoveryInterface
}

// NewGetter puts every client behind the transport.
func NewGetter(config *rest.Config, namespace string, transport *RevocableTransport) (*Getter, error) {
	config = rest.CopyConfig(config)
	config.Wrap(kube.Intercept(transport.send))
	config.WarningHandler = transport
	config.UserAgent = transport.manager
	config.QPS, config.Burst = rest.DefaultQPS, 100 // as Helm's command has them
	direct, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(direct)
	return &Getter{config, restmapper.NewDeferredDiscoveryRESTMapper(cached), namespace, cached}, nil
}

// ToRESTConfig implements genericclioptions.RESTClientGetter.
func (g *Getter) ToRESTConfig() (*rest.Config, error) { return rest.CopyConfig(g.Config), nil }

// ToDiscoveryClient implements genericclioptions.RESTClientGetter.
func (g *Getter) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return g.discovery, nil
}

// ToRESTMapper implements genericclioptions.RESTClientGetter.
func (g *Getter) ToRESTMapper() (meta.RESTMapper, error) { return g.Mapper, nil }

// ToRawKubeConfigLoader implements genericclioptions.RESTClientGetter. The SDK asks it only for the namespace.
func (g *Getter) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	overrides := &clientcmd.ConfigOverrides{Context: clientcmdapi.Context{Namespace: g.namespace}}
	return clientcmd.NewDefaultClientConfig(*clientcmdapi.NewConfig(), overrides)
}

// relearningMapper reads the cluster's kinds again when it misses one, as Helm's command does.
// A post-install hook can therefore use a CRD of its own release. Flux reads them only once.
type relearningMapper struct{ meta.RESTMapper }

func (m relearningMapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	mapping, err := m.RESTMapper.RESTMapping(kind, versions...)
	if !meta.IsNoMatchError(err) {
		return mapping, err
	}
	m.Reset()
	return m.RESTMapper.RESTMapping(kind, versions...)
}

// Reset keeps the mapper resettable, which Helm asks for after it has installed crds/.
func (m relearningMapper) Reset() { meta.MaybeResetRESTMapper(m.RESTMapper) }
