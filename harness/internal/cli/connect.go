package cli

import (
	"cmp"
	"errors"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// usersCluster names a cluster that seatrial only reads.
type usersCluster struct {
	Kubeconfig string `flag:"kubeconfig" help:"Use this kubeconfig. The default is kubectl's."`
	Context    string `flag:"context" help:"Use this context of the kubeconfig. The default is the current one."`
}

// connect finds the cluster as kubectl does, but keeps no cache and moves no old kubeconfig.
func (c usersCluster) connect(namespace string) (config *rest.Config, request live.Request, err error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = c.Kubeconfig, nil
	// Helm takes -n and --kube-context out of a plugin's arguments, and passes them in these variables.
	if os.Getenv("HELM_PLUGIN_NAME") == "seatrial" {
		c.Context, namespace = cmp.Or(c.Context, os.Getenv("HELM_KUBECONTEXT")), cmp.Or(namespace, os.Getenv("HELM_NAMESPACE"))
	}
	overrides := &clientcmd.ConfigOverrides{CurrentContext: c.Context}
	overrides.Context.Namespace = namespace
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
	if config, err = loader.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return nil, request, errors.New("no kubeconfig has a current context: give --kubeconfig or --context, or set KUBECONFIG")
	}
	if err != nil {
		return nil, request, err
	}
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, request, err
	}
	request.Context = cmp.Or(c.Context, raw.CurrentContext, "in-cluster")
	if err := kube.KeepLogin(config, rules, request.Context); err != nil {
		return nil, request, err
	}
	request.Namespace, _, err = loader.Namespace()
	return config, request, err
}
