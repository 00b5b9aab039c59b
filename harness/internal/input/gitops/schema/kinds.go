package schema

import (
	_ "embed"
	"reflect"
	"sync"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	helmv2beta1 "github.com/fluxcd/helm-controller/api/v2beta1" //nolint:staticcheck // repositories still use the old versions
	helmv2beta2 "github.com/fluxcd/helm-controller/api/v2beta2" //nolint:staticcheck // likewise
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	kustomizev1beta1 "github.com/fluxcd/kustomize-controller/api/v1beta1" //nolint:staticcheck // likewise
	kustomizev1beta2 "github.com/fluxcd/kustomize-controller/api/v1beta2" //nolint:staticcheck // likewise
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	sourcev1beta1 "github.com/fluxcd/source-controller/api/v1beta1" //nolint:staticcheck // likewise
	sourcev1beta2 "github.com/fluxcd/source-controller/api/v1beta2" //nolint:staticcheck // likewise
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// The API groups of Flux and Argo CD.
const (
	HelmGroup      = "helm.toolkit.fluxcd.io"
	KustomizeGroup = "kustomize.toolkit.fluxcd.io"
	SourceGroup    = "source.toolkit.fluxcd.io"
	GeneratorGroup = "source.extensions.fluxcd.io"
	ArgoGroup      = "argoproj.io"
)

// Kind is a kind of object that seatrial reads.
type Kind struct {
	Group, Name string
	// versions start with the current one.
	versions []version
	// telltales each list fields of a spec that no other kind has together. A kind that leads to releases has some.
	telltales [][]string
}

type version struct {
	name string
	// spec is nil for a kind whose Go types are not at hand.
	spec reflect.Type
}

func versionOf[Spec any](name string) version { return version{name, reflect.TypeFor[Spec]()} }

// IsFlux and IsArgoCD are both false for a ConfigMap or a Secret.
func (k *Kind) IsFlux() bool { return k.Group != "" && !k.IsArgoCD() }

// IsArgoCD reports whether Argo CD reads the kind.
func (k *Kind) IsArgoCD() bool { return k.Group == ArgoGroup }

// LeadsToReleases is false for what a definition only refers to, such as a source.
func (k *Kind) LeadsToReleases() bool { return len(k.telltales) > 0 }

//nolint:staticcheck // repositories still use the old versions
var kinds = []*Kind{
	{HelmGroup, "HelmRelease", []version{
		versionOf[helmv2.HelmReleaseSpec]("v2"),
		versionOf[helmv2beta2.HelmReleaseSpec]("v2beta2"),
		versionOf[helmv2beta1.HelmReleaseSpec]("v2beta1"),
	}, [][]string{{"chart", "interval"}, {"chartRef"}}},
	{KustomizeGroup, "Kustomization", []version{
		versionOf[kustomizev1.KustomizationSpec]("v1"),
		versionOf[kustomizev1beta2.KustomizationSpec]("v1beta2"),
		versionOf[kustomizev1beta1.KustomizationSpec]("v1beta1"),
	}, [][]string{{"sourceRef", "path"}, {"sourceRef", "prune"}}},
	{ArgoGroup, "Application", []version{{name: "v1alpha1"}}, [][]string{{"destination", "source"}, {"destination", "sources"}}},
	{ArgoGroup, "ApplicationSet", []version{{name: "v1alpha1"}}, [][]string{{"generators", "template"}}},
	{SourceGroup, "GitRepository", []version{
		versionOf[sourcev1.GitRepositorySpec]("v1"),
		versionOf[sourcev1beta2.GitRepositorySpec]("v1beta2"),
		versionOf[sourcev1beta1.GitRepositorySpec]("v1beta1"),
	}, nil},
	{SourceGroup, "HelmRepository", []version{
		versionOf[sourcev1.HelmRepositorySpec]("v1"),
		versionOf[sourcev1beta2.HelmRepositorySpec]("v1beta2"),
		versionOf[sourcev1beta1.HelmRepositorySpec]("v1beta1"),
	}, nil},
	{SourceGroup, "HelmChart", []version{
		versionOf[sourcev1.HelmChartSpec]("v1"),
		versionOf[sourcev1beta2.HelmChartSpec]("v1beta2"),
		versionOf[sourcev1beta1.HelmChartSpec]("v1beta1"),
	}, nil},
	{SourceGroup, "Bucket", []version{
		versionOf[sourcev1.BucketSpec]("v1"),
		versionOf[sourcev1beta2.BucketSpec]("v1beta2"),
		versionOf[sourcev1beta1.BucketSpec]("v1beta1"),
	}, nil},
	{SourceGroup, "OCIRepository", []version{
		versionOf[sourcev1.OCIRepositorySpec]("v1"),
		versionOf[sourcev1beta2.OCIRepositorySpec]("v1beta2"),
	}, nil},
	{SourceGroup, "ExternalArtifact", []version{versionOf[sourcev1.ExternalArtifactSpec]("v1")}, nil},
	{GeneratorGroup, "ArtifactGenerator", []version{{name: "v1beta1"}, {name: "v1"}}, nil},
	{"", "ConfigMap", []version{{name: "v1"}}, nil},
	{"", "Secret", []version{{name: "v1"}}, nil},
}

//go:embed shapes.yaml
var notation []byte

// written gives a shape of shapes.yaml, and nil if it has none of that name.
func written(name string) *shape {
	if tree := notations()[name]; tree != nil {
		return shapeFrom(tree)
	}
	return nil
}

var notations = sync.OnceValue(func() (all map[string]any) {
	if err := yaml.Unmarshal(notation, &all); err != nil {
		panic(err)
	}
	return all
})

type kindVersion struct {
	kind    *Kind
	version string
}

var shapes = sync.OnceValue(func() map[kindVersion]*shape {
	common := shapeOf(reflect.TypeFor[struct {
		metav1.TypeMeta
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   any               `json:"status"`
		SOPS     any               `json:"sops"`
	}]())
	all := map[kindVersion]*shape{}
	for _, kind := range kinds {
		for _, v := range kind.versions {
			// An old version gained the fields of the current one for as long as it was served.
			all[kindVersion{kind, v.name}] = common.with(v.shape()).with(kind.versions[0].shape()).with(written(kind.Name))
		}
	}
	return all
})

func (v version) shape() *shape {
	if v.spec == nil {
		return nil
	}
	spec := shapeOf(v.spec)
	if v.spec == reflect.TypeFor[helmv2.HelmReleaseSpec]() {
		// From helm-controller 1.7, the template of a chart may be that of an OCIRepository.
		template := spec.fields["chart"].fields
		template["spec"] = template["spec"].with(shapeOf(reflect.TypeFor[sourcev1.OCIRepositorySpec]()))
	}
	return &shape{form: mapping, fields: map[string]*shape{"spec": spec}}
}
