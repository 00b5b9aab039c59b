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
	"github.com/seatrial/seatrial/harness/internal/engine/chartserver"
	"github.com/seatrial/seatrial/harness/internal/engine/registry"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// IsExisting reports whether the cluster is the user's.
func (e *Environment) IsExisting() bool { return e.options.Kubeconfig+e.options.Context != "" }

// connect reaches the user's cluster, and writes nothing there.
func (e *Environment) connect(ctx context.Context) (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = e.options.Kubeconfig, nil
	file, err := rules.Load()
	if err != nil {
		return nil, err
	}
	name := cmp.Or(e.options.Context, file.CurrentContext)
	if file.Contexts[name] == nil {
		return nil, fmt.Errorf("%s: %w", rules.GetDefaultFilename(), suggest.Unknown("context", name, slices.Sorted(maps.Keys(file.Contexts))))
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	e.progress.Say(fmt.Sprintf("using the existing cluster of context %s, at %s", name, config.Host))
	if err := kube.KeepLogin(config, rules, name); err != nil {
		return nil, err
	}
	if err := kube.LogIn(ctx, config); err != nil {
		return nil, err
	}

	c, err := describe(ctx, config, engine.ClusterInfo{
		Existing: true, Actor: engine.Image{Ref: images.ActorRef}, ArgoCDProject: e.options.ArgoCDProject, Home: home + "-" + strings.ToLower(rand.Text()[:5]),
		Load: func(context.Context, engine.Image) error { return nil }, // its nodes pull for themselves
	})
	if err != nil {
		return nil, err
	}
	if err := e.pushActor(ctx, c); err != nil {
		return nil, err
	}
	c.Existing, c.Confined = true, !e.options.AllowClusterScoped
	if e.options.Context == "" {
		c.kubeconfig = e.options.Kubeconfig
	} else {
		c.contextFiles = rules
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.existing = c
	return c, nil
}

// adopt gives an engine on the controllers that the user's cluster runs. It is nil if they are to be installed.
func (e *Environment) adopt(ctx context.Context, c *Cluster, id engine.ID) (engine.Engine, error) {
	definition, _ := registry.Find(id)
	adopted, err := definition.Adopt(ctx, c.forEngines)
	switch {
	case apierrors.IsForbidden(err):
		return nil, engine.SkipError(fmt.Sprintf("seatrial may not look for %s in the cluster: %v", definition.Family, err))
	case err == nil && id.Version != "":
		running := strings.TrimPrefix(adopted.Traits().Version, "v")
		if definition.Controller.Release(id.Version, running) != running {
			return nil, engine.SkipError(fmt.Sprintf("the cluster's %s is %s, not %s", id.Family, running, id.Version))
		}
		return adopted, nil
	case !errors.Is(err, engine.ErrAbsent):
		return adopted, err
	case id.Version != "":
		return nil, engine.SkipError(fmt.Sprintf("the cluster does not run %s; --install-controllers with --engines %[1]s and --%[1]s-version installs a release, for good", id.Family))
	case !e.options.InstallControllers:
		return nil, engine.SkipError("the cluster does not run " + string(definition.Family) + "; --install-controllers installs it, for good")
	}
	if _, err = c.Client.Typed.CoreV1().Namespaces().Get(ctx, definition.Namespace, metav1.GetOptions{}); err == nil {
		return nil, engine.SkipError(fmt.Sprintf("the cluster does not run %s, and its namespace %s is there already", definition.Family, definition.Namespace))
	}
	return nil, kube.IgnoreNotFound(err)
}

// canInstall refuses, before anything is written, a controller that would be left on the user's cluster and never work.
func (e *Environment) canInstall(ctx context.Context, c *Cluster, definition engine.Definition) error {
	offline, err := e.images.Offline(ctx)
	if err != nil {
		return err
	}
	if offline || len(e.buildsOf(definition).binaries) > 0 {
		return engine.SkipError(fmt.Sprintf("the cluster does not run %s, and it cannot pull an image that is made on this machine: "+
			"--install-controllers works neither offline nor with --%[1]s-binary", definition.Family))
	}
	return chartserver.New(c.forEngines).SetUp(ctx)
}
