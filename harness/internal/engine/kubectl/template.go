package kubectl

import (
	"bytes"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
)

// template is helm template --include-crds, with --kube-version and --api-versions set to the cluster's.
// After the CRDs come the ordinary resources in Helm's order, and then every hook.
func template(release chart.Release, cluster chart.Capabilities) (crds, templates string, err error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(release.Chart.Archive()))
	if err != nil {
		return "", "", err
	}
	values, err := release.Values.Tree()
	if err != nil {
		return "", "", err
	}
	install := action.NewInstall(&action.Configuration{Log: func(string, ...any) {}})
	install.ReleaseName, install.Namespace, install.SkipSchemaValidation = release.Name, release.Namespace, release.SkipSchema
	install.DryRun, install.ClientOnly, install.Replace, install.APIVersions = true, true, true, cluster.APIVersions
	if install.KubeVersion, err = chartutil.ParseKubeVersion(cluster.Kubernetes); err != nil {
		return "", "", err
	}
	rendered, err := install.Run(loaded, values)
	if err != nil {
		return "", "", err
	}
	const document = "---\n# Source: %s\n%s\n"
	var definitions, hooks strings.Builder
	for _, crd := range loaded.CRDObjects() {
		fmt.Fprintf(&definitions, document, crd.Filename, crd.File.Data)
	}
	for _, hook := range rendered.Hooks {
		fmt.Fprintf(&hooks, document, hook.Path, hook.Manifest)
	}
	return definitions.String(), strings.TrimSpace(rendered.Manifest) + "\n" + hooks.String(), nil
}
