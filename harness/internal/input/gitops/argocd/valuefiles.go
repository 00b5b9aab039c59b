package argocd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
)

// valueFile is a file that valueFiles names or matches. Only one of its places is set.
type valueFile struct{ onDisk, inChart, url string }

// valueFiles follows Argo CD from 3.4. A file counts once: at the first place that names it, or else at the first pattern that matches it.
func (r *resolver) valueFiles(ctx context.Context, s diskSource, options helmOptions) (layers []release.Values, err error) {
	found, named := make([][]valueFile, len(options.ValueFiles)), map[valueFile]bool{}
	isPattern := make([]bool, len(found))
	for i, name := range options.ValueFiles {
		found[i], isPattern[i], err = r.filesOf(ctx, s, name)
		if err != nil && (!errors.Is(err, fs.ErrNotExist) || !options.IgnoreMissingValueFiles) {
			return nil, fmt.Errorf("%w%s", err, r.clusterHint(unreplaced.FindString(name)))
		}
		if err == nil && !isPattern[i] {
			named[found[i][0]] = true
		}
	}
	var taken []valueFile
	for i, files := range found {
		for _, file := range files {
			if slices.Contains(taken, file) || isPattern[i] && named[file] {
				continue
			}
			layer := release.Values{URL: file.url, InChart: file.inChart}
			if file.inChart != "" {
				layer.Optional, layer.IsPattern = options.IgnoreMissingValueFiles, isPattern[i]
			} else if file.onDisk != "" {
				if layer, err = release.ReadValues(r.workspace, file.onDisk); err != nil {
					return nil, err
				}
			}
			layers, taken = append(layers, layer), append(taken, file)
		}
	}
	return layers, nil
}

func (r *resolver) filesOf(ctx context.Context, s diskSource, name string) (files []valueFile, isPattern bool, err error) {
	// helm-secrets would decrypt the file. It is read with placeholders.
	if scheme, rest, _ := strings.Cut(name, "://"); strings.HasPrefix(scheme, "secrets") && rest != "" {
		name = rest[strings.LastIndex(rest, "?")+1:]
	} else if scheme == "http" || scheme == "https" {
		return []valueFile{{url: s.expand(name)}}, false, nil
	} else if rest != "" {
		return nil, false, fmt.Errorf("%s:// needs a plugin of Helm", scheme)
	}
	at, err := r.place(ctx, s, name)
	if err != nil {
		return nil, false, err
	}
	isPattern = isGlob(at.path)
	if at.root == "" {
		return []valueFile{{inChart: path.Clean(at.path)}}, isPattern, nil
	}
	paths := []string{at.path}
	if isPattern {
		if paths, err = matches(at); err != nil {
			return nil, true, err
		}
	}
	for _, written := range paths {
		file, err := checkout.Join(at.root, at.folder, written)
		if err != nil {
			return nil, isPattern, err
		}
		r.workspace.Use(file)
		files = append(files, valueFile{onDisk: file})
	}
	return files, isPattern, nil
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// fixedPart is a path, or the folder in which a pattern starts to match.
func fixedPart(name string) string {
	if isGlob(name) {
		name, _ = doublestar.SplitPattern(name)
	}
	return name
}

// matches lists what a pattern matches, in Argo CD's order. It fails with fs.ErrNotExist if there is nothing.
func matches(at relativePath) ([]string, error) {
	base, pattern := doublestar.SplitPattern(path.Clean(at.path))
	folder, err := checkout.Join(at.root, at.folder, base)
	if err != nil {
		return nil, err
	}
	names, err := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err == nil && len(names) == 0 {
		err = fs.ErrNotExist
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at.path, err)
	}
	for i, name := range names {
		names[i] = path.Join(base, name)
	}
	return names, nil
}
