package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/cli/flagbind"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

func newReport() *cobra.Command {
	var files outputs
	command := &cobra.Command{
		Use: "report FILE...", Short: "Merge JSON reports and write them in any format, without a cluster", Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, names []string) error {
			var reports []*result.Report
			for _, name := range names {
				data, err := yamlfile.ReadUTF8(name, os.ReadFile)
				if err != nil {
					return err
				}
				read, err := report.Read(data)
				if err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
				reports = append(reports, read)
			}
			merged, err := report.Merge(reports)
			if err := errors.Join(err, files.check()); err != nil {
				return err
			}
			return files.write(command, merged)
		},
	}
	flagbind.Bind(command.Flags(), &files)
	return command
}
