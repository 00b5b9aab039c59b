package fluxmodel

import (
	"bytes"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"

	"github.com/seatrial/seatrial/harness/internal/engine/flux"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// postRenderer applies a HelmRelease's own edits, and marks every object with the HelmRelease. It goes through Kustomize,
// as Flux does, which is why a repeated key or two objects of one name fail here and not in Helm.
type postRenderer struct {
	release  *helmv2.HelmRelease
	settings chart.Settings
}

func (p postRenderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	edited := rendered.String()
	if spec := p.release.Spec; len(spec.PostRenderers) > 0 || spec.CommonMetadata != nil {
		var err error
		if edited, err = flux.PostRender(p.settings, edited); err != nil {
			return nil, err
		}
	}
	prefix := helmv2.GroupVersion.Group + "/"
	origin := map[string]string{prefix + "name": p.release.Name, prefix + "namespace": p.release.Namespace}
	labelled, err := flux.SetMetadata([]byte(edited), helmv2.CommonMetadata{Labels: origin})
	return bytes.NewBuffer(labelled), err
}
