package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/engine/helm3"
	"github.com/seatrial/seatrial/harness/internal/engine/helm4"
	"github.com/seatrial/seatrial/harness/internal/engine/kubectl"
	"github.com/seatrial/seatrial/harness/internal/env/images"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the versions of seatrial and its engines", Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			own := "unknown"
			if info, ok := debug.ReadBuildInfo(); ok {
				own = info.Main.Version
			}
			command.Printf("seatrial    %s\nhelm3       %s\nhelm4       %s\nkubectl     %s\n", own, helm3.Version(), helm4.Version(), kubectl.Version())
			command.Printf("flux        helm-controller %s, by default\n", images.DefaultHelmController)
			command.Printf("argocd      %s, by default; %s where that cannot be pulled\n", images.DefaultArgoCD, images.FallbackArgoCD)
			command.Printf("kubernetes  %s, by default\n", images.DefaultKubernetes)
		},
	}
}
