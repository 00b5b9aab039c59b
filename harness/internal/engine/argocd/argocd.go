// Package argocd deploys with Argo CD's real application controller, repo server and Redis, given an Application.
package argocd

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/chartserver"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Namespace holds the Argo CD that seatrial installs. Upstream's manifest names it. On a cluster of seatrial's own, each release but one adds its version.
const Namespace = "argocd"

const (
	auto     = "auto"     // automated sync, with prune
	selfHeal = "selfheal" // automated sync, with prune and self-heal
	ssa      = "ssa"      // ServerSideApply=true
	noWait   = "nowait"   // sync, and do not wait for health
)

// Definition is the argocd engine.
func Definition() engine.Definition {
	return engine.Definition{
		Family: engine.ArgoCD, Options: engine.Options{auto, selfHeal, ssa, noWait}, Semantics: semantics, Adjust: adjust, Sees: sees,
		CheckVersion: checkVersion, Controller: &engine.Controller{Release: lines().Choose, VersionOf: versionOf},
		Build: build, Adopt: adopt, Forget: forget, Namespace: Namespace,
	}
}

// parts are what Argo CD is set up from.
type parts struct {
	version     string
	upstream    manifest.Manifest
	argo, redis engine.Image
}

func build(ctx context.Context, sources engine.Sources) (engine.Constructor, error) {
	p := parts{version: sources.Version}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		p.argo, err = sources.Images.ArgoCD(ctx, sources.Version, sources.Binary)
		return err
	})
	group.Go(func() error {
		text, err := sources.Images.ArgoCDManifest(ctx, sources.Version)
		if err != nil {
			return err
		}
		if p.upstream, err = manifest.Parse(string(text), ""); err != nil {
			return err
		}
		ref, err := redisImage(p.upstream)
		if err == nil {
			p.redis, err = sources.Images.Redis(ctx, ref)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return func(cluster engine.ClusterInfo) engine.Engine {
		instance := sources.InstanceOn(cluster)
		home := engine.InstanceName(Namespace, instance)
		pods := kube.Components{
			Client: cluster.Client, Namespace: home, Names: []string{controller, repoServer, redis},
			Build: cluster.ConfigHash(p.argo.ID, p.redis.ID),
		}
		own := &installation{p, cluster, pods, instance}
		controllers := chartserver.Controllers{Charts: chartserver.New(cluster), Pods: pods, Install: own.install}
		return &argo{Controllers: controllers, cluster: cluster, version: p.version, home: home}
	}, nil
}

func adopt(ctx context.Context, cluster engine.ClusterInfo) (engine.Engine, error) {
	found, err := cluster.Client.FindController(ctx, kube.NameLabel+"="+controller)
	if found == nil || err != nil {
		return nil, cmp.Or(err, engine.ErrAbsent)
	}
	controllers := chartserver.Controllers{Charts: chartserver.New(cluster), Pods: found}
	return &argo{Controllers: controllers, cluster: cluster, version: found.Version(), home: found.Namespace}, nil
}

type argo struct {
	chartserver.Controllers
	cluster engine.ClusterInfo
	version string
	// home holds the controller and every Application.
	home string
}

// id has the controllers' version.
func (a *argo) id() engine.ID { return idOf(a.version) }

func idOf(version string) engine.ID {
	return engine.ID{Family: engine.ArgoCD, Version: strings.TrimPrefix(version, "v")}
}

func (a *argo) Traits() engine.Traits {
	return engine.Traits{Version: a.version, Order: order(a.id()), InCluster: true, StalledByCRDs: true}
}

func (a *argo) Open(target engine.Target) engine.Release { return &release{argo: a, target: target} }
