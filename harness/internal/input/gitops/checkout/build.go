package checkout

import (
	"cmp"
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
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/yaml"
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

// IsKustomizationFile reports whether a file has one of the names that kustomize looks for.
func IsKustomizationFile(file string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(file))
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
	files := &buildFS{
		workspace: w, root: build.Root, top: KustomizationIn(build.Folder),
		withoutCharts: build.WithoutCharts, trail: build.Trail, downloads: map[string]download{},
	}
	defer func() {
		// Kustomize panics on some malformed objects.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize failed: %v", cause)
		}
		if err != nil {
			err = cmp.Or(files.refusal, files.mistake(build.Folder), errors.New(w.Shorten(lastCause(err.Error()))))
		}
	}()
	if files.FileSystem, err = securefs.MakeFsOnDiskSecure(build.Root); err == nil && w.Fetch != nil {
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
	if err = cmp.Or(files.refusal, err); err != nil {
		return nil, err
	}
	for _, made := range resources.Resources() {
		object := Object{File: w.Origin(files.top), Trail: build.Trail, Inputs: files.read}
		if origin, _ := made.GetOrigin(); origin != nil && origin.Repo == "" {
			object.File = w.Origin(filepath.Join(build.Folder, origin.Path+origin.ConfiguredIn))
			object.File = cmp.Or(files.downloads[object.File].namedIn, object.File)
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
	if w.overlayFolder == "" {
		var err error
		if w.overlayFolder, err = w.Temp(); err != nil {
			return nil, err
		}
	}
	folder := w.overlayFolder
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
	if at := strings.LastIndex(text, "recursed accumulation of path "); at >= 0 {
		text = text[at+len("recursed accumulation of path "):]
	}
	const longest = 600 // an error may quote a whole patch
	if text = strings.Join(strings.Fields(text), " "); len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}
