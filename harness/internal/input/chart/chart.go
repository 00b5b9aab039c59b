// Package chart reads a chart into an archive that every engine can take, and holds the values that it is given.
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
	"sync"

	"github.com/Masterminds/semver/v3"
	helmchart "helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

// Chart is a packed chart. Equal files give equal archives.
type Chart struct {
	Name    string
	Version string
	// Library marks a chart that only lends templates, and cannot be installed.
	Library bool
	// Digest covers the files, not their compression.
	Digest string

	files []*helmchart.File
	// read is the chart of which this is a copy with another version. It is nil for that chart itself.
	read    *Chart
	schemas *schemas
	// The copies share inputs and versions.
	inputs   *knownInputs
	versions *memo.Map[string, *Chart]
	// reusing has the copies whose defaults are the values of a stored release.
	reusing     memo.Map[reuseKey, *Chart]
	listMembers sync.Once
	members     []Member
	pack        sync.Once
	archive     []byte
}

// Archive is the chart as a .tgz file. It is made on first use, since rendering does not need it.
func (c *Chart) Archive() []byte {
	c.pack.Do(func() { c.archive = archiveOf(c.Name, c.files) })
	return c.archive
}

// Load reads a chart's folder or archive from disk, as Helm does, and gets the dependencies that a folder lacks. It writes nothing.
// It refuses a link that leads out of the chart's git repository.
func Load(location string, get Supplier) (*Chart, error) {
	if err := gitrepo.CheckLinks(location); err != nil {
		return nil, err
	}
	info, err := os.Stat(location)
	if err != nil {
		return nil, err
	}
	if err := checkPacked(info.Size()); err != nil {
		return nil, err
	}
	if info.IsDir() {
		if _, err := Links(location); err != nil {
			return nil, err
		}
	}
	// Helm would take a relative path from $PWD, which may be another folder than the one that was checked.
	loaded, err := loader.Load(gitrepo.Follow(location).Target)
	if err != nil {
		return nil, loadError(location, err)
	}
	files := loaded.Raw
	if info.IsDir() {
		if files, err = supply(loaded, get); err != nil {
			return nil, err
		}
		files = slices.DeleteFunc(files, func(file *helmchart.File) bool { return isGitFile(file.Name) })
	}
	c, err := pack(files)
	if err == nil {
		c.Confine(Reach{Boundary: gitrepo.BoundaryOf(location)})
	}
	return c, err
}

// loadError explains a chart's own values.yaml that does not parse as it would any other values file.
func loadError(location string, err error) error {
	if text, readErr := os.ReadFile(filepath.Join(location, "values.yaml")); readErr == nil && strings.HasPrefix(err.Error(), "cannot load values.yaml") {
		return fmt.Errorf("values.yaml: %w", valuesError(text, cmp.Or(errors.Unwrap(err), err)))
	}
	return WithoutInput(err)
}

// LoadArchive reads a packed chart.
func LoadArchive(archive []byte) (*Chart, error) {
	if err := checkPacked(int64(len(archive))); err != nil {
		return nil, err
	}
	loaded, err := loader.LoadArchive(bytes.NewReader(archive))
	if err != nil {
		return nil, WithoutInput(err)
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

// WithBuildMetadata is a copy whose version ends in + and a digest, as Flux writes it for some sources.
func (c *Chart) WithBuildMetadata() *Chart {
	version, _, _ := strings.Cut(c.Version, "+")
	if changed, err := c.WithVersion(version + "+" + c.Digest[:12]); err == nil {
		return changed
	}
	return c
}

// SameButVersion reports whether one chart is the other, or a copy of it with another version.
func (c *Chart) SameButVersion(other *Chart) bool {
	return c.Original().Digest == other.Original().Digest
}

// WithVersion is a copy of the chart with another version in its Chart.yaml.
func (c *Chart) WithVersion(version string) (*Chart, error) {
	return c.versions.Get(version, func() (*Chart, error) { return c.withVersion(version) })
}

func (c *Chart) withVersion(version string) (*Chart, error) {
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
	changed := newChart(&metadata, files)
	changed.inputs, changed.versions = c.inputs, c.versions
	changed.read, changed.schemas = c.Original(), c.schemas
	return changed, nil
}

// Original is the chart as it was read, before any change of its version.
func (c *Chart) Original() *Chart { return cmp.Or(c.read, c) }

// withFiles is another chart with the same Reach.
func (c *Chart) withFiles(files []*helmchart.File) (*Chart, error) {
	changed, err := pack(files)
	if err == nil {
		changed.schemas = c.schemas
	}
	return changed, err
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
	c := newChart(loaded.Metadata, files)
	if c.Size() > MaxArchive {
		return c, checkPacked(int64(len(c.Archive())))
	}
	return c, nil
}

func newChart(metadata *helmchart.Metadata, files []*helmchart.File) *Chart {
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintf(hash, "%q %d ", file.Name, len(file.Data))
		hash.Write(file.Data)
	}
	digest := hex.EncodeToString(hash.Sum(nil))
	return &Chart{
		Name: metadata.Name, Version: metadata.Version, Library: metadata.Type == "library", Digest: digest,
		schemas: new(schemas),
		files:   files, inputs: newKnownInputs(), versions: new(memo.Map[string, *Chart]),
	}
}

// archiveOf writes to memory, with true sizes and the names that Helm's loader has accepted, so it cannot fail.
func archiveOf(name string, files []*helmchart.File) []byte {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	writer := tar.NewWriter(compressed)
	for _, file := range files {
		_ = writer.WriteHeader(&tar.Header{Name: path.Join(name, file.Name), Mode: 0o644, Size: int64(len(file.Data))})
		_, _ = writer.Write(file.Data)
	}
	_, _ = writer.Close(), compressed.Close()
	return archive.Bytes()
}

// Size adds up the chart's files, in bytes.
func (c *Chart) Size() (size int) {
	for _, file := range c.files {
		size += len(file.Data)
	}
	return size
}

// Raw lists the chart's files, its dependencies' too. The caller must not change them.
func (c *Chart) Raw() []*helmchart.File { return c.files }

// Parse makes a new Helm 3 chart each time, as rendering changes it.
func (c *Chart) Parse() (*helmchart.Chart, error) { return parse(c.files) }

func parse(files []*helmchart.File) (*helmchart.Chart, error) {
	buffered := lists.Map(files, func(f *helmchart.File) *loader.BufferedFile { return &loader.BufferedFile{Name: f.Name, Data: f.Data} })
	loaded, err := loader.LoadFiles(buffered)
	if err == nil {
		SortSubcharts(loaded, func(c *helmchart.Chart) string { return c.Metadata.Version })
	}
	return loaded, err
}

// SortSubcharts is needed because Helm's loaders list them in the order of a map.
func SortSubcharts[C loadedChart[C]](parent C, version func(C) string) {
	slices.SortFunc(parent.Dependencies(), func(a, b C) int {
		return cmp.Or(strings.Compare(a.Name(), b.Name()), strings.Compare(version(a), version(b)))
	})
	for _, subchart := range parent.Dependencies() {
		SortSubcharts(subchart, version)
	}
}

// loadedChart is what the charts of Helm's two SDKs have in common.
type loadedChart[C any] interface {
	Dependencies() []C
	Name() string
}

// WithDefaults is a copy of the chart with another values.yaml, as source-controller makes one for valuesFiles.
func (c *Chart) WithDefaults(values map[string]any) (*Chart, error) {
	data, err := yaml.Marshal(values)
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(slices.Clone(c.files), func(f *helmchart.File) bool { return f.Name == "values.yaml" })
	return c.withFiles(append(files, &helmchart.File{Name: "values.yaml", Data: data}))
}

// WithTemplate is a copy of the chart with one more file in its templates folder.
func (c *Chart) WithTemplate(name, text string) (*Chart, error) {
	return c.withFiles(append(slices.Clone(c.files), &helmchart.File{Name: path.Join("templates", name), Data: []byte(text)}))
}
