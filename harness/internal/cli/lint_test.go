package cli

import (
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// object is a template in block style. Its annotations are lines such as "helm.sh/hook: pre-install".
func object(apiVersion, kind, name, rest string, annotations ...string) string {
	text := fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", apiVersion, kind, name)
	if len(annotations) > 0 {
		text += "  annotations:\n    " + strings.Join(annotations, "\n    ") + "\n"
	}
	return text + rest + "\n"
}

const lintedContainer = "      containers:\n        - name: main\n          image: app\n          "

func job(name, container string, annotations ...string) string {
	return object("batch/v1", "Job", name, "spec:\n  template:\n    spec:\n      restartPolicy: Never\n"+lintedContainer+container, annotations...)
}

func deployment(spec, container string) string {
	return object("apps/v1", "Deployment", "web",
		"spec:\n  "+spec+"\n  selector: {matchLabels: {app: web}}\n  template:\n    metadata: {labels: {app: web}}\n    spec:\n"+lintedContainer+container)
}

func chartOf(t *testing.T, files map[string]string) string {
	return write(t, write(t, filepath.Join(t.TempDir(), "app"), map[string]string{"Chart.yaml": "1.0.0"}), files)
}

func TestTheUsersMemoryLimitStands(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "200MiB")
	before := debug.SetMemoryLimit(-1)
	defer collectLess()()
	NewWithT(t).Expect(debug.SetMemoryLimit(-1)).To(Equal(before))
}
