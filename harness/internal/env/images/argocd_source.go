package images

import (
	"context"
	_ "embed" // for argoCDMain
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/env/fetch"
)

const (
	argoCDModule       = "github.com/argoproj/argo-cd/v3"
	argoCDManifestPath = "manifests/core-install.yaml"
	downloadTimeout    = 30 * time.Second
)

// argoCDManifests has the digests of the manifests of the releases that run unasked.
var argoCDManifests = map[string]string{
	DefaultArgoCD:  "sha256:cb6bbcc84e1ab601f43364afd401fb0a7831536d07da74393c9edb1196f80500",
	FallbackArgoCD: "sha256:a48ce0ab6ff5f7aac90a8bd0374434f4d15edeaa85f774672c8692c9819d2ae8",
}

//go:embed argocd/main.go.txt
var argoCDMain string

// ArgoCDManifest returns upstream's core-install.yaml of that version ("" is the default).
func (s *Store) ArgoCDManifest(ctx context.Context, version string) ([]byte, error) {
	version, err := releaseTag("Argo CD", version, DefaultArgoCD)
	if err != nil {
		return nil, err
	}
	task := "fetch the Argo CD " + version + " manifest"
	path, err := s.cache.File(ctx, "argocd-"+version+".yaml", func(out string) error {
		return s.progress.Do(task, func() error {
			manifest, err := s.fetchArgoCDManifest(ctx, filepath.Dir(out), version)
			if err != nil {
				return err
			}
			if got, pinned := digestOf(manifest), argoCDManifests[version]; pinned != "" && got != pinned {
				return fmt.Errorf("its checksum is %s, not the pinned %s", got, pinned)
			}
			return os.WriteFile(out, manifest, 0o600)
		})
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", task, err)
	}
	return os.ReadFile(path)
}

// fetchArgoCDManifest prefers the release's one file to the whole Go module.
func (s *Store) fetchArgoCDManifest(ctx context.Context, scratch, version string) ([]byte, error) {
	offline, err := s.Offline(ctx)
	if err != nil {
		return nil, err
	}
	var releaseErr error
	if !offline {
		manifest, err := fetch.URL(ctx, s.transport, s.argoCDReleases+"/"+version+"/"+argoCDManifestPath, downloadTimeout)
		if err == nil {
			return manifest, nil
		}
		releaseErr = err
	}
	module, err := downloadModule(ctx, scratch, argoCDModule, version)
	if err != nil {
		return nil, errors.Join(releaseErr, err)
	}
	return os.ReadFile(filepath.Join(module.Dir, argoCDManifestPath))
}

// compileArgoCD builds argoCDMain in a renamed copy of upstream's go.mod,
// because Go honours replace directives only in the main module.
func (s *Store) compileArgoCD(ctx context.Context, scratch, version string) (program string, err error) {
	err = s.progress.Do("compile Argo CD "+version+" (minutes, the first time)", func() error {
		module, err := downloadModule(ctx, scratch, argoCDModule, version)
		if err != nil {
			return err
		}
		goMod, modErr := os.ReadFile(filepath.Join(module.Dir, "go.mod"))
		goSum, sumErr := os.ReadFile(filepath.Join(module.Dir, "go.sum"))
		if err := errors.Join(modErr, sumErr); err != nil {
			return err
		}
		if strings.Contains(string(goMod), "=> ./") {
			return fmt.Errorf("%w: this version needs folders that its Go module lacks; give --argocd-binary or a --registry-mirror", ErrUnavailable)
		}
		pinned := argoCDModule + " " + version
		program, err = buildProgram(ctx, scratch, map[string]string{
			"go.mod":  strings.Replace(string(goMod), "module "+argoCDModule, "module argocd-core", 1) + "\nrequire " + pinned + "\n",
			"go.sum":  fmt.Sprintf("%s%s %s\n%s/go.mod %s\n", goSum, pinned, module.Sum, pinned, module.GoModSum),
			"main.go": argoCDMain,
		}, runtime.GOARCH, "-X "+argoCDModule+"/common.version="+strings.TrimPrefix(version, "v"))
		return err
	})
	return program, err
}
