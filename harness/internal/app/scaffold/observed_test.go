package scaffold

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/timeline"
)

func TestANameOutlastsTheNextChange(t *testing.T) {
	for name, want := range map[timeline.Ref]string{
		"Job/migrate-3fa9c2d1":    "Job/migrate-*",
		"Job/migrate-deadbeef":    "Job/migrate-*",
		"Job/migrate-v1-2-3":      "Job/migrate-*",
		"Job/migrate-1.4.0-9x7kq": "Job/migrate-*",
		"Job/migrate-2":           "Job/migrate-*",
		"Job/migrate":             "Job/migrate",
		"Job/backup-s3":           "Job/backup-s3",
		"Secret/app-oauth2":       "Secret/app-oauth2",
		"Job/app-2-migrate":       "Job/app-2-migrate",
	} {
		NewWithT(t).Expect(lasting(name)).To(Equal(want))
	}
}
