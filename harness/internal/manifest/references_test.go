package manifest

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnItemIsReadAtTheStartOnlyThroughASubPath(t *testing.T) {
	for subPath, want := range map[string]bool{"": false, "etc/app.yml": true, "etc": true, "et": false} {
		objects, err := Parse(`{kind: Pod, spec: {containers: [{name: c, volumeMounts: [{name: v, subPath: "`+subPath+`"}]}],
			volumes: [{name: v, configMap: {name: settings, items: [{key: app, path: etc/app.yml}]}}]}}`, "")
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(objects[0].References()).To(ConsistOf(Reference{
			Ref: "ConfigMap/settings", Field: "spec.volumes[v].configMap.name",
			Key: "app", KeyField: "spec.volumes[v].configMap.items[0].key", AtStart: want,
		}), subPath)
	}
}
