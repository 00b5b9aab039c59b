package flux

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// PostRender passes rendered YAML through the postRenderers and commonMetadata of a HelmRelease's settings, as helm-controller does.
// It always goes through Kustomize, so a repeated key or two objects of one name fail here. It reads no file and no address.
func PostRender(settings chart.Settings, rendered string) (string, error) {
	spec, err := ownFields(settings)
	if err != nil {
		return "", err
	}
	text := []byte(rendered)
	for i, renderer := range spec.PostRenderers {
		if renderer.Kustomize == nil {
			continue
		}
		edits, _ := json.Marshal(renderer.Kustomize) // Flux spells patches and images as Kustomize does
		if text, err = kustomize(edits, text); err != nil {
			return "", fmt.Errorf("postRenderers[%d]: %w", i, err)
		}
	}
	if spec.CommonMetadata == nil {
		spec.CommonMetadata = &helmv2.CommonMetadata{}
	}
	text, err = SetMetadata(text, *spec.CommonMetadata)
	return string(text), err
}

// SetMetadata gives every object of the YAML these labels and annotations.
func SetMetadata(text []byte, metadata helmv2.CommonMetadata) ([]byte, error) {
	objects, err := resmap.NewFactory(provider.NewDefaultDepProvider().GetResourceFactory()).NewResMapFromBytes(text)
	if err != nil {
		return nil, err
	}
	for _, object := range objects.Resources() {
		for key, value := range metadata.Labels {
			err = errors.Join(err, object.PipeE(kyaml.SetLabel(key, value)))
		}
		for key, value := range metadata.Annotations {
			err = errors.Join(err, object.PipeE(kyaml.SetAnnotation(key, value)))
		}
		if err != nil {
			return nil, err
		}
	}
	return objects.AsYaml()
}

// kustomizing guards Kustomize's schema, which is a global.
var kustomizing sync.Mutex

func kustomize(edits json.RawMessage, text []byte) ([]byte, error) {
	const input = "rendered.yaml"
	fields := map[string]json.RawMessage{"resources": []byte(`["` + input + `"]`)}
	if err := json.Unmarshal(edits, &fields); err != nil {
		return nil, err
	}
	kustomization, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	files := filesys.MakeFsInMemory()
	if err := errors.Join(files.WriteFile(input, text), files.WriteFile("kustomization.yaml", kustomization)); err != nil {
		return nil, err
	}
	kustomizing.Lock()
	defer kustomizing.Unlock()
	objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	if err != nil {
		return nil, err
	}
	return objects.AsYaml()
}
