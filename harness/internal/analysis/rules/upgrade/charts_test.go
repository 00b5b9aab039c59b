package upgrade_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const keep = "helm.sh/resource-policy: keep"

func chart(objects ...string) string { return strings.Join(objects, "\n---\n") }

// object renders one with the given annotations, and any other top-level fields.
func object(ref timeline.Ref, annotations, fields string) string {
	version := "v1"
	switch ref.Kind() {
	case "Deployment", "StatefulSet":
		version = "apps/v1"
	case "Backup":
		version = "example.com/v1"
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, annotations: {%s}}, %s}", version, ref.Kind(), ref.Name(), annotations, fields)
}

func withPod(ref timeline.Ref, annotations, podSpec string) string {
	return object(ref, annotations, "spec: {template: {spec: {"+podSpec+"}}}")
}

func upgrade(t *testing.T, from, to string) *analysistest.Builder {
	return analysistest.Step(t, result.Upgrade, to).Previously(from)
}

func uninstall(t *testing.T, objects ...string) *analysistest.Builder {
	b := analysistest.Step(t, result.Uninstall, chart(objects...)).Previously(chart(objects...))
	b.Previous = nil
	return b
}

func terminating(finalizers ...string) func(*state.Object) {
	return func(o *state.Object) { o.Terminating, o.Finalizers = true, finalizers }
}

// createdEarlier adds objects that an earlier step made, though the previous chart does not hold them as ordinary ones.
func createdEarlier(b *analysistest.Builder, refs ...timeline.Ref) *analysistest.Builder {
	b.Created(refs...)
	b.Earlier, b.Events = facts.Of(b.Evidence).History(), nil
	return b
}

func finding(severity result.Severity, message string, objects ...timeline.Ref) types.GomegaMatcher {
	return And(HaveField("Severity", severity), HaveField("Message", ContainSubstring(message)), HaveField("Objects", objects))
}

func fix(text string) types.GomegaMatcher { return HaveField("Fix", ContainSubstring(text)) }
