package apply_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/seatrial/seatrial/harness/internal/analysis/analysistest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func hasID(id string) types.GomegaMatcher               { return HaveField("ID", id) }
func isAt(severity result.Severity) types.GomegaMatcher { return HaveField("Severity", severity) }
func isAbout(refs ...timeline.Ref) types.GomegaMatcher  { return HaveField("Objects", Equal(refs)) }
func says(text string) types.GomegaMatcher              { return HaveField("Message", ContainSubstring(text)) }
func advises(text string) types.GomegaMatcher           { return HaveField("Fix", ContainSubstring(text)) }

// failedInstall is an install that the engine gave up before it created anything.
func failedInstall(t *testing.T, rendered, message string) *analysistest.Builder {
	return analysistest.Step(t, result.Install, rendered).Claims(result.Failed, message)
}
