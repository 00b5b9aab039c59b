package cli

import (
	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness"
	"github.com/seatrial/seatrial/harness/internal/cli/doctor"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/report"
)

func newDoctor() *cobra.Command {
	var options harness.Options
	command := &cobra.Command{
		Use: "doctor", Short: "Check that this machine can run seatrial, and suggest a fix for each problem", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (status error) {
			store, err := images.NewStore(images.Options{Offline: options.Offline, RegistryMirrors: options.RegistryMirrors, ExtraCAs: options.ExtraCAs})
			if err != nil {
				return err
			}
			for _, d := range doctor.Examine(command.Context(), store) {
				mark := "✓"
				if d.Fatal {
					mark, status = "✗", statusError
				} else if d.Fix != "" {
					mark = "!"
				}
				if command.Print(report.Paragraph(0, mark+" "+d.Subject+": "+d.Found)); d.Fix != "" {
					command.Print(report.Paragraph(2, "Fix: "+d.Fix))
				}
			}
			return status
		},
	}
	bindSome(command, &options, "offline", "registry-mirror", "extra-ca")
	return command
}
