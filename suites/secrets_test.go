//go:build e2e

package suites

import (
	"context"
	"encoding/base64"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	. "github.com/seatrial/seatrial/harness/matchers"
)

var _ = Describe("secrets", Label("secrets"), func() {
	describeScenarios("secrets")

	It("tells a Secret that came in time from one that never came", reading("hook-needs-secret"), reading("hook-secret-copy"), func() {
		Expect(runsOf("hook-needs-secret")).To(HaveEach(Not(HaveSecretInTime("db", "Job/migrate"))))
		Expect(runsOf("hook-secret-copy")).To(HaveEach(HaveSecretInTime("db-migrate", "Job/migrate")))
	})

	It("never reports a Secret's value, even one that a hook prints", func(ctx context.Context) {
		run, client := runAndKeep(ctx, "testdata/leak.yaml")
		Expect(run).To(MeetExpectations())

		var secret corev1.Secret
		Expect(client.Resources().Get(ctx, "token", run.Namespace, &secret)).To(Succeed())
		value := secret.Data["token"]
		Expect(value).To(HaveLen(24))
		Expect(json.Marshal(run)).To(And(
			ContainSubstring("the token is [secret]"),
			Not(ContainSubstring(string(value))),
			Not(ContainSubstring(base64.StdEncoding.EncodeToString(value))),
		))
	})
})
