// Command seatrial tests the lifecycle of Helm charts under Helm 3, Helm 4, Flux and Argo CD.
package main

import (
	"os"

	"github.com/seatrial/seatrial/harness/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
