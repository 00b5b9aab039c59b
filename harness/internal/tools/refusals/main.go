// Command refusals measures how often apiserver gives the verdict of a real API server.
//
//	go run ./harness/internal/tools/refusals -kubeconfig FILE [CHART|MANIFEST...]
//
// It spoils objects as a wrong template would, and sends each to both. The objects are its own, those of the built-in charts,
// and those of the charts and files given. Give it a cluster that is there for tests: it stores objects, and deletes them again.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/seatrial/seatrial/harness/internal/tools/refusals/compare"
)

func main() {
	var options compare.Options
	kubeconfig := flag.String("kubeconfig", "", "the kubeconfig file of the cluster")
	flag.Uint64Var(&options.Seed, "seed", 1, "the seed of the mutations")
	flag.IntVar(&options.Creates, "creates", 12000, "how many mutated objects to create")
	flag.IntVar(&options.Updates, "updates", 4000, "how many mutated objects to write over a stored one")
	flag.Parse()
	klog.SetLogger(logr.Discard()) // upstream's code complains of the objects
	options.Sources = flag.Args()
	if err := run(*kubeconfig, options); err != nil {
		log.Fatal(err)
	}
}

func run(kubeconfig string, options compare.Options) error {
	if kubeconfig == "" {
		return errors.New("-kubeconfig is required: seatrial cluster kubeconfig prints that of the kept cluster")
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	report, err := compare.Run(ctx, config, options)
	if err != nil {
		return err
	}
	return errors.Join(report.Print(os.Stdout), report.Check())
}
