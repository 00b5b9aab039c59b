package flux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/schema"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

// bootstrapSource is the name that flux bootstrap and Flux Operator give the repository that they sync.
const bootstrapSource = "flux-system"

// ErrNotDownloaded is the error for files that are in an artifact or a bucket, and not in this repository.
var ErrNotDownloaded = errors.New("seatrial does not download manifests")

// sourceSpec has the fields of every kind of source.
type sourceSpec struct {
	URL      string
	Insecure bool
	Ref      struct{ Branch, Tag, Semver, SemverFilter, Name, Commit, Digest string }
}

func readSource(object checkout.Object) (spec sourceSpec, err error) {
	if err = checkout.Decode(object.Object["spec"], &spec); err == nil {
		err = checkVariables(spec.URL, spec.Ref.Tag, spec.Ref.Semver, spec.Ref.Digest)
	}
	if err != nil {
		return spec, fmt.Errorf("%s: %w", object, err)
	}
	return spec, nil
}

func (s sourceSpec) git(name string) checkout.Git {
	return checkout.Git{
		Name: name, URL: s.URL, Revision: cmp.Or(s.Ref.Commit, s.Ref.Name, s.Ref.Semver, s.Ref.Tag, s.Ref.Branch, "master"),
		IsPinned: s.Ref.Commit != "" || s.Ref.Name == "" && s.Ref.Semver+s.Ref.Tag != "",
	}
}

// files gives the root of a source's files. wanted is a path that will be looked for there.
func (c *cluster) files(ctx context.Context, ref reference, holder checkout.Object, wanted string) (string, error) {
	if ref.Name == "" {
		return "", errors.New("it has no sourceRef")
	}
	object, exists, err := c.source(ref, holder)
	if err != nil {
		return "", err
	}
	if folder, mapped := c.workspace.MappedFolder(ref.Name, object.Text("spec", "url")); mapped {
		return folder, nil
	}
	if object.Is(schema.GeneratorGroup, "ArtifactGenerator") {
		return c.generate(ctx, object, ref.Name)
	}
	problem := undefined(ref)
	switch {
	case exists && ref.Kind == "GitRepository":
		spec, err := readSource(object)
		if err != nil && ref.Name != bootstrapSource {
			return "", err
		}
		if ref.Name != bootstrapSource || !c.holds(c.workspace.Root, wanted) {
			return c.workspace.Repository(ctx, spec.git(ref.Name), wanted)
		}
		return c.workspace.Root, nil
	case exists:
		if folder, file := c.pushedAs(object.Text("spec", "url")); folder != "" {
			c.workspace.Note("%s is taken to hold the folder %s, which %s pushes there.", ref, c.workspace.Show(folder), c.workspace.Show(file))
			return folder, nil
		}
		problem = fmt.Errorf("%w from %s", ErrNotDownloaded, ref)
	}
	// The source may be made by a bootstrap tool, or be an artifact that CI packs from a folder of this repository.
	if ref.Name == bootstrapSource || path.Clean("/"+wanted) != "/" {
		for _, root := range c.foldersAbove(holder) {
			if c.holds(root, wanted) {
				if ref.Name != bootstrapSource || root != c.workspace.Root {
					c.workspace.Note("%s is taken to hold the folder %s of this repository. If it does not, name its folder with --gitops-source.", ref, c.workspace.Show(root))
				}
				return root, nil
			}
		}
	}
	return "", fmt.Errorf("%w: give a copy of its files with --gitops-source %s=FOLDER", problem, ref.Name)
}

func (c *cluster) holds(root, wanted string) bool {
	_, err := checkout.Join(root, root, wanted)
	return err == nil || checkout.LeadsOut(err) // the caller's Join refuses it
}

// foldersAbove goes from the repository's root down to the folder of an object's file.
func (c *cluster) foldersAbove(object checkout.Object) []string {
	folders := []string{c.workspace.Root}
	if within, err := filepath.Rel(c.workspace.Root, filepath.Dir(object.File)); err == nil && filepath.IsLocal(within) {
		for part := range strings.SplitSeq(within, string(filepath.Separator)) {
			folders = append(folders, filepath.Join(folders[len(folders)-1], part))
		}
	}
	return folders
}

// chartSpec is a HelmChart's spec, and a HelmRelease's template of one.
type chartSpec struct {
	Chart, Version           string
	SourceRef                reference
	ReconcileStrategy        string
	ValuesFiles              []string
	IgnoreMissingValuesFiles bool
	// ValuesFile is of the beta versions. It goes before the others.
	ValuesFile string
}

func (c *cluster) chartByTemplate(ctx context.Context, spec chartSpec, holder checkout.Object) (found release.Chart, err error) {
	ref, root := spec.SourceRef.from(holder), ""
	object, exists, err := c.source(ref, holder)
	if err != nil {
		return found, err
	}
	if spec.ValuesFile != "" {
		spec.ValuesFiles = append([]string{spec.ValuesFile}, spec.ValuesFiles...)
	}
	from, err := readSource(object)
	if err != nil {
		return found, err
	}
	switch folder, mapped := c.workspace.MappedFolder(ref.Name, from.URL); {
	case ref.Kind != "HelmRepository":
		root, err = c.files(ctx, ref, holder, spec.Chart)
		if _, absent := errors.AsType[*checkout.Absent](err); absent {
			return release.Elsewhere(from.git(ref.Name), spec.Chart, err), nil
		}
		if err == nil {
			found, err = release.OnDisk(c.workspace, root, spec.Chart)
		}
	case mapped:
		found, err = release.OnDisk(c.workspace, folder, spec.Chart)
	case !exists:
		err = undefined(ref)
	case strings.HasPrefix(from.URL, "oci://"):
		found = release.Remote(source.Ref{Chart: strings.TrimSuffix(from.URL, "/") + "/" + spec.Chart, Version: spec.Version, PlainHTTP: from.Insecure})
	case from.URL == "":
		err = fmt.Errorf("%s has no url", ref)
	default:
		found = release.Remote(source.Ref{Chart: spec.Chart, Repo: from.URL, Version: spec.Version})
	}
	if err == nil {
		found.Defaults, err = c.valuesFiles(spec, root)
	}
	found.SourceFiles = []string{object.File}
	found.GetsBuildMetadata = len(spec.ValuesFiles) > 0 || spec.ReconcileStrategy == "Revision" && ref.Kind != "HelmRepository"
	return found, err
}

// valuesFiles are from the root of a Git source, and else from the chart's.
func (c *cluster) valuesFiles(spec chartSpec, root string) (layers []release.Values, err error) {
	for _, name := range spec.ValuesFiles {
		layer := release.Values{InChart: name, Optional: spec.IgnoreMissingValuesFiles}
		if root != "" {
			file, err := checkout.Join(root, root, name)
			if errors.Is(err, fs.ErrNotExist) && spec.IgnoreMissingValuesFiles {
				continue
			}
			if err == nil {
				layer, err = release.ReadValues(c.workspace, file)
			}
			if err != nil {
				return nil, fmt.Errorf("valuesFiles: %w", err)
			}
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

func (c *cluster) chartByRef(ctx context.Context, ref reference, holder checkout.Object) (found release.Chart, err error) {
	ref = ref.from(holder)
	object, exists, err := c.source(ref, holder)
	if err != nil {
		return found, err
	}
	switch folder, mapped := c.workspace.MappedFolder(ref.Name, object.Text("spec", "url")); {
	case mapped:
		found, err = release.OnDisk(c.workspace, folder, ".")
	case !exists:
		return found, undefined(ref)
	case ref.Kind == "HelmChart":
		var spec chartSpec
		if err := checkout.Decode(object.Object["spec"], &spec); err != nil {
			return found, fmt.Errorf("%s: %w", object, err)
		}
		return c.chartByTemplate(ctx, spec, object)
	case ref.Kind == "OCIRepository":
		from, err := readSource(object)
		if err != nil {
			return found, err
		}
		found, err = c.chartInRegistry(from)
		found.SourceFiles = []string{object.File}
		return found, err
	default:
		found, err = c.chartInArtifact(ctx, ref, holder)
	}
	// helm-controller adds the digest of an artifact that has one.
	found.GetsBuildMetadata = ref.Kind != "HelmChart" && !c.Gates.noDigestTracking
	return found, err
}

func (c *cluster) chartInRegistry(from sourceSpec) (found release.Chart, err error) {
	if !strings.HasPrefix(from.URL, "oci://") {
		return found, errors.New("the url of its OCIRepository must start with oci://")
	}
	chart := source.Ref{Chart: from.URL, PlainHTTP: from.Insecure, Tag: cmp.Or(from.Ref.Digest, from.Ref.Tag, "latest")}
	if from.Ref.Digest == "" && from.Ref.Semver != "" {
		chart.Tag, chart.Version, chart.TagFilter = "", from.Ref.Semver, from.Ref.SemverFilter
	}
	found = release.Remote(chart)
	if folder, mapped := c.workspace.MappedFolder("", from.URL); mapped {
		found, err = release.OnDisk(c.workspace, folder, ".")
	}
	found.GetsBuildMetadata = !c.Gates.noDigestTracking
	return found, err
}

func (c *cluster) chartInArtifact(ctx context.Context, ref reference, holder checkout.Object) (release.Chart, error) {
	root, err := c.files(ctx, ref, holder, "")
	if err != nil {
		return release.Chart{}, err
	}
	// A packed chart has its files in one folder.
	if within, _ := filepath.Glob(filepath.Join(root, "*", "Chart.yaml")); len(within) == 1 && !checkout.IsChart(root) {
		root = filepath.Dir(within[0])
	}
	return release.OnDisk(c.workspace, root, ".")
}
