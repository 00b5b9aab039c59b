package batch

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAChartsFilesAreNamedFromItsRepositorysRoot(t *testing.T) {
	g, top := NewWithT(t), t.TempDir()
	for _, folder := range []string{"repo/.git", "repo/charts/app", "repo/module/.git", "loose/app"} {
		g.Expect(os.MkdirAll(filepath.Join(top, folder), 0o755)).To(Succeed())
	}
	for _, c := range []struct{ workspace, chart, want string }{
		{"", "repo/charts/app", top + "/repo"},
		{top, "repo/charts/app", top + "/repo"},
		{top + "/repo", "repo/module", top + "/repo"},
		{top, "loose/app", top},
	} {
		t.Setenv("GITHUB_WORKSPACE", c.workspace)
		g.Expect(repositoryRoot(filepath.Join(top, c.chart))).To(Equal(c.want), "%+v", c)
	}
}
