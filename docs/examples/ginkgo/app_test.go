//go:build e2e

// Package ginkgo_test runs a scenario from a Ginkgo suite: go test -tags e2e
package ginkgo_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness"
	. "github.com/seatrial/seatrial/harness/matchers"
)

func TestApp(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "app")
}

var _ = It("rolls when its log level changes", func(ctx context.Context) {
	scenarios, err := harness.Load("../app.scenario.yaml")
	Expect(err).NotTo(HaveOccurred())
	options, runOptions, err := harness.FromEnvironment()
	Expect(err).NotTo(HaveOccurred())
	cluster, err := harness.New(options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.Close)

	report, err := cluster.Run(ctx, runOptions, scenarios...)
	Expect(err).NotTo(HaveOccurred())
	Expect(report.Runs).To(HaveEach(And(MeetExpectations(), HaveRolled("Deployment/app"))))
})
