package flux

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/release"
)

// settingKeys are the fields of a HelmRelease that an engine is given. None of them can name a cluster, an account or a source.
var settingKeys = []string{
	"install", "upgrade", "rollback", "uninstall", "test", "timeout", "maxHistory", "waitStrategy", "healthCheckExprs",
	"driftDetection", "postRenderers", "postRenderStrategy", "commonMetadata", "persistentClient", "chartRef",
}

// helmRelease is the rest of the spec. The older versions of the API have the same fields.
type helmRelease struct {
	Chart                        *chartTemplate
	ChartRef                     *reference
	ReleaseName, TargetNamespace string
	Suspend                      bool
	DependsOn                    []reference
	Values                       map[string]any
	ValuesFrom                   []meta.ValuesReference
}

// chartTemplate is that of a HelmChart, or from Flux 2.10 that of an OCIRepository.
type chartTemplate struct {
	Kind string
	Spec struct {
		chartSpec
		sourceSpec
	}
}

func (c *cluster) helmRelease(ctx context.Context, definition checkout.Object, neighbors *release.Neighbors) *release.Release {
	r := &release.Release{Tool: release.Flux, Definition: definition, Neighbors: neighbors}
	r.Problem = c.resolve(ctx, r)
	return r
}

func (c *cluster) resolve(ctx context.Context, r *release.Release) (err error) {
	var spec helmRelease
	tree, _ := r.Definition.Object["spec"].(map[string]any)
	unknown := checkVariables(tree, r.Definition.GetName(), r.Definition.GetNamespace())
	if err := cmp.Or(c.workspace.Check(r.Definition), unknown, checkout.Decode(tree, &spec)); err != nil {
		return err
	}
	r.Namespace, r.ReleaseName = cmp.Or(spec.TargetNamespace, r.Definition.GetNamespace()), releaseName(spec, r.Definition.GetName())
	switch {
	case spec.Chart != nil && spec.ChartRef != nil:
		return errors.New("it has both chart and chartRef")
	case spec.ChartRef != nil:
		r.Chart, err = c.chartByRef(ctx, *spec.ChartRef, r.Definition)
	case spec.Chart != nil && spec.Chart.Kind == "OCIRepository":
		r.Chart, err = c.chartInRegistry(spec.Chart.Spec.sourceSpec)
	case spec.Chart != nil && spec.Chart.Spec.Chart != "" && spec.Chart.Spec.SourceRef.Name != "":
		r.Chart, err = c.chartByTemplate(ctx, spec.Chart.Spec.chartSpec, r.Definition)
	default:
		return errors.New("it needs a chartRef, or a chart with a sourceRef")
	}
	if err != nil {
		return err
	}
	if err := readSettings(tree, r); err != nil {
		return err
	}
	if spec.Suspend {
		r.Notes = append(r.Notes, "it is suspended, and is checked as if it were resumed")
	}
	values, err := c.values(ctx, r, spec)
	if err != nil {
		return fmt.Errorf("valuesFrom: %w", err)
	}
	r.Values = []release.Values{{Tree: values}}
	for _, text := range textsOf(values) {
		for _, secret := range c.secrets {
			if secret != "" && secret != checkout.Placeholder && strings.Contains(text, secret) {
				r.Secrets = append(r.Secrets, secret)
			}
		}
	}
	return checkVariables(values)
}

func readSettings(spec map[string]any, into *release.Release) error {
	spec = maps.Clone(spec)
	delete(spec, "chartRef")
	if into.Chart.GetsBuildMetadata {
		// To an engine, this stands for every source that does so.
		spec["chartRef"] = map[string]any{"kind": "OCIRepository"}
	}
	into.Settings.HelmRelease = release.Pick(spec, settingKeys...)
	var own helmv2.HelmRelease
	if err := checkout.Decode(into.Settings.HelmRelease, &own.Spec); err != nil {
		return fmt.Errorf("spec: %w", err)
	}
	into.SkipSchema = own.GetInstall().DisableSchemaValidation
	for _, timeout := range []*metav1.Duration{own.Spec.Timeout, own.GetInstall().Timeout, own.GetUpgrade().Timeout} {
		if timeout != nil {
			into.Timeout = max(into.Timeout, timeout.Duration)
		}
	}
	for _, key := range []string{"patchesStrategicMerge", "patchesJson6902"} {
		if bytes.Contains(into.Settings.HelmRelease, []byte(`"`+key+`":`)) {
			into.Notes = append(into.Notes, fmt.Sprintf("it is checked without the %s of its postRenderers, which Flux has dropped for patches", key))
		}
	}
	return nil
}

func releaseName(spec helmRelease, own string) string {
	if spec.TargetNamespace != "" {
		own = spec.TargetNamespace + "-" + own
	}
	return ShortName(cmp.Or(spec.ReleaseName, own))
}

// ShortName is the name that helm-controller gives a release. One that is too long for Helm ends in 12 characters of its digest.
func ShortName(name string) string {
	const longest, kept = 53, 40
	if len(name) > longest {
		return fmt.Sprintf("%s-%.6x", name[:kept], sha256.Sum256([]byte(name)))
	}
	return name
}

// link follows dependsOn. Flux would never install a release in a cycle.
func link(releases []*release.Release) {
	for _, r := range releases {
		var spec helmRelease
		_ = checkout.Decode(r.Definition.Object["spec"], &spec) // resolve has said what is wrong
		for _, wanted := range spec.DependsOn {
			wanted = wanted.from(r.Definition)
			at := slices.IndexFunc(releases, func(other *release.Release) bool {
				namespace := other.Definition.GetNamespace()
				return other.Definition.GetName() == wanted.Name && (namespace == wanted.Namespace || namespace == "" || wanted.Namespace == "")
			})
			if at < 0 {
				r.Notes = append(r.Notes, fmt.Sprintf("it depends on HelmRelease/%s, which was not found, and is checked without it", wanted.Name))
			} else {
				r.DependsOn = append(r.DependsOn, releases[at])
			}
		}
	}
	for _, r := range releases {
		for _, other := range append(r.Prerequisites(), r) {
			if r.Problem == nil && slices.Contains(other.DependsOn, r) {
				r.Problem = fmt.Errorf("dependsOn goes in a circle, through %s, so Flux would never install it", other.Definition)
			}
		}
	}
}
