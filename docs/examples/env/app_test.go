//go:build e2e

// Package env_test gives seatrial's cluster to e2e-framework's env functions: go test -tags e2e
package env_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/seatrial/seatrial/harness"
	. "github.com/seatrial/seatrial/harness/matchers"
)

var (
	environment env.Environment
	cluster     *harness.Harness
)

func TestMain(m *testing.M) {
	environment = env.New().Setup(startCluster).Finish(func(ctx context.Context, _ *envconf.Config) (context.Context, error) {
		return ctx, cluster.Close(ctx)
	})
	options, _, err := harness.FromEnvironment()
	if err == nil {
		cluster, err = harness.New(options)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(environment.Run(m))
}

func startCluster(ctx context.Context, config *envconf.Config) (context.Context, error) {
	kubeconfig, err := cluster.Kubeconfig(ctx)
	// With no file, e2e-framework would take the user's own.
	config.WithKubeconfigFile(cmp.Or(kubeconfig, os.DevNull))
	return ctx, err
}

func TestApp(t *testing.T) {
	environment.Test(t, features.New("app").Assess("is left running", func(ctx context.Context, t *testing.T, config *envconf.Config) context.Context {
		g := NewWithT(t)
		scenarios, err := harness.Load("../app.scenario.yaml")
		g.Expect(err).NotTo(HaveOccurred())
		report, err := cluster.Run(ctx, harness.RunOptions{Engines: []string{"helm4"}, Keep: "always"}, scenarios...)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(report.Runs).To(ConsistOf(MeetExpectations()))

		var app appsv1.Deployment
		g.Expect(config.Client().Resources().Get(ctx, "app", report.Runs[0].Namespace, &app)).To(Succeed())
		g.Expect(app.Status.ReadyReplicas).To(BeEquivalentTo(1))
		return ctx
	}).Feature())
}
