package apiserver

import (
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
)

// These kinds share definitions, which upstream's builder writes to. make race sees that at once.
func TestSchemasAreBuiltSideBySide(t *testing.T) {
	var all sync.WaitGroup
	errs := make([]error, 4)
	for i, kind := range []string{"Service", "Pod", "ResourceQuota", "PersistentVolumeClaim"} {
		all.Go(func() { _, errs[i] = typeConverter(legacyscheme.Scheme, schema.FromAPIVersionAndKind("v1", kind)) })
	}
	all.Wait()
	NewWithT(t).Expect(errs).To(HaveEach(Succeed()))
}
