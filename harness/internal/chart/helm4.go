package chart

import (
	"bytes"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
)

// executeHelm4 is executeHelm3 with Helm 4's loader, functions and capabilities. The two SDKs share no types.
func (r Release) executeHelm4(cluster Capabilities, asked lookups) (files, crds map[string]string, err error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(r.Chart.Archive))
	if err != nil {
		return nil, nil, err
	}
	given, err := loader.LoadValues(bytes.NewReader(r.Values.JSON))
	if err != nil {
		return nil, nil, err
	}
	if err := r.Values.SetIntegers(given); err != nil {
		return nil, nil, err
	}
	if err := chartutil.ProcessDependencies(loaded, given); err != nil {
		return nil, nil, err
	}
	version, err := common.ParseKubeVersion(cluster.Kubernetes)
	if err != nil {
		return nil, nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, slices.Concat(capabilities.APIVersions, cluster.APIVersions)
	options := common.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, IsInstall: r.Revision == 1, IsUpgrade: r.Revision > 1}
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(loaded, given, options, capabilities, true)
	if err != nil {
		return nil, nil, err
	}
	crds = map[string]string{}
	for _, crd := range loaded.CRDObjects() {
		crds[crd.Filename] = string(crd.File.Data)
	}
	files, err = engine.RenderWithClientProvider(loaded, scope, asked)
	return files, crds, err
}
