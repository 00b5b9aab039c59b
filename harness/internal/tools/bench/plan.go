package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/command"
)

const (
	fleetRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app-%d, namespace: team-%[1]d}
spec:
  interval: 5m
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}
  values: {padding: %d}
`
	fleetKustomization = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: app-%d, namespace: flux-system}
spec: {path: ./apps/app-%[1]d, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`
)

// plan leaves flux build out of the other side, which makes the target harder to meet.
func plan(ctx context.Context) ([]row, error) {
	const few, many = 100, 1000
	var takes []func() (float64, error)
	for _, size := range []struct{ releases, changed int }{{few, 1}, {many, 1}, {few, few}} {
		folder, err := fleet(ctx, size.releases, size.changed)
		if err != nil {
			return nil, err
		}
		takes = append(takes, func() (float64, error) {
			t, err := timed(ctx, 0, seatrial("plan", "--gitops", folder, "--target-branch", "main"))
			if want := fmt.Sprintf("in %d release", size.changed); err == nil && !strings.Contains(t.output.String(), want) {
				err = fmt.Errorf("the plan does not say %q", want)
			}
			return t.ended, err
		})
	}
	times, err := medians(append(takes, func() (sum float64, _ error) {
		for range 2 * few {
			t, err := timed(ctx, 0, command.New("helm", "template", soundChart))
			if sum += t.ended; err != nil {
				return 0, err
			}
		}
		return sum, nil
	})...)
	if err != nil {
		return nil, err
	}
	small, large, all, helms := times[0], times[1], times[2], times[3]
	return []row{
		{"`plan` of one change among 1000 releases", seconds(large), "", "2 s", large <= 2},
		{"`plan` of one change among 1000 releases", seconds(large), "among 100: " + seconds(small), "10 times", large <= 10*small},
		{"`plan` of 100 releases", seconds(all), "`helm template` of both sides: " + seconds(helms), "half", all <= helms/2},
	}, nil
}

// fleet writes a repository with a Kustomization for each release, and changes a value of the first few after its commit.
func fleet(ctx context.Context, releases, changed int) (string, error) {
	root := filepath.Join(scratch, fmt.Sprint("fleet-", releases, "-", changed))
	err := os.CopyFS(filepath.Join(root, "chart"), os.DirFS(soundChart))
	write := func(name, text string) {
		file := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600))
	}
	writeRelease := func(i, padding int) {
		write(fmt.Sprintf("apps/app-%d/release.yaml", i), fmt.Sprintf(fleetRelease, i, padding))
	}
	var kustomizations strings.Builder
	for i := range releases {
		writeRelease(i, 0)
		write(fmt.Sprintf("apps/app-%d/kustomization.yaml", i), "resources: [release.yaml]\n")
		fmt.Fprintf(&kustomizations, fleetKustomization, i)
	}
	write("cluster/apps.yaml", kustomizations.String())
	for _, arguments := range []string{"init -b main", "add .", "-c user.name=bench -c user.email=bench@example.invalid commit -m fleet"} {
		err = errors.Join(err, command.New("git", append([]string{"-C", root}, strings.Fields(arguments)...)...).Run(ctx))
	}
	for i := range changed {
		writeRelease(i, 1)
	}
	return root, err
}
