package helmsdk

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// relearningMapper reads the cluster's kinds again when it misses one, as Helm's command does.
// A post-install hook can therefore use a CRD of its own release. Flux reads them only once.
type relearningMapper struct{ meta.RESTMapper }

func (m relearningMapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	mapping, err := m.RESTMapper.RESTMapping(kind, versions...)
	if !meta.IsNoMatchError(err) {
		return mapping, err
	}
	m.Reset()
	return m.RESTMapper.RESTMapping(kind, versions...)
}

// Reset keeps the mapper resettable, which Helm asks for after it has installed crds/.
func (m relearningMapper) Reset() { meta.MaybeResetRESTMapper(m.RESTMapper) }
