package images

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/distribution/reference"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// sandboxImage is the name that node/etc/containerd/config.toml gives.
const sandboxImage = "registry.k8s.io/pause:seatrial"

// lazyCollector trades memory for processor time, which a test cluster is short of.
const lazyCollector = "GOGC=300"

// proxyLauncher gives kube-proxy the node's iptables back end, which the kubelet marks with a chain.
const proxyLauncher = `#!/bin/sh
backend=legacy
iptables-nft -t mangle -S KUBE-IPTABLES-HINT >/dev/null 2>&1 && backend=nft
PATH=/opt/$backend:$PATH exec /usr/bin/kube-proxy "$@"
`

func proxyRoot() debianRoot { return extracted("conntrack", "dash", "iptables") }

// An innerImage is one that the node carries, for a pod of Kubernetes' own.
type innerImage struct {
	file       string
	entrypoint []string
	fill       func(*layer)
}

// controlPlane writes an archive in scratch for each image that kubeadm will ask for.
func (p nodeParts) controlPlane(ctx context.Context, etcdTag string) ([]innerImage, error) {
	listed, err := command.New(p.programs+"/kubeadm", "config", "images", "list", "--kubernetes-version", p.release).Output(ctx)
	if err != nil {
		return nil, err
	}
	var written []innerImage
	for ref := range strings.FieldsSeq(listed) {
		named, err := reference.ParseNormalizedNamed(ref)
		if err != nil {
			return nil, err
		}
		component := path.Base(named.Name())
		switch component {
		case "etcd":
			ref = named.Name() + ":" + etcdTag
		case "pause":
			ref = sandboxImage
		}
		tag, err := name.NewTag(ref)
		if err != nil {
			return nil, err
		}
		inner := p.innerImage(component)
		image, err := assemble(ctx, p.scratch, v1.Config{Entrypoint: inner.entrypoint, Env: []string{lazyCollector}}, inner.fill)
		if err != nil {
			return nil, fmt.Errorf("assemble %s: %w", ref, err)
		}
		if err := tarball.WriteToFile(filepath.Join(p.scratch, inner.file), tag, image); err != nil {
			return nil, err
		}
		written = append(written, inner)
	}
	return written, nil
}

func (p nodeParts) innerImage(component string) innerImage {
	// Even conda-forge's static programs are started by the system's loader.
	libc := regexp.MustCompile(`^(lib|lib64|usr/lib.*/(ld-linux[^/]*|lib(c|dl|pthread|resolv)\.so\.\d))$`)
	program := "usr/bin/" + component
	image := innerImage{file: component + ".tar", entrypoint: []string{"/" + program}}
	switch component {
	case "pause":
		image.entrypoint = []string{"/usr/bin/catatonit", "-P"}
		image.fill = func(l *layer) {
			l.unpack(p.system, func(name string) bool { return name == "usr/bin/catatonit" })
		}
	case "etcd":
		image.fill = func(l *layer) {
			l.unpack(p.system, func(name string) bool { return name == program || libc.MatchString(name) })
		}
	case "kube-proxy":
		image.fill = func(l *layer) {
			l.debian(p.proxySystem, "usr/share/")
			l.copy(program, p.programs+"/kube-proxy")
			l.text("usr/local/bin/kube-proxy", proxyLauncher)
			for _, backend := range []string{"legacy", "nft"} {
				for tool := range strings.FieldsSeq("iptables iptables-restore iptables-save ip6tables ip6tables-restore ip6tables-save") {
					l.symlink("opt/"+backend+"/"+tool, "/usr/sbin/xtables-"+backend+"-multi")
				}
			}
		}
	default:
		image.fill = func(l *layer) {
			l.unpack(p.system, libc.MatchString)
			l.copy(program, p.programs+"/"+component)
		}
	}
	return image
}

// etcdTag is the version of Debian's etcd, as kubeadm spells it. kubeadm chooses etcd's flags by it.
func (p nodeParts) etcdTag() (string, error) {
	root, err := os.Open(p.system)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	for entries := tar.NewReader(root); ; {
		header, err := entries.Next()
		if err != nil {
			return "", fmt.Errorf("find the version of etcd in %s: %w", p.system, err)
		}
		if path.Clean(header.Name) != "var/lib/dpkg/status" {
			continue
		}
		status, err := io.ReadAll(entries)
		if err != nil {
			return "", err
		}
		if match := regexp.MustCompile(`(?ms)^Package: etcd-server$.*?^Version: (\d+\.\d+\.\d+)`).FindSubmatch(status); match != nil {
			return string(match[1]) + "-0", nil
		}
	}
}
