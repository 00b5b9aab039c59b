package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/harness/internal/env"
	"github.com/seatrial/seatrial/harness/internal/env/cluster"
	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/report"
)

func newCluster() *cobra.Command {
	command := &cobra.Command{
		Use: "cluster", Short: "Manage a cluster that stays up between runs", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(
		newClusterUp(),
		&cobra.Command{Use: "status", Short: "Describe the kept cluster, if there is one", Args: cobra.NoArgs, RunE: clusterStatus},
		&cobra.Command{Use: "kubeconfig", Short: "Print the path of the kept cluster's kubeconfig", Args: cobra.NoArgs, RunE: clusterKubeconfig},
		&cobra.Command{Use: "stop", Short: "Stop the kept cluster, which the next run starts again", Args: cobra.NoArgs, RunE: clusterStop},
		&cobra.Command{Use: "down", Short: "Delete the kept cluster", Args: cobra.NoArgs, RunE: clusterDown},
	)
	return command
}

func newClusterUp() *cobra.Command {
	var options env.Options
	command := &cobra.Command{
		Use: "up", Short: "Start a cluster for later runs to use, until you run cluster down", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			on, err := env.New(options, report.NewProgress(command.ErrOrStderr()))
			if err != nil {
				return err
			}
			kept, err := on.Cluster(command.Context(), true)
			if err == nil {
				describeCluster(command, kept.Kind)
			}
			return err
		},
	}
	// Engines are set up by the first run that needs them, so their flags have no place here.
	bindSome(command, &options, "kubernetes", "nodes", "kind-config", "offline", "load-image", "registry-mirror", "extra-ca")
	return command
}

func keptCluster(command *cobra.Command) (*cluster.Cluster, error) {
	store, err := images.NewStore(images.Options{Offline: true})
	if err != nil {
		return nil, err
	}
	return cluster.Kept(command.Context(), cluster.Options{Images: store})
}

func describeCluster(command *cobra.Command, kept *cluster.Cluster) {
	source := "upstream's"
	if kept.Offline() {
		source = "assembled on this machine; pods reach nothing outside"
	}
	command.Printf("cluster:     %s\nkubernetes:  %s\nnodes:       %d\nruntime:     %s\nimages:      %s\nkubeconfig:  %s\n",
		kept.Name(), kept.Kubernetes(), kept.Nodes(), kept.Runtime(), source, kept.KubeconfigPath())
}

func clusterStatus(command *cobra.Command, _ []string) error {
	kept, err := keptCluster(command)
	switch {
	case errors.Is(err, cluster.ErrNoKept):
		command.Println("No cluster is kept.")
		return nil
	case err == nil:
		describeCluster(command, kept)
	}
	return err
}

func clusterKubeconfig(command *cobra.Command, _ []string) error {
	kept, err := keptCluster(command)
	switch {
	case errors.Is(err, cluster.ErrNoKept):
		return fmt.Errorf("%w: start one with seatrial cluster up", err)
	case err == nil:
		command.Println(kept.KubeconfigPath())
	}
	return err
}

func clusterStop(command *cobra.Command, _ []string) error {
	switch err := cluster.Stop(command.Context()); {
	case errors.Is(err, cluster.ErrNoKept):
		command.Println("No cluster is kept.")
	case err != nil:
		return err
	default:
		command.Println("The kept cluster is stopped.")
	}
	return nil
}

func clusterDown(command *cobra.Command, _ []string) error {
	found, err := cluster.Down(command.Context())
	err = errors.Join(err, cluster.Reclaim(command.Context(), report.NewProgress(command.ErrOrStderr()).Task))
	switch {
	case err != nil:
	case found:
		command.Println("The kept cluster is deleted.")
	default:
		command.Println("No cluster is kept.")
	}
	return err
}
