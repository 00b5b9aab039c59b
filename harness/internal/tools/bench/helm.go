package main

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// oneInstall leaves out the watch for late crashes, since helm install has none.
var oneInstall = []string{"check", soundChart, "--engines", "helm3", "--steps", "install", "--watch", "0"}

func share(ctx context.Context) ([]row, error) {
	times, err := medians(
		func() (float64, error) {
			t, found, err := reported(ctx, oneInstall...)
			if err != nil {
				return 0, err
			}
			return t.printed - settling(found.Runs[0].Steps[0]), nil
		},
		func() (float64, error) {
			t, err := timed(ctx, 0, command.New("helm", "install", "sound", soundChart, "--wait", "--namespace", "bench", "--create-namespace"))
			if err != nil {
				return 0, err
			}
			return t.ended, deleteNamespace(ctx, "bench")
		},
		func() (float64, error) { return toFirstStep(ctx) },
	)
	if err != nil {
		return nil, err
	}
	ours, helm, first := times[0], times[1], times[2]
	return []row{
		{"one `helm3` install to its report, less the settle window", seconds(ours), "`helm install --wait`: " + seconds(helm), "within 10% or 1 s", ours-helm <= max(1, helm/10)},
		{"to the first Helm step, on a kept cluster", seconds(first), "", "2 s", first <= 2},
	}, nil
}

// settling is the part of the settle window that came after the engine's claim.
func settling(step result.Step) float64 {
	var stirred, claimed float64
	for _, event := range step.Timeline {
		switch event.Verb {
		case timeline.Completed, timeline.Ready:
			stirred = max(stirred, event.Seconds)
		case timeline.Claimed:
			claimed = event.Seconds
		}
	}
	return max(0, stirred+facts.Settle-claimed)
}

// toFirstStep goes by the time that Helm itself stores with the release. It leaves a kept cluster.
func toFirstStep(ctx context.Context) (float64, error) {
	t, found, err := reported(ctx, append(oneInstall, "--keep", "always")...)
	if err != nil {
		return 0, err
	}
	if err := useKept(ctx); err != nil {
		return 0, err
	}
	namespace := found.Runs[0].Namespace
	stored, err := command.New("helm", "status", "sound", "--namespace", namespace, "--output", "json").Output(ctx)
	if err != nil {
		return 0, err
	}
	var release struct {
		Info struct {
			FirstDeployed time.Time `json:"first_deployed"`
		}
	}
	err = json.Unmarshal([]byte(stored), &release)
	return release.Info.FirstDeployed.Sub(t.began).Seconds(), errors.Join(err, deleteNamespace(ctx, namespace))
}

func deleteNamespace(ctx context.Context, name string) error {
	return command.New("kubectl", "delete", "namespace", name).Run(ctx)
}
