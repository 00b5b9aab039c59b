package fluxmodel

import (
	"bytes"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resmap"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// originLabels marks every object with its HelmRelease. It goes through Kustomize, as Flux
// does, which is why a repeated key or two objects of one name fail here and not in Helm.
type originLabels struct{ release *helmv2.HelmRelease }

func (o originLabels) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	objects, err := resmap.NewFactory(provider.NewDefaultDepProvider().GetResourceFactory()).NewResMapFromBytes(rendered.Bytes())
	if err != nil {
		return nil, err
	}
	prefix := helmv2.GroupVersion.Group + "/"
	for _, object := range objects.Resources() {
		for key, value := range map[string]string{prefix + "name": o.release.Name, prefix + "namespace": o.release.Namespace} {
			if err := object.PipeE(kyaml.SetLabel(key, value)); err != nil {
				return nil, err
			}
		}
	}
	labelled, err := objects.AsYaml()
	return bytes.NewBuffer(labelled), err
}
