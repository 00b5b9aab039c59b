package request

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/command"
)

func TestAnArchiveIsLintedOnlyIfItIsAChartOfItsOwn(t *testing.T) {
	g := NewWithT(t)
	workspace(t, map[string]string{"app/Chart.yaml": "1.0.0", "app/charts/keep": "", "db/Chart.yaml": "1.0.0", "data/a.csv": "", "cut.tgz": "not gzip"})
	for archive, folder := range map[string]string{"app/charts/db.tgz": "db", "db.tgz": "db", "app/db.tgz": "db", "data.tar.gz": "data", "app/data.tgz": "data"} {
		g.Expect(command.New("tar", "-czf", archive, folder).Run(t.Context())).To(Succeed())
	}
	charts, strays := ChartsHolding([]string{"app/charts/db.tgz", "app/data.tgz", "db.tgz", "app/db.tgz", "data.tar.gz", "cut.tgz"})
	g.Expect(charts).To(HaveExactElements("app", "db.tgz", "app/db.tgz", "cut.tgz"), "a damaged archive may be a chart")
	g.Expect(strays).To(HaveExactElements("data.tar.gz"))
}
