package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kind "sigs.k8s.io/kind/pkg/cluster"

	"github.com/seatrial/seatrial/harness/internal/env/container"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

func boot(ctx context.Context) ([]row, error) {
	ours := func() (float64, error) {
		first, err := toFirstStep(ctx)
		return first, errors.Join(err, takeDown(ctx))
	}
	// The first time fills the caches.
	if _, err := ours(); err != nil {
		return nil, err
	}
	resumed := func() (float64, error) {
		if err := errors.Join(seatrial("cluster", "up").Run(ctx), seatrial("cluster", "stop").Run(ctx)); err != nil {
			return 0, err
		}
		return ours()
	}
	times, err := medians(ours, func() (float64, error) { return plainKind(ctx) }, resumed)
	if err != nil {
		return nil, err
	}
	plain := "`kind create cluster --wait`: " + seconds(times[1])
	return []row{
		{"to the first Helm step, with no cluster", seconds(times[0]), plain, "1.25 times", times[0] <= 1.25*times[1]},
		{"to the first Helm step, with a stopped cluster", seconds(times[2]), plain, "half", 2*times[2] <= times[1]},
	}, nil
}

// plainKind times what kind create cluster --wait calls, on seatrial's node image.
func plainKind(ctx context.Context) (took float64, err error) {
	config, err := plainConfig(ctx)
	if err != nil {
		return 0, err
	}
	runtime, err := container.Detect(ctx)
	if err != nil {
		return 0, err
	}
	provider := runtime.Kind()
	const limit = 3 * time.Minute
	name, kubeconfig, began := fmt.Sprint("seatrial-bench-", os.Getpid()), scratch+"/kubeconfig", time.Now()
	defer func() { err = errors.Join(err, provider.Delete(name, kubeconfig)) }()
	err = provider.Create(name, kind.CreateWithV1Alpha4Config(config), kind.CreateWithKubeconfigPath(kubeconfig), kind.CreateWithWaitForReady(limit))
	if err == nil && time.Since(began) > limit {
		err = errors.New("kind's node never became ready") // kind only warns of that
	}
	return time.Since(began).Seconds(), err
}

// plainConfig is kind's default for upstream's image. An assembled one gets only what it cannot boot without.
func plainConfig(ctx context.Context) (*v1alpha4.Cluster, error) {
	offline, _ := strconv.ParseBool(os.Getenv("SEATRIAL_OFFLINE"))
	store, err := images.NewStore(images.Options{Offline: offline})
	if err != nil {
		return nil, err
	}
	node, err := store.Node(ctx, os.Getenv("SEATRIAL_KUBERNETES"))
	config := &v1alpha4.Cluster{Nodes: []v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole, Image: node.Ref}}}
	if err != nil || node.EtcdTag == "" {
		return config, err
	}
	config.FeatureGates, config.Networking.DisableDefaultCNI = map[string]bool{"KubeletInUserNamespace": true}, true
	config.KubeadmConfigPatches = []string{fmt.Sprintf("kind: ClusterConfiguration\netcd: {local: {imageTag: %q}}\n", node.EtcdTag)}
	// The node has no egress rules, so its network gives pods nothing but loopback. That is enough for it to be ready.
	config.Nodes[0].ExtraMounts = []v1alpha4.Mount{{HostPath: scratch + "/network", ContainerPath: "/etc/cni/net.d/10-bench.conflist"}}
	return config, os.WriteFile(scratch+"/network", []byte(`{"cniVersion": "0.3.1", "name": "bench", "plugins": [{"type": "loopback"}]}`), 0o600)
}
