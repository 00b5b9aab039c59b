// Package flux deploys with the real helm-controller, given a HelmRelease and an ExternalArtifact.
package flux

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/chartserver"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Definition is the flux engine. Its Build fails where no controller can be had.
func Definition() engine.Definition {
	definition := Named(engine.Flux)
	definition.Build = func(ctx context.Context, sources engine.Sources) (engine.Constructor, error) {
		image, err := sources.Images.HelmController(ctx, sources.Version, sources.Binary)
		if err != nil {
			return nil, err
		}
		return func(cluster engine.ClusterInfo) engine.Engine {
			instance := sources.InstanceOn(cluster)
			name := engine.InstanceName(controller, instance)
			pod := kube.Components{Client: cluster.Client, Namespace: Namespace, Names: []string{name}, Build: cluster.ConfigHash(image.ID)}
			own := &installation{cluster, image, pod, instance}
			controllers := chartserver.Controllers{Charts: chartserver.New(cluster), Pods: pod, Install: own.install}
			return &flux{Controllers: controllers, cluster: cluster, version: version(sources), home: Namespace, shard: instance}
		}, nil
	}
	definition.Adopt, definition.Forget, definition.Namespace = adopt, forget, Namespace
	definition.CheckVersion, definition.Controller = checkVersion, &engine.Controller{Release: chooseRelease, VersionOf: versionOf}
	return definition
}

func adopt(ctx context.Context, cluster engine.ClusterInfo) (engine.Engine, error) {
	found, err := cluster.Client.FindController(ctx, "app="+controller, kube.NameLabel+"="+controller)
	if found == nil || err != nil {
		return nil, cmp.Or(err, engine.ErrAbsent)
	}
	arguments := strings.Join(found.Container.Args, " ")
	switch {
	case !strings.Contains(arguments, "ExternalArtifact=true"):
		return nil, engine.SkipError("the cluster's helm-controller lacks --feature-gates=ExternalArtifact=true, by which seatrial hands it a chart")
	case strings.Contains(arguments, "--watch-all-namespaces=false"):
		return nil, engine.SkipError("the cluster's helm-controller watches only its own namespace")
	}
	return &flux{
		Controllers: chartserver.Controllers{Charts: chartserver.New(cluster), Pods: found},
		cluster:     cluster, version: found.Version(), home: cluster.Home,
		atOnce: spareWorkers(arguments), retriesByDefault: strings.Contains(arguments, "DefaultToRetryOnFailure=true"),
	}, nil
}

var concurrentFlag = regexp.MustCompile(`--concurrent[= ](\d+)`)

// spareWorkers is half of a controller's workers. A release that waits holds one, and the owner's own releases need the rest.
func spareWorkers(arguments string) int {
	workers := 4
	for _, match := range concurrentFlag.FindAllStringSubmatch(arguments, -1) {
		workers, _ = strconv.Atoi(match[1])
	}
	return max(1, workers/2)
}

func version(sources engine.Sources) string {
	if sources.Binary == "" {
		return sources.Version
	}
	if own := versionOf(sources.Binary); own != "" {
		return "v" + own
	}
	return "unknown"
}

type flux struct {
	chartserver.Controllers
	cluster engine.ClusterInfo
	version string
	// home holds every HelmRelease.
	home string
	// shard is empty for the default controller.
	shard string
	// atOnce is set only for a controller that was there already.
	atOnce int
	// retriesByDefault marks such a controller with the gate DefaultToRetryOnFailure.
	retriesByDefault bool
}

func (f *flux) Traits() engine.Traits {
	return engine.Traits{Version: f.version, Order: lifecycle.Order{UpgradesToRollBack: true}, InCluster: true, WaitsOut: true, AtOnce: f.atOnce}
}

func (f *flux) Open(target engine.Target) engine.Release {
	return &release{flux: f, Storage: helmsdk.NewStorage(f.cluster.Client.Typed, target), target: target}
}
