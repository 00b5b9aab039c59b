package run_test

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/enginetest"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	password = "hunter2-hunter2"
	// leaky is an install whose hook fails, and prints a Secret's value.
	leaky = "{install: {values: {password: " + password + ", hook: {at: post-install, annotations: {kubetest/fails: bad " + password + ", kubetest/log: tried " + password + "}}}}}"
)

var holdsPassword = Or(ContainSubstring(password), ContainSubstring(base64.StdEncoding.EncodeToString([]byte(password))))

// saved gives the files that the run saves, by name.
func (f *fixture) saved() map[string]string {
	f.t.Helper()
	folder, err := f.run.Save(f.ctx, f.t.TempDir())
	f.Expect(err).NotTo(HaveOccurred())
	files, root := map[string]string{}, os.DirFS(folder)
	f.Expect(fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		files[name] = string(data)
		return err
	})).To(Succeed())
	return files
}

func TestSavedFilesExplainAFailureAndHoldNoSecretsValue(t *testing.T) {
	given(t, "steps: ["+leaky+", {hold: {for: 1s}}, {upgrade: {}}]", func(f *fixture) {
		f.engine.Scripts[result.Upgrade] = enginetest.Answer(engine.Outcome{Message: "refused " + password}, errFault)
		f.Expect(f.failure()).To(MatchError(errFault))
		f.cluster.Put(f.run.Namespace, "{apiVersion: v1, kind: Event, metadata: {name: e}, type: Normal, reason: Noticed, message: "+password+"}")
		f.Expect(f.saved()).To(And(
			HaveKeyWithValue("manifest-1-install.yaml", ContainSubstring("kind: Secret")),
			Not(HaveKey("manifest-2-hold.yaml")),
			HaveKeyWithValue("manifest-3-upgrade.yaml", ContainSubstring("kind: Deployment")),
			HaveKeyWithValue("events.txt", And(ContainSubstring("Job/setup failed"), ContainSubstring("Noticed"))),
			HaveKeyWithValue("engine-status.yaml", ContainSubstring("refused")),
			HaveKeyWithValue(HavePrefix("logs/setup-"), ContainSubstring("tried")),
			Not(ContainElement(holdsPassword)),
		))
	})
}

func TestAPartThatCannotBeReadDoesNotKeepTheRestFromBeingSaved(t *testing.T) {
	for _, resource := range []string{"events", "pods"} {
		given(t, install, func(f *fixture) {
			f.steps()
			f.refuse("list", resource, errFault)
			f.Expect(f.saved()).To(And(HaveKey("manifest-1-install.yaml"), ContainElement(ContainSubstring(errFault.Error()))))
		})
	}
}

func TestARunThatNeverBeganSavesNothing(t *testing.T) {
	given(t, install, func(f *fixture) {
		f.engine.GoDown(errFault)
		f.Expect(f.failure()).To(MatchError(errFault))
		f.Expect(f.run.Save(f.ctx, f.t.TempDir())).To(BeEmpty())
	})
}

func TestNeitherTheResultNorTheRecordingHoldsASecretsValue(t *testing.T) {
	given(t, "steps: ["+leaky+", {test: {}}, {redeploy: {}}]", func(f *fixture) {
		f.run.Script.Skip(1, "not today")
		status := json.RawMessage(`{"said":"` + password + `"}`)
		f.engine.Scripts[result.Redeploy] = enginetest.Answer(engine.Outcome{Claim: result.Failed, Message: password, Statuses: []json.RawMessage{status}}, nil)
		shown, recorded := f.run.Redacted(result.Run{Steps: f.steps()}), f.run.Recording()
		f.Expect(json.Marshal(shown)).To(And(ContainSubstring("tried"), Not(holdsPassword)))
		f.Expect(json.Marshal(recorded)).To(And(ContainSubstring("tried"), ContainSubstring("said"), Not(holdsPassword)))
		f.Expect(recorded.Steps).To(HaveExactElements(HaveField("Outline", Not(BeEmpty())), HaveField("Observed", BeNil()), HaveField("Observed.Claim", result.Failed)))
	})
}

func TestOnlyASecretsDataIsLeftOutOfASavedManifest(t *testing.T) {
	// The value is too short to be recognised in a text.
	given(t, "steps: [{install: {values: {password: zq, extra: ["+settings+"]}}}]", func(f *fixture) {
		f.steps()
		f.Expect(f.saved()).To(HaveKeyWithValue("manifest-1-install.yaml", And(ContainSubstring("mode: fast"), Not(ContainSubstring("zq")))))
	})
}

func TestTheLogOfEachContainerThatHasEverRunIsSaved(t *testing.T) {
	given(t, install, func(f *fixture) {
		f.steps()
		// kubetest leaves the status of a failed pod alone.
		f.cluster.Put(f.run.Namespace, `{apiVersion: v1, kind: Pod, metadata: {name: p}, status: {phase: Failed, containerStatuses: [
			{name: unstarted, state: {waiting: {}}},
			{name: restarted, state: {waiting: {}}, restartCount: 1},
			{name: crashed, state: {waiting: {}}, lastState: {terminated: {exitCode: 1}}}]}}`)
		f.Expect(f.saved()).To(And(HaveKey("logs/p.restarted.log"), HaveKey("logs/p.crashed.log"), Not(HaveKey("logs/p.unstarted.log"))))
	})
}
