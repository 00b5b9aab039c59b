package fluxmodel

import (
	"bytes"
	"fmt"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"helm.sh/helm/v4/pkg/action"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/kube"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/resource"

	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/result"
)

func crdPolicy(spec *helmv2.HelmRelease, action result.Action) helmv2.CRDsPolicy {
	switch action {
	case result.Install:
		return spec.GetInstall().CRDs
	case result.Upgrade:
		return spec.GetUpgrade().CRDs
	default:
		return helmv2.Skip
	}
}

// applyCRDs handles crds/ in Helm's place. Under server-side apply every policy but Skip
// overwrites a CRD that exists, and no policy means Create, for upgrades too. From the client, Create leaves such a CRD alone.
func applyCRDs(config *action.Configuration, call helmsdk.Call, policy helmv2.CRDsPolicy, strategy kube.WaitStrategy, onServer bool) error {
	if policy == helmv2.Skip {
		return nil
	}
	crds, err := buildCRDs(config, call)
	if !onServer && policy != helmv2.CreateReplace {
		crds = crds.Filter(func(crd *resource.Info) bool {
			_, missing := resource.NewHelper(crd.Client, crd.Mapping).Get("", crd.Name)
			return missing != nil
		})
	}
	if err != nil || len(crds) == 0 {
		return err
	}
	if _, err := config.KubeClient.Create(crds, kube.ClientCreateOptionServerSideApply(true, true)); err != nil {
		return fmt.Errorf("applying crds/: %w", err)
	}
	waiter, err := config.KubeClient.GetWaiter(strategy)
	if err != nil {
		return err
	}
	if err := waiter.Wait(crds, time.Minute); err != nil {
		return err
	}
	meta.MaybeResetRESTMapper(call.Getter.Mapper)
	return nil
}

func buildCRDs(config *action.Configuration, call helmsdk.Call) (kube.ResourceList, error) {
	chart, values, err := helm4.Load(call)
	if err != nil {
		return nil, err
	}
	// A subchart that the values switch off brings no CRDs.
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return nil, err
	}
	var all kube.ResourceList
	for _, file := range chart.CRDObjects() {
		objects, err := config.KubeClient.Build(bytes.NewReader(file.File.Data), false)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Filename, err)
		}
		all = append(all, objects...)
	}
	return all.Filter(func(info *resource.Info) bool {
		return info.Mapping.GroupVersionKind.Kind == "CustomResourceDefinition"
	}), nil
}
