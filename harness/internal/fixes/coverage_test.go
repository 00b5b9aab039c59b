package fixes

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/analysis"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// withoutExample says of each finding that has no example why its fix is no change to a chart.
var withoutExample = map[string]string{
	"job-failed":           ofProgram,
	"container-crashing":   ofProgram,
	"job-outlasts-timeout": ofProgram,
	"init-blocked":         ofProgram,
	"container-refused":    ofProgram,
	"keeps-restarting":     ofProgram,
	"cronjob-failing":      ofProgram,

	"cluster-too-small":  ofCluster,
	"resource-not-ready": ofCluster,
	"refused-by-cluster": ofCluster,
	"pod-evicted":        ofCluster,
	"missing-crd":        ofTest,
	"needs-real-program": ofTest,
	"not-tested":         ofTest,
	"still-deploying":    ofTest,
	"could-not-see":      ofTest,

	"unread-value":     ofValues,
	"patch-reverted":   ofValues,
	"drift-unnoticed":  ofValues,
	"object-removed":   ofValues,
	"edited-by-hand":   ofValues,
	"repaired-by-hand": ofValues,
	"secret-changed":   ofValues,

	"ownership-refused":      ofCommand,
	"handover-keeps-field":   ofCommand,
	"handover-shares-fields": ofCommand,
	"handover-orphan":        ofCommand,
	"release-pending":        ofCommand,
	"stored-api-removed":     ofCommand,
	"source-not-ready":       ofCommand,
	"dependency-not-ready":   ofCommand,
	"not-reconciled":         ofCommand,
	"ready-after-timeout":    ofCommand,
	"release-suspended":      ofCommand,
	"awaits-sync":            ofCommand,

	"statefulset-stuck-on-old-pod": ofCommand,
	"namespace-terminating":        ofCommand,
	"being-deleted":                ofCommand,
	"object-gone":                  ofCommand,
	"scaled-to-zero":               ofCommand,
	"claim-held":                   ofCommand,
	"next-start-fails":             ofCommand,
	"certificate-expired":          ofCommand,
	"stale-settings":               ofCommand,
	"record-lost":                  ofCommand,

	"rolled-back":       ofOthers,
	"retries-exhausted": ofOthers,
	"sync-never-ends":   ofOthers,
	"false-failure":     ofOthers,
	"reinstalled":       ofOthers,
	"unexplained":       "no cause is known",
}

const (
	ofProgram = "the program, and its log, decide what to change"
	ofCluster = "the fix changes the cluster"
	ofTest    = "the fix changes how seatrial is run"
	ofValues  = "the fix changes the user's values"
	ofCommand = "the fix is a command, or a change to the engine's own objects"
	ofOthers  = "the other findings name the cause, and have the fix"
)

func TestEachRuleHasAnExampleOrAReasonForNone(t *testing.T) {
	g := NewWithT(t)
	shown := lists.Map(examples(t), func(e Example) string { return e.Finding })
	for _, id := range analysis.IDs() {
		if slices.Contains(shown, id) == (withoutExample[id] != "") {
			t.Errorf("%s needs either examples/%[1]s.txtar or an entry in withoutExample, and not both", id)
		}
	}
	for id := range withoutExample {
		g.Expect(analysis.IDs()).To(ContainElement(id))
	}
}
