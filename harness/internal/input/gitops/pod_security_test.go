package gitops

import (
	"testing"

	. "github.com/onsi/gomega"
)

func namespaceAt(level string) string {
	return "---\n{apiVersion: v1, kind: Namespace, metadata: {name: ns, labels: {pod-security.kubernetes.io/enforce: " + level + "}}}\n"
}

func TestTheLevelOfAReleasesNamespace(t *testing.T) {
	const managed = "syncPolicy: {syncOptions: [CreateNamespace=true], " +
		"managedNamespaceMetadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}, "
	app := func(spec string) string { return application("app", spec+"source: {"+remoteWeb+"}") }
	applying := func(folder string) string { return application(folder, "source: {"+here+", path: "+folder+"}") }
	for name, c := range map[string]struct {
		files files
		level string
	}{
		"none":                        {files{"app.yaml": app("")}, ""},
		"the Application's":           {files{"app.yaml": app(managed)}, "restricted"},
		"a Namespace goes over that":  {files{"app.yaml": app(managed) + namespaceAt("baseline")}, "baseline"},
		"that of another Application": {files{"app.yaml": app("") + applying("one"), "one/ns.yaml": namespaceAt("baseline")}, "baseline"},
		"the lowest of two": {files{
			"app.yaml":    app("") + applying("one") + applying("two"),
			"one/ns.yaml": namespaceAt("baseline"), "two/ns.yaml": namespaceAt("restricted"),
		}, "baseline"},
		"that of a chart of Applications": {files{
			"apps/Chart.yaml": "", "apps/templates/all.yaml": app("") + namespaceAt("baseline"),
		}, "baseline"},
	} {
		r := open(t, c.files)
		r.Expect(r.read(".").Releases[0].PodSecurity("")).To(HaveField("Level", c.level), name)
	}
}
