package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
)

// LCOV writes the branches that --explore reached as an LCOV tracefile. Its lines are those that hold a branch.
// A packed dependency is left out, since a coverage service has none of its files.
func LCOV(w io.Writer, report *result.Report) error {
	var text strings.Builder
	for _, c := range report.Coverage {
		inFolders := lists.Filter(c.Branches, func(b result.Branch) bool { return !b.Packed })
		for _, ofFile := range lists.Group(inFolders, func(b result.Branch) string { return b.File }) {
			fmt.Fprintf(&text, "TN:\nSF:%s\n", harmless(path.Join(cmp.Or(c.ChartFolder, path.Base(c.Chart)), ofFile[0].File)))
			writeRecord(&text, ofFile)
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func writeRecord(text *strings.Builder, branches []result.Branch) {
	hits := func(some ...result.Branch) int { return result.Coverage{Branches: some}.Reached() }
	lines := lists.Group(branches, func(b result.Branch) int { return b.Line })
	for _, ofLine := range lines {
		for block, arms := range lists.Group(ofLine, func(b result.Branch) int { return b.Offset }) {
			for _, arm := range arms {
				taken := fmt.Sprint(hits(arm))
				if hits(arms...) == 0 {
					taken = "-" // the condition itself never ran
				}
				fmt.Fprintf(text, "BRDA:%d,%d,%d,%s\n", arm.Line, block, arm.Arm, taken)
			}
		}
	}
	fmt.Fprintf(text, "BRF:%d\nBRH:%d\n", len(branches), hits(branches...))
	var linesHit int
	for _, ofLine := range lines {
		hit := min(hits(ofLine...), 1)
		linesHit += hit
		fmt.Fprintf(text, "DA:%d,%d\n", ofLine[0].Line, hit)
	}
	fmt.Fprintf(text, "LF:%d\nLH:%d\nend_of_record\n", len(lines), linesHit)
}
