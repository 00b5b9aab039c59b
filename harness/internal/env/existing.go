package env

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// IsExisting reports whether the cluster is the user's.
func (s *Stage) IsExisting() bool { return s.options.Kubeconfig+s.options.Context != "" }

func (o Options) checkExisting() error {
	switch existing := o.Kubeconfig+o.Context != ""; {
	case existing && (o.Kubernetes+o.KindConfig != "" || o.Nodes > 0 || len(o.LoadImages) > 0):
		return errors.New("--kubernetes, --nodes, --kind-config and --load-image are for a cluster that seatrial makes, not one from --kubeconfig or --context")
	case !existing && (o.AllowClusterScoped || o.InstallControllers || o.ActorRepository != ""):
		return errors.New("--allow-cluster-scoped, --install-controllers and --actor-repository need --kubeconfig or --context")
	}
	return nil
}

// visit reaches the user's cluster, and writes nothing there.
func (s *Stage) visit(ctx context.Context) (*Site, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = s.options.Kubeconfig, nil
	file, err := rules.Load()
	if err != nil {
		return nil, err
	}
	name := cmp.Or(s.options.Context, file.CurrentContext)
	if file.Contexts[name] == nil {
		return nil, fmt.Errorf("%s: %w", rules.GetDefaultFilename(), suggest.Unknown("context", name, slices.Sorted(maps.Keys(file.Contexts))))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	s.Progress.Say(fmt.Sprintf("using the existing cluster of context %s, at %s", name, config.Host))

	actor := images.Image{Ref: images.ActorRef}
	if s.options.ActorRepository != "" {
		if actor, err = s.images.Actor(ctx); err == nil {
			actor, err = s.images.Push(ctx, actor, s.options.ActorRepository)
		}
		if err != nil {
			return nil, err
		}
	}
	site, err := describe(ctx, config, engine.Site{
		Existing: true, Actor: actor, Home: home + "-" + strings.ToLower(rand.Text()[:5]),
		Load: func(context.Context, images.Image) error { return nil }, // its nodes pull for themselves
	})
	if err != nil {
		return nil, err
	}
	site.Existing, site.Confined, site.Kubeconfig = true, !s.options.AllowClusterScoped, rules.GetDefaultFilename()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.visited = site
	return site, nil
}

// adopt gives an engine on the controllers that the user's cluster runs. It is nil if they are to be installed.
func (s *Stage) adopt(ctx context.Context, site *Site, definition engine.Definition) (engine.Engine, error) {
	adopted, err := definition.Adopt(ctx, site.forEngines)
	switch {
	case apierrors.IsForbidden(err):
		return nil, engine.Unfit(fmt.Sprintf("seatrial may not look for %s in the cluster: %v", definition.Name, err))
	case !errors.Is(err, engine.ErrAbsent):
		return adopted, err
	case !s.options.InstallControllers:
		return nil, engine.Unfit("the cluster does not run " + definition.Name + "; --install-controllers installs it, for good")
	}
	if _, err = site.Client.Typed.CoreV1().Namespaces().Get(ctx, definition.Namespace, metav1.GetOptions{}); err == nil {
		return nil, engine.Unfit(fmt.Sprintf("the cluster does not run %s, and its namespace %s is there already", definition.Name, definition.Namespace))
	}
	return nil, kube.IgnoreNotFound(err)
}
