package checkout

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	fluxkustomize "github.com/fluxcd/pkg/kustomize"
	securefs "github.com/fluxcd/pkg/kustomize/filesys"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	kustypes "sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/config/yamlfile"
)

// KustomizationIn gives a folder's kustomization file. It is empty if there is none.
func KustomizationIn(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if file := filepath.Join(folder, name); IsFile(file) {
			return file
		}
	}
	return ""
}

// Build is a run of kustomize on a folder, which reads nothing outside Root.
type Build struct {
	Root, Folder string
	// Resources are the files and folders to build, if Folder has no kustomization file.
	Resources []string
	// Overlay is the spec of a Flux Kustomization, whose patches, components and names go over the folder's own. It may be nil.
	Overlay map[string]any
	// Trail is that of the objects.
	Trail []string
	// WithoutCharts leaves out the helmCharts of kustomization files, on which kustomize would else fail.
	WithoutCharts bool
}

// Built is an object as kustomize gave it.
type Built struct {
	Object
	Resource *resource.Resource
}

// Build runs kustomize as kustomize-controller does.
func (w *Workspace) Build(build Build) (built []Built, err error) {
	defer func() {
		// Kustomize panics on some malformed objects.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize failed: %v", cause)
		}
		if err != nil {
			err = errors.New(w.Shorten(lastCause(err.Error())))
		}
	}()
	files := &buildFS{workspace: w, top: KustomizationIn(build.Folder), withoutCharts: build.WithoutCharts}
	if files.FileSystem, err = securefs.MakeFsOnDiskSecure(build.Root); err == nil && w.Fetch {
		files.FileSystem, err = securefs.MakeFsOnDiskSecureBuild(build.Root)
	}
	if err != nil {
		return nil, err
	}
	own, err := yaml.Marshal(kustypes.Kustomization{Resources: build.Resources})
	if files.top != "" {
		own, err = files.ReadFile(files.top)
		build.Trail = append(slices.Clone(build.Trail), w.Origin(files.top))
	} else {
		files.top = filepath.Join(build.Folder, konfig.DefaultKustomizationFileName())
	}
	if err != nil {
		return nil, err
	}
	if files.generated, err = w.overlaid(own, build.Overlay); err != nil {
		return nil, fmt.Errorf("%s: %w", w.Show(files.top), err)
	}
	// These are the options of Flux's own Build, which also parses Kubernetes' schema anew each time: too slow for hundreds of folders.
	kustomizer := krusty.MakeKustomizer(&krusty.Options{LoadRestrictions: kustypes.LoadRestrictionsNone, PluginConfig: kustypes.DisabledPluginConfig()})
	resources, err := kustomizer.Run(files, build.Folder)
	if files.ownSchema {
		openapi.ResetOpenAPI()
	}
	if err != nil {
		return nil, errors.Join(files.refusal, err)
	}
	for _, made := range resources.Resources() {
		object := Object{File: w.Origin(files.top), Trail: build.Trail, Inputs: files.read}
		if origin, _ := made.GetOrigin(); origin != nil && origin.Repo == "" {
			object.File = w.Origin(filepath.Join(build.Folder, origin.Path+origin.ConfiguredIn))
		}
		if err := errors.Join(made.SetOrigin(nil), Decode(made, &object.Object)); err != nil {
			return nil, err
		}
		built = append(built, Built{object, made})
	}
	return built, nil
}

// overlaid has Flux's generator lay a Kustomization over a kustomization file. The generator reads only from disk, so it gets a copy.
func (w *Workspace) overlaid(own []byte, overlay map[string]any) ([]byte, error) {
	folder, err := w.Temp()
	if err != nil {
		return nil, err
	}
	if err := w.Write(filepath.Join(folder, konfig.DefaultKustomizationFileName()), own, ""); err != nil {
		return nil, err
	}
	generator := fluxkustomize.NewGenerator("", unstructured.Unstructured{Object: map[string]any{"spec": overlay}})
	text, _, _, err := generator.GenerateManifest(folder)
	if err != nil {
		return nil, err
	}
	var kustomization kustypes.Kustomization
	if err := yaml.Unmarshal(text, &kustomization); err != nil {
		return nil, err
	}
	if !slices.Contains(kustomization.BuildMetadata, kustypes.OriginAnnotations) {
		kustomization.BuildMetadata = append(kustomization.BuildMetadata, kustypes.OriginAnnotations)
	}
	return yaml.Marshal(kustomization)
}

// lastCause drops what kustomize puts before an error for each folder above the one at fault.
func lastCause(text string) string {
	if refusal, _, found := strings.Cut(text, "\naccumulating "); found {
		return refusal
	}
	if at := strings.LastIndex(text, "recursed accumulation of path "); at >= 0 {
		text = text[at+len("recursed accumulation of path "):]
	}
	const longest = 600 // an error may quote a whole patch
	if text = strings.Join(strings.Fields(text), " "); len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}

// buildFS is the disk as kustomize sees it: with one generated file, no ciphertext, and no remote base.
type buildFS struct {
	filesys.FileSystem
	workspace *Workspace
	// generated is the text of the file top, once it has been made.
	top           string
	generated     []byte
	withoutCharts bool

	read      []string
	ownSchema bool
	// refusal is kept since kustomize takes any error in reading a kustomization file for its absence.
	refusal error
}

func (f *buildFS) ReadFile(file string) ([]byte, error) {
	if file == f.top && f.generated != nil {
		return f.generated, nil
	}
	data, err := f.FileSystem.ReadFile(file)
	if err != nil {
		return nil, err
	}
	f.workspace.Use(file)
	f.read = append(f.read, f.workspace.Origin(file))
	isKustomization := slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(file))
	// A generator may be given a binary file.
	if text, err := yamlfile.UTF8(file, data); err == nil && (IsYAML(file) || isKustomization || encrypted.Match(data)) {
		data = withoutSOPS(file, text)
	}
	var tree map[string]any
	if isKustomization && f.withoutCharts && yaml.Unmarshal(data, &tree) == nil && tree["helmCharts"] != nil {
		delete(tree, "helmCharts")
		tree["buildMetadata"] = []string{kustypes.OriginAnnotations} // or else kustomize may refuse it as empty
		data, _ = yaml.Marshal(tree)                                 // it was JSON a moment ago
	}
	if data, err = f.withoutRemotes(file, data, isKustomization); err != nil {
		f.refusal = err
	}
	return data, err
}
