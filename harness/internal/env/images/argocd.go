package images

import (
	"context"
	"fmt"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"golang.org/x/mod/semver"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/env/fetch"
)

const (
	argoCDImage   = "quay.io/argoproj/argocd:"
	argoCDProgram = "usr/local/bin/argocd"
	argoCDUser    = 999
)

// argoCDHelm is the Helm on conda-forge that is nearest to the one that a release of Argo CD bundles.
func argoCDHelm(version string) string {
	switch minor := semver.MajorMinor(version); {
	case semver.Compare(minor, "v3.5") >= 0:
		return "kubernetes-helm=4.2.0"
	case semver.Compare(minor, "v3.3") >= 0:
		return "kubernetes-helm=3.19.0"
	case semver.Compare(minor, "v3.1") >= 0:
		return "kubernetes-helm=3.18.5"
	}
	return "kubernetes-helm=3.17.1"
}

// NeedsFallbackArgoCD reports whether FallbackArgoCD can be had, and DefaultArgoCD cannot. It gets neither,
// and its first answer stands. The only error is ctx's.
func (s *Store) NeedsFallbackArgoCD(ctx context.Context) (bool, error) {
	return s.needsFallback.Do(ctx, func() (bool, error) {
		offline, err := s.Offline(ctx)
		if err != nil {
			return false, err
		}
		needed := !s.canPull(ctx, argoCDImage+DefaultArgoCD) && (offline || s.canPull(ctx, argoCDImage+FallbackArgoCD))
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		return needed, nil
	})
}

// ArgoCD returns Argo CD's image of that version ("" is the default). A binary takes the place of its argocd.
// An assembled image has the application controller, the repo server and Helm, and neither git nor gpg.
func (s *Store) ArgoCD(ctx context.Context, version, binary string) (Image, error) {
	version, err := releaseTag("Argo CD", version, DefaultArgoCD)
	if err != nil {
		return Image{}, err
	}
	var digest string
	if binary != "" {
		if digest, err = inspectBinary(binary); err != nil {
			return Image{}, fmt.Errorf("the Argo CD binary: %w", err)
		}
	}
	upstream := argoCDImage + version
	pulled, err := s.pullOr(ctx, upstream, upstream, func() (Image, error) { return s.assembleArgoCD(ctx, version, binary, digest) })
	if err != nil || binary == "" || IsOwn(pulled.Ref) {
		return pulled, err
	}
	return s.image(ctx, recipe{
		ref:  localRegistry + "argocd:" + version + "-" + cache.Key(pulled.ID, digest),
		task: "wrap the Argo CD binary in an image",
		build: func(scratch string) (v1.Image, error) {
			base, err := tarball.ImageFromPath(pulled.Archive, nil)
			if err != nil {
				return nil, err
			}
			return extend(ctx, scratch, base, func(l *layer) { l.copy(argoCDProgram, binary) })
		},
	})
}

// assembleArgoCD compiles Argo CD, unless it is given a binary and that binary's digest.
func (s *Store) assembleArgoCD(ctx context.Context, version, binary, digest string) (Image, error) {
	root := extracted("coreutils", "dash", "tini")
	return s.image(ctx, recipe{
		ref:  localRegistry + "argocd:" + version + "-" + cache.Key(root.key(), argoCDHelm(version), argoCDMain, digest),
		task: "assemble the Argo CD " + version + " image",
		build: func(scratch string) (v1.Image, error) {
			if err := requireAssembly(micromamba(), goTool()); err != nil {
				return nil, err
			}
			system, err := s.debian(ctx, root)
			if err != nil {
				return nil, err
			}
			programs, err := fetch.Programs(ctx, scratch, argoCDHelm(version))
			if err != nil {
				return nil, err
			}
			if binary == "" {
				if binary, err = s.compileArgoCD(ctx, scratch, version); err != nil {
					return nil, err
				}
			}
			config := v1.Config{Entrypoint: []string{"/usr/bin/tini", "--"}, User: fmt.Sprint(argoCDUser), WorkingDir: "/home/argocd"}
			return assemble(ctx, scratch, config, func(l *layer) {
				l.debian(system)
				l.text("etc/passwd", fmt.Sprintf("argocd:x:%[1]d:%[1]d::/home/argocd:/bin/sh\n", argoCDUser))
				l.dir("home/argocd", 0o755, argoCDUser)
				l.copy("usr/local/bin/helm", programs+"/helm")
				l.copy(argoCDProgram, binary)
				l.symlink(argoCDProgram+"-application-controller", "argocd")
				l.symlink(argoCDProgram+"-repo-server", "argocd")
			})
		},
	})
}
