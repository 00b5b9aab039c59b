package main

import (
	"context"
	"errors"
	"os"
	"slices"
)

// upgrade times what it costs to count requests, and a fresh install together with an upgrade from an earlier chart.
func upgrade(ctx context.Context) ([]row, error) {
	served, earlier, unasked := scratch+"/served", scratch+"/earlier", scratch+"/unasked.yaml"
	err := os.CopyFS(served, os.DirFS(soundChart))
	err = errors.Join(err, os.WriteFile(served+"/templates/service.yaml", []byte(service), 0o600), os.CopyFS(earlier, os.DirFS(served)))
	err = errors.Join(err, os.WriteFile(earlier+"/Chart.yaml", []byte("{apiVersion: v2, name: sound, version: 0.9.0}"), 0o600))
	err = errors.Join(err, os.WriteFile(unasked, []byte("{apiVersion: seatrial/v1, rules: [{requests: [{object: Service/*, skip: true}]}]}"), 0o600))
	if err != nil {
		return nil, err
	}
	checking := func(flags ...string) func() (float64, error) {
		return func() (float64, error) {
			t, err := timed(ctx, 0, seatrial(slices.Concat([]string{"check", served, "--steps", "install,upgrade,uninstall"}, flags)...))
			return t.ended, err
		}
	}
	times, err := medians(checking(), checking("--config", unasked), checking("--upgrade-from", earlier),
		func() (float64, error) { return chartTesting(ctx, 0, served, "--upgrade") })
	if err != nil {
		return nil, err
	}
	return []row{
		{"a sound chart with a Service on four engines, counting requests", seconds(times[0]), "with none sent: " + seconds(times[1]), "10% more", times[0] <= 1.1*times[1]},
		{"the same, and an upgrade from an earlier chart", seconds(times[2]), "`ct install --upgrade`: " + seconds(times[3]), "0.65 of it", times[2] <= 0.65*times[3]},
	}, nil
}

const service = "{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {selector: {app: app}, ports: [{port: 80, targetPort: 8080}]}}"
