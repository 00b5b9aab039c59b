// Package chart reads a chart into an archive that every engine can take, and renders it with no cluster.
package chart

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"sigs.k8s.io/yaml"
)

// Chart is a packed chart. Equal files give equal archives.
type Chart struct {
	Name    string
	Version string
	// Library marks a chart that only lends templates, and cannot be installed.
	Library bool
	Archive []byte
	// Digest covers the files, not their compression.
	Digest string

	files []*helmchart.File
}

// Load reads a chart's folder or archive from disk, as Helm does, and gets the dependencies that a folder lacks. It writes nothing.
func Load(location string, get Supplier) (*Chart, error) {
	info, err := os.Stat(location)
	if err != nil {
		return nil, err
	}
	if err := checkPacked(info.Size()); err != nil {
		return nil, err
	}
	loaded, err := loader.Load(location)
	if err != nil {
		return nil, loadError(location, err)
	}
	files := loaded.Raw
	if info.IsDir() {
		if files, err = supply(loaded, get); err != nil {
			return nil, err
		}
	}
	return pack(files)
}

// loadError explains a chart's own values.yaml that does not parse as it would any other values file.
func loadError(location string, err error) error {
	if text, readErr := os.ReadFile(filepath.Join(location, "values.yaml")); readErr == nil && strings.HasPrefix(err.Error(), "cannot load values.yaml") {
		return fmt.Errorf("values.yaml: %w", valuesError(text, cmp.Or(errors.Unwrap(err), err)))
	}
	return withoutInput(err)
}

// LoadArchive reads a packed chart.
func LoadArchive(archive []byte) (*Chart, error) {
	if err := checkPacked(int64(len(archive))); err != nil {
		return nil, err
	}
	loaded, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return nil, withoutInput(err)
	}
	return pack(loaded.Raw)
}

// LoadFS reads a chart's folder from a file system.
func LoadFS(files fs.FS, folder string) (*Chart, error) {
	var raw []*helmchart.File
	err := fs.WalkDir(files, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		raw = append(raw, &helmchart.File{Name: strings.TrimPrefix(name, folder+"/"), Data: data})
		return err
	})
	if err != nil {
		return nil, err
	}
	return pack(raw)
}

// Files gives those of the chart's own files that are directly in a folder, by name.
func (c *Chart) Files(folder string) map[string][]byte {
	files := map[string][]byte{}
	for _, file := range c.files {
		if path.Dir(file.Name) == folder {
			files[path.Base(file.Name)] = file.Data
		}
	}
	return files
}

// Raised is a copy of the chart with the next patch version.
func (c *Chart) Raised() (*Chart, error) {
	version, err := semver.NewVersion(c.Version)
	if err != nil {
		return nil, err
	}
	return c.WithVersion(version.IncPatch().String())
}

// WithVersion is a copy of the chart with another version in its Chart.yaml.
func (c *Chart) WithVersion(version string) (*Chart, error) {
	if _, err := semver.NewVersion(version); err != nil {
		return nil, fmt.Errorf("chart version %q: %w", version, err)
	}
	files := slices.Clone(c.files)
	i := slices.IndexFunc(files, func(f *helmchart.File) bool { return f.Name == "Chart.yaml" })
	var metadata helmchart.Metadata
	if err := yaml.Unmarshal(files[i].Data, &metadata); err != nil {
		return nil, err
	}
	metadata.Version = version
	data, err := yaml.Marshal(metadata)
	if err != nil {
		return nil, err
	}
	files[i] = &helmchart.File{Name: "Chart.yaml", Data: data}
	return pack(files)
}

func pack(files []*helmchart.File) (*Chart, error) {
	files = slices.SortedFunc(slices.Values(files), func(a, b *helmchart.File) int { return strings.Compare(a.Name, b.Name) })
	loaded, err := parse(files)
	if err != nil {
		return nil, err
	}
	if err := checkDependencies(loaded); err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	digest := sha256.New()
	compressed := gzip.NewWriter(&archive)
	writer := tar.NewWriter(compressed)
	for _, file := range files {
		header := &tar.Header{Name: path.Join(loaded.Name(), file.Name), Mode: 0o644, Size: int64(len(file.Data))}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(file.Data); err != nil {
			return nil, err
		}
		fmt.Fprintf(digest, "%q %d %s", file.Name, len(file.Data), file.Data)
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	if err := compressed.Close(); err != nil {
		return nil, err
	}
	return &Chart{
		Name: loaded.Name(), Version: loaded.Metadata.Version, Library: loaded.Metadata.Type == "library",
		Archive: archive.Bytes(), Digest: hex.EncodeToString(digest.Sum(nil)), files: files,
	}, checkPacked(int64(archive.Len()))
}

// parse makes a new Helm chart each time, as rendering changes it.
func parse(files []*helmchart.File) (*helmchart.Chart, error) {
	buffered := make([]*loader.BufferedFile, len(files))
	for i, file := range files {
		buffered[i] = &loader.BufferedFile{Name: file.Name, Data: file.Data}
	}
	return loader.LoadFiles(buffered)
}
