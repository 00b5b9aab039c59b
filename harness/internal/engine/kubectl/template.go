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

// rendering is the output of helm template --include-crds.
type rendering struct {
	crds string
	// templates has the ordinary resources in Helm's order, and then every hook.
	templates string
}

func (r rendering) String() string { return r.crds + r.templates }

// template renders with --kube-version and --api-versions set to the cluster's.
func template(release chart.Release, cluster chart.Capabilities) (rendering, error) {
	loaded, err := loader.LoadArchive(bytes.NewReader(release.Chart.Archive()))
	if err != nil {
		return rendering{}, err
	}
	values, err := release.Values.Tree()
	if err != nil {
		return rendering{}, err
	}
	install := action.NewInstall(&action.Configuration{Log: func(string, ...any) {}})
	install.ReleaseName, install.Namespace, install.SkipSchemaValidation = release.Name, release.Namespace, release.SkipSchema
	install.DryRun, install.ClientOnly, install.Replace, install.APIVersions = true, true, true, cluster.APIVersions
	if install.KubeVersion, err = chartutil.ParseKubeVersion(cluster.Kubernetes); err != nil {
		return rendering{}, err
	}
	rendered, err := install.Run(loaded, values)
	if err != nil {
		return rendering{}, err
	}
	const document = "---\n# Source: %s\n%s\n"
	var crds, hooks strings.Builder
	for _, crd := range loaded.CRDObjects() {
		fmt.Fprintf(&crds, document, crd.Filename, crd.File.Data)
	}
	for _, hook := range rendered.Hooks {
		fmt.Fprintf(&hooks, document, hook.Path, hook.Manifest)
	}
	return rendering{crds.String(), strings.TrimSpace(rendered.Manifest) + "\n" + hooks.String()}, nil
}
