package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kind/pkg/apis/config/v1alpha4"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

// maxNodes is far more than a machine runs well.
const maxNodes = 20

// Shape is the nodes of a cluster. The zero value is one node.
type Shape struct {
	// Nodes is a number of nodes that all take pods.
	Nodes int
	// KindConfig is a file in kind's format.
	KindConfig string
}

// Check finds what is wrong with a shape, with no cluster.
func (s Shape) Check() error {
	_, err := s.config()
	return err
}

func (s Shape) config() (*v1alpha4.Cluster, error) {
	config := &v1alpha4.Cluster{}
	switch {
	case s.Nodes < 0 || s.Nodes > maxNodes:
		return nil, fmt.Errorf("--nodes must be from 1 to %d", maxNodes)
	case s.Nodes > 0 && s.KindConfig != "":
		return nil, errors.New("--nodes and --kind-config exclude each other: list the nodes in the file")
	case s.KindConfig != "":
		if err := readKindConfig(s.KindConfig, config); err != nil {
			return nil, fmt.Errorf("%s: %w", s.KindConfig, err)
		}
	case s.Nodes > 1:
		config.KubeadmConfigPatches = []string{"kind: InitConfiguration\nnodeRegistration: {taints: []}\n"}
	}
	if len(config.Nodes) == 0 {
		config.Nodes = []v1alpha4.Node{{Role: v1alpha4.ControlPlaneRole}}
	}
	for len(config.Nodes) < s.Nodes {
		config.Nodes = append(config.Nodes, v1alpha4.Node{Role: v1alpha4.WorkerRole})
	}
	return config, nil
}

func readKindConfig(file string, config *v1alpha4.Cluster) error {
	data, err := os.ReadFile(file)
	if err == nil {
		data, err = yamlfile.UTF8(file, data)
	}
	if err == nil {
		err = kubeyaml.UnmarshalStrict(data, config)
	}
	if err != nil {
		return err
	}
	var errs []error
	if config.Kind != "Cluster" || config.APIVersion != "kind.x-k8s.io/v1alpha4" {
		errs = append(errs, errors.New("it must have kind: Cluster and apiVersion: kind.x-k8s.io/v1alpha4"))
	}
	if config.Networking != (v1alpha4.Networking{}) {
		errs = append(errs, errors.New("networking cannot be set, since the egress rules rest on it"))
	}
	var workers int
	for _, node := range config.Nodes {
		if node.Image != "" {
			errs = append(errs, errors.New("a node's image cannot be set: use --kubernetes"))
		}
		if node.Role == v1alpha4.WorkerRole {
			workers++
		}
	}
	if len(config.Nodes) > workers+1 {
		errs = append(errs, errors.New("there can be only one control-plane node"))
	}
	config.Name = ""
	return errors.Join(errs...)
}

// digest is equal for equal shapes.
func digest(config *v1alpha4.Cluster) string {
	encoded, _ := json.Marshal(config) // it holds nothing that JSON lacks
	return cache.Key(string(encoded))
}

// nodes lists the names of the nodes, and of their containers, as kind gives them.
func (c *Cluster) nodes() []string {
	names := []string{c.node()}
	for worker := range c.record.Workers {
		if names = append(names, c.name+"-worker"); worker > 0 {
			names[worker+1] += strconv.Itoa(worker + 1)
		}
	}
	return names
}

// onEveryNode runs a script on the nodes side by side, as onNode does on one.
func (c *Cluster) onEveryNode(ctx context.Context, stdin, script string, args ...string) error {
	return c.eachNode(func(node string) error {
		run := c.record.Runtime.Shell(node, script, args...)
		run.Stdin = strings.NewReader(stdin)
		return run.Run(ctx)
	})
}

func (c *Cluster) eachNode(do func(node string) error) error {
	var group errgroup.Group
	for _, node := range c.nodes() {
		group.Go(func() error { return do(node) })
	}
	return group.Wait()
}
