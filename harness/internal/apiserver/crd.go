package apiserver

import (
	"context"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/memo"
)

// definition is what has been made of one CRD. Each part is built when a resource first needs it, for that version of Kubernetes.
type definition struct {
	stored    memo.Map[int, *apiextensionsv1.CustomResourceDefinition]
	resources memo.Map[servedVersion, *resource]
}

type servedVersion struct {
	minor int
	name  string
}

// definedResource serves a kind by its CRD. One that the server refuses gives no schema, so that its mistake is told only once.
func (s Server) definedResource(o manifest.Object, kind schema.GroupVersionKind) (*resource, []Refusal) {
	d := manifest.Once(o, func(manifest.Object) *definition { return new(definition) })
	crd, _ := d.stored.Get(s.minor, func() (*apiextensionsv1.CustomResourceDefinition, error) { return s.storedCRD(o), nil })
	if crd == nil {
		return schemalessResource(kind), nil
	}
	var served []string
	for _, version := range crd.Spec.Versions {
		if !version.Served {
			continue
		}
		if served = append(served, version.Name); version.Name != kind.Version {
			continue
		}
		r, err := d.resources.Get(servedVersion{s.minor, version.Name}, func() (*resource, error) { return customResource(crd, version) })
		if err != nil {
			return schemalessResource(kind), nil
		}
		return r, nil
	}
	detail := "does not serve, since its CRD serves no version"
	if len(served) > 0 {
		detail = "does not serve, since its CRD serves only " + strings.Join(served, ", ")
	}
	return nil, []Refusal{{Reason: Unserved, Field: "apiVersion", Detail: detail}}
}

// storedCRD has the defaults. It is nil if the server refuses the CRD.
func (s Server) storedCRD(o manifest.Object) *apiextensionsv1.CustomResourceDefinition {
	r, _ := builtInResource(apiextensionsv1.SchemeGroupVersion.WithKind(crdKind.Kind))
	if o.Body.GroupVersionKind() != r.kind || len(s.dryRun(o).Refusals) > 0 {
		return nil
	}
	object, _, err := r.decode(o.Body)
	if err != nil {
		return nil
	}
	r.strategy.PrepareForCreate(context.Background(), object) // it drops the fields that this version lacks
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if extensionScheme.Convert(object, crd, nil) != nil {
		return nil
	}
	return crd
}

// beginCRD does what a controller has done since the CRD was created. Once it is established, its scope and its kind cannot change.
func beginCRD(_ context.Context, _, old runtime.Object) error {
	if crd, isUpdate := old.(*apiextensions.CustomResourceDefinition); isUpdate {
		crd.Status.AcceptedNames = crd.Spec.Names
		established := apiextensions.CustomResourceDefinitionCondition{Type: apiextensions.Established, Status: apiextensions.ConditionTrue}
		apiextensions.SetCRDCondition(crd, established)
	}
	return nil
}
