package images

import (
	"context"
	"embed"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/env/fetch"
)

const (
	kindModule = "sigs.k8s.io/kind"
	// kindVersion is the version in go.mod: a node's entrypoint and the library that boots it go together.
	kindVersion = "v0.33.0"
	// nodeRepository is on localhost so that no runtime would look for it elsewhere.
	nodeRepository = "localhost/seatrial/node"
	etcdTagLabel   = "io.github.seatrial.etcd-tag"
	coreDNSPackage = "coredns=1.8.4"
)

// nodeFiles are laid over the node's root. They outrank kind's and Debian's.
//
//go:embed all:node
var nodeFiles embed.FS

// Node is an image that kind can boot. Its Ref is its name in the container runtime.
type Node struct {
	Image
	// Kubernetes is the release, as in "v1.34.3".
	Kubernetes string
	// EtcdTag is the tag of the etcd image inside, or "" if that is the one that kubeadm expects.
	EtcdTag string
}

func nodeRoot() debianRoot {
	return debianRoot{"minbase", strings.Fields(`
		bash ca-certificates catatonit conntrack containerd containernetworking-plugins curl etcd-server ethtool
		iproute2 iptables jq kmod libseccomp2 mount nftables pigz procps runc systemd util-linux`)}
}

// Node returns the node image of a Kubernetes minor ("" is the default).
func (s *Store) Node(ctx context.Context, minor string) (Node, error) {
	release, err := findKubernetes(minor)
	if err != nil {
		return Node{}, err
	}
	source, err := s.locate(release.image())
	if err != nil {
		return Node{}, err
	}
	// The key tells apart the copies that came through different mirrors.
	ref := nodeRepository + ":" + release.version + "-" + cache.Key(source.Name(), release.digest)
	image, err := s.pullOr(ctx, release.image(), ref, func() (Image, error) {
		if !release.onCondaForge {
			return Image{}, fmt.Errorf("a node of Kubernetes %s cannot be assembled offline; give a --registry-mirror for docker.io, or ask for %s", release.version, DefaultKubernetes)
		}
		return s.assembleNode(ctx, release.version)
	})
	if err != nil {
		return Node{}, err
	}
	labels, err := labelsOf(image)
	return Node{Image: image, Kubernetes: release.version, EtcdTag: labels[etcdTagLabel]}, err
}

func (s *Store) assembleNode(ctx context.Context, release string) (Image, error) {
	ours, err := readTree(nodeFiles, "node")
	if err != nil {
		return Image{}, err
	}
	key := cache.Key(revision, kindVersion, coreDNSPackage, nodeRoot().key(), proxyRoot().key(), proxyLauncher, lazyCollector, fmt.Sprint(ours))
	return s.image(ctx, recipe{
		ref:  nodeRepository + ":" + release + "-" + key,
		task: "assemble the Kubernetes " + release + " node image",
		build: func(scratch string) (v1.Image, error) {
			parts, err := s.gatherNodeParts(ctx, scratch, release)
			if err != nil {
				return nil, err
			}
			return parts.node(ctx, ours)
		},
	})
}

// nodeParts are what a node is assembled from.
type nodeParts struct {
	release     string
	scratch     string
	system      string // the node's root, a tar file
	proxySystem string // kube-proxy's root, a tar file
	programs    string // the folder of Kubernetes' programs and CoreDNS
	kindFiles   map[string]string
}

func (s *Store) gatherNodeParts(ctx context.Context, scratch, release string) (nodeParts, error) {
	if err := requireAssembly(micromamba(), goTool()); err != nil {
		return nodeParts{}, err
	}
	parts := nodeParts{release: release, scratch: scratch}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		parts.system, err = s.debian(ctx, nodeRoot())
		return err
	})
	group.Go(func() (err error) {
		parts.proxySystem, err = s.debian(ctx, proxyRoot())
		return err
	})
	group.Go(func() (err error) {
		version := "=" + strings.TrimPrefix(release, "v")
		parts.programs, err = fetch.Programs(ctx, scratch,
			"kubernetes-client"+version, "kubernetes-node"+version, "kubernetes-server"+version, coreDNSPackage)
		return err
	})
	group.Go(func() error {
		module, err := downloadModule(ctx, scratch, kindModule, kindVersion)
		if err == nil {
			parts.kindFiles, err = readTree(os.DirFS(module.Dir), "images/base/files")
		}
		return err
	})
	err := group.Wait()
	return parts, err
}

func (p nodeParts) node(ctx context.Context, ours map[string]string) (v1.Image, error) {
	etcdTag, err := p.etcdTag()
	if err != nil {
		return nil, err
	}
	controlPlane, err := p.controlPlane(ctx, etcdTag)
	if err != nil {
		return nil, err
	}

	const units = "etc/systemd/system/"
	files := maps.Clone(p.kindFiles)
	// Raising these takes CAP_SYS_RESOURCE, which a sandboxed host lacks.
	raised := regexp.MustCompile(`(?m)^(Limit[A-Z]+|OOMScoreAdjust)=.*\n`)
	files[units+"containerd.service"] = raised.ReplaceAllString(files[units+"containerd.service"], "")
	files["kind/version"] = p.release
	maps.Copy(files, ours)

	config := v1.Config{
		Entrypoint: []string{"/usr/local/bin/entrypoint", "/sbin/init"},
		Env:        []string{"container=docker"},
		StopSignal: "SIGRTMIN+3",
		Labels:     map[string]string{etcdTagLabel: etcdTag},
	}
	return assemble(ctx, p.scratch, config, func(l *layer) {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			l.text(name, files[name])
		}
		for _, unit := range []string{"containerd", "import-images", "kubelet", "undo-mount-hacks"} {
			l.symlink(units+"multi-user.target.wants/"+unit+".service", "../"+unit+".service")
		}
		// It would register the node's interpreters with the host's kernel.
		l.symlink(units+"systemd-binfmt.service", "/dev/null")
		l.symlink("usr/sbin/init", "../lib/systemd/systemd")
		l.symlink("usr/local/bin/containerd", "/usr/bin/containerd")
		l.dir("etc/kubernetes/manifests", 0o755, 0)
		for _, program := range []string{"kubeadm", "kubectl", "kubelet"} {
			l.copy("usr/bin/"+program, p.programs+"/"+program)
		}
		for _, image := range controlPlane {
			l.copy("kind/images/"+image.file, p.scratch+"/"+image.file)
		}
		l.debian(p.system, unwantedOnNode()...)
	})
}

// unwantedOnNode is etcd, which runs as a pod, and the services that Debian starts on a real machine.
func unwantedOnNode() []string {
	const vendorUnits = "usr/lib/systemd/system/"
	return []string{
		"usr/bin/etcd",
		"etc/systemd/system/",
		vendorUnits + "local-fs.target.wants/",
		vendorUnits + "multi-user.target.wants/",
		vendorUnits + "sysinit.target.wants/systemd-tmpfiles-setup.service",
		vendorUnits + "timers.target.wants/",
	}
}
