// Command gitops counts the releases that resolve in GitOps repositories, and compares Flux's with what flux build gives.
// It fetches nothing that a repository names.
//
//	go run ./harness/internal/tools/gitops [-v] [-flux PROGRAM] [-cluster FILE] [-values FILE] PATH ...
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/input/gitops"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/argocd"
	"github.com/seatrial/seatrial/harness/internal/input/gitops/checkout"
	"github.com/seatrial/seatrial/harness/internal/input/gitrepo"
	"github.com/seatrial/seatrial/harness/internal/input/source"
)

type survey struct {
	verbose               bool
	flux, cluster, values string
}

func main() {
	var s survey
	flag.BoolVar(&s.verbose, "v", false, "list every release, and the notes")
	flag.StringVar(&s.flux, "flux", "", "compare with this flux command")
	flag.StringVar(&s.cluster, "cluster", "", "as --gitops-cluster")
	flag.StringVar(&s.values, "values", "", "as --gitops-values, with an absolute path")
	flag.Parse()
	status := 0
	for _, path := range flag.Args() {
		if err := s.count(context.Background(), path); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", path, err)
			status = 1
		}
	}
	os.Exit(status)
}

func (s survey) count(ctx context.Context, path string) error {
	began := time.Now()
	w, options, err := s.open(ctx, path)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(w.Scratch) }()
	found, err := gitops.Read(ctx, w, options)
	if err != nil {
		return err
	}
	resolved, leftOut := 0, 0
	for _, r := range found.Releases {
		if r.IsUntested() {
			leftOut++
			fmt.Printf("  left out  %s: %v\n", r.Name, r.Problem)
		} else if r.Problem != nil {
			fmt.Printf("  unresolved  %s (%s in %s): %v\n", r.Name, r.Definition.GetKind(), w.Show(r.Definition.File), r.Problem)
		} else if resolved++; s.verbose {
			fmt.Printf("  %s  %s/%s  %s  %s\n", r.Name, r.Namespace, r.ReleaseName, r.Chart.Shown, strings.Join(r.Notes, "; "))
		}
	}
	if s.verbose {
		fmt.Println(strings.Join(found.Notes, "\n"))
	}
	fmt.Printf("%s: %d of %d resolved, and %d parts left out, in %.1fs\n",
		path, resolved, len(found.Releases)-leftOut, leftOut, time.Since(began).Seconds())
	if s.flux == "" {
		return nil
	}
	return s.compare(ctx, w, found.Releases)
}

func (s survey) open(ctx context.Context, path string) (w *checkout.Workspace, options gitops.Options, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return nil, options, err
	}
	options.Path, options.ArgoCD.Capabilities.Kubernetes = path, images.DefaultKubernetes
	options.ArgoCD.Loader = source.NewLoader(source.Options{Offline: true})
	if s.values != "" {
		options.Values = []string{s.values}
	}
	git, err := gitrepo.Around(ctx, path)
	if err != nil {
		return nil, options, err
	}
	w = &checkout.Workspace{Root: git.Root, Remotes: git.Remotes(ctx)}
	if s.cluster != "" {
		if options.ArgoCD.Cluster, err = argocd.ReadCluster(w, s.cluster); err != nil {
			return nil, options, err
		}
	}
	w.Scratch, err = os.MkdirTemp("", "seatrial-survey-")
	return w, options, err
}
