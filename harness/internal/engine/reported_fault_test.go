package engine_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

func TestOnlyTheServersOwnTroubleIsAReportedFault(t *testing.T) {
	g := NewWithT(t)
	for _, message := range []string{
		"create: failed to create: etcdserver: request timed out",
		`Internal error occurred: failed calling webhook "` + kube.OwnWebhook + `": connection refused`,
		"Internal error occurred: etcdserver: leader changed",
		"Timeout: request did not complete within requested timeout - context deadline exceeded",
		"the server has received too many requests and has asked us to try again later (get widgets.example.com)",
		`Patch "https://10.96.0.1:443/apis/apps/v1/namespaces/a/deployments/b?force=true": http2: client connection lost`,
		`Get "https://10.96.0.1:443/version": dial tcp 10.96.0.1:443: connect: connection refused`,
		"the server is currently unable to handle the request (post configmaps)",
		`an error on the server ("") has prevented the request from succeeding`,
		"unable to retrieve the complete list of server APIs: apps/v1: the server is currently unable to handle the request",
	} {
		g.Expect(engine.ReportedFault(message)).To(MatchError(ContainSubstring(message)))
	}
	for _, message := range []string{
		"create: failed to create: etcdserver: request is too large",
		`Pod/seed: Get "https://db:8443/health": dial tcp 10.96.0.7:8443: connect: connection refused`,
		`failed to create typed patch object: .spec.ports: duplicate entries for key [port=80]`,
		`Internal error occurred: failed calling webhook "a.example.com": failed to call webhook: the server is currently unable to handle the request`,
		`admission webhook "a.example.com" denied the request: etcdserver: no leader`,
		"unable to retrieve the complete list of server APIs: metrics.example.com/v1beta1: the server is currently unable to handle the request",
	} {
		g.Expect(engine.ReportedFault(message)).To(Succeed())
	}
}
