package render

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/harness/internal/memo"
)

var (
	stableVersion = regexp.MustCompile(`^v\d+$`)
	builtInAPIs   memo.Map[string, []string]
)

// Served is .Capabilities.APIVersions. Unlike helm template's, it has kinds, and no alpha, beta or removed version that a cluster would lack.
func (c Cluster) Served() []string {
	builtIn, _ := builtInAPIs.Get(c.Kubernetes, func() ([]string, error) { return stableAPIs(c.Kubernetes) })
	return slices.Concat(builtIn, c.APIVersions)
}

func stableAPIs(kubernetes string) ([]string, error) {
	cluster, err := version.ParseGeneric(kubernetes)
	if err != nil {
		return nil, err
	}
	served := []string{
		"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1/CustomResourceDefinition",
		"apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService",
	}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		isResource := strings.HasPrefix(goType.PkgPath(), "k8s.io/api/") && !strings.HasSuffix(kind.Kind, "List")
		if !isResource || !stableVersion.MatchString(kind.Version) {
			continue
		}
		if typed, says := reflect.New(goType).Interface().(interface{ APILifecycleIntroduced() (int, int) }); says {
			if _, minor := typed.APILifecycleIntroduced(); minor > int(cluster.Minor()) {
				continue
			}
		}
		served = append(served, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
	}
	slices.Sort(served)
	return slices.Compact(served), nil
}
