package render

import (
	"testing"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chartutil"
)

func TestDeepCopyIsSprigs(t *testing.T) {
	g := NewWithT(t)
	type files map[string][]byte
	inner := map[string]any{"a": 1.5}
	scope := chartutil.Values{
		"Values": chartutil.Values{"list": []any{inner, nil, "b"}, "none": []any(nil), "empty": map[string]any{}, "nil": map[string]any(nil)},
		"Files":  files{"a": []byte("text")}, "Capabilities": chartutil.DefaultCapabilities, "words": []string{"a"}, "parts": map[string]string{"_0": "a"},
	}
	want, err := sprigsCopy(scope)
	g.Expect(err).NotTo(HaveOccurred())
	got, err := functions{new(probe)}.DeepCopy(scope)
	g.Expect(err).NotTo(HaveOccurred())
	inner["a"] = 2
	delete(scope["Files"].(files), "a")
	g.Expect(got).To(Equal(want))
}
