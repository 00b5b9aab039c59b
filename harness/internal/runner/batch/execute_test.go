package batch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/internal/lease"
	"github.com/seatrial/seatrial/harness/internal/runner/run"
	"github.com/seatrial/seatrial/harness/timeline"
)

func TestKeepLeavesTheRunsThatItNames(t *testing.T) {
	for mode, want := range map[string][]bool{KeepNever: {false, false}, KeepFailed: {false, true}, KeepAlways: {true, true}} {
		given(t, func(f *fixture) {
			f.batch.Options.Keep = mode
			for i, run := range f.runs() {
				f.Expect(run.Kept).To(Equal(want[i]), mode)
				f.Expect(f.cluster.Get(run.Namespace, "Deployment/web") != nil).To(Equal(want[i]), mode)
			}
			f.Expect(ContainElements("cluster to keep", "keep").Match(f.env.calls)).To(Equal(mode != KeepNever))
		}, onHelm4+passes, onHelm4+misses)
	}
}

func TestARunIsNotKeptInTheWayOfAnother(t *testing.T) {
	given(t, func(f *fixture) {
		f.batch.Options.Keep = KeepAlways
		f.Expect(f.runs()).To(ConsistOf(And(pass(), HaveField("Kept", false)), And(pass(), HaveField("Kept", true))))
	}, onHelms+role+passes)
}

func TestARunThatWillNeverStartKeepsNoOtherFromBeingKept(t *testing.T) {
	given(t, func(f *fixture) {
		f.batch.Options.Keep, f.env.cluster.Reserved = KeepAlways, []string{"argocd"}
		f.Expect(f.runs()).To(HaveExactElements(HaveField("Kept", true), HaveField("Skipped", Not(BeEmpty()))))
	}, onHelm4+role+passes, onHelm4+"namespace: argocd, "+role+passes)
}

func TestARunThatIsSkippedAtItsStartIsNotKept(t *testing.T) {
	given(t, func(f *fixture) {
		f.batch.Options.Keep, f.env.cluster.Existing = KeepAlways, true
		f.Expect(f.runs()).To(ConsistOf(And(HaveField("Skipped", Not(BeEmpty())), HaveField("Kept", false))))
	}, onHelm4+"namespace: default, "+passes)
}

func TestAnInterruptGivesAPartialReportAndCleansUpUnlessTheClusterIsAboutToGo(t *testing.T) {
	for temporary, left := range map[bool]int{false: 0, true: 1} {
		given(t, func(f *fixture) {
			f.batch.Options, f.env.temporary = Options{Parallel: 1, Keep: KeepFailed}, temporary
			time.AfterFunc(10*time.Second, f.interrupt)
			report, err := f.batch.Run(f.ctx, f.entries)
			f.Expect(err).NotTo(HaveOccurred())
			f.Expect(report.Interrupted).To(BeTrue())
			f.Expect(report.Runs).To(And(HaveLen(2), HaveEach(And(Not(pass()), HaveField("Kept", false), HaveField("Artifacts", "")))))
			f.Expect(f.told.counts).To(BeEmpty())
			f.Expect(f.leftBehind()).To(HaveLen(left))
		}, onHelms+hangs)
	}
}

// refuseDeletes keeps namespaces from being deleted.
func (f *fixture) refuseDeletes() {
	f.cluster.Refuse(func(request kubetest.Request) error {
		if request.Verb == "delete" && request.Resource == "namespaces" {
			return errFault
		}
		return nil
	})
}

// shareCluster gives the cluster a folder of leases, and returns it as another process would see it.
func (f *fixture) shareCluster() lease.Directory[reservation] {
	f.env.cluster.Leases = cache.Dir(f.t.TempDir())
	return lease.Directory[reservation]{Dir: f.env.cluster.Leases}
}

func (f *fixture) leaseFiles() ([]string, error) {
	return filepath.Glob(f.env.cluster.Leases.Path("*.json"))
}

func TestACleanUpIsTriedAgainForAWhile(t *testing.T) {
	given(t, func(f *fixture) {
		f.refuseDeletes()
		time.AfterFunc(closeLimit, func() { f.cluster.Refuse(nil) })
		f.Expect(f.runs()).To(ConsistOf(pass()))
		f.Expect(f.leftBehind()).To(BeEmpty())
	}, onHelm4+passes)
}

func TestWhatACleanUpCouldNotRemoveIsReclaimedByTheNextBatch(t *testing.T) {
	given(t, func(f *fixture) {
		f.shareCluster()
		f.refuseDeletes()
		report, err := f.batch.Run(f.ctx, f.entries)
		f.Expect(err).To(MatchError(ContainSubstring(errFault.Error())))
		f.Expect(report.Runs).To(ConsistOf(pass()))
		f.Expect(f.batch.AwaitGone(f.ctx)).To(Succeed(), "its namespace is not on its way out")
		f.Expect(f.leftBehind()).To(ConsistOf(report.Runs[0].Namespace))
		f.Expect(f.leaseFiles()).To(HaveLen(1))

		f.cluster.Refuse(nil)
		f.batch = &Batch{Env: f.env, Progress: f.told}
		f.Expect(f.runs()).To(ConsistOf(pass()))
		f.Expect(f.leftBehind()).To(BeEmpty())
		f.Expect(f.leaseFiles()).To(BeEmpty())
		f.Expect(f.told.said).To(BeEmpty())
	}, onHelm4+passes)
}

func TestWhatCannotBeReclaimedIsToldOfAndStopsNoRun(t *testing.T) {
	given(t, func(f *fixture) {
		killed, err := f.shareCluster().Acquire(f.ctx, "killed", reservation{Inventory: run.Inventory{ID: "killed", Namespaces: []string{"left"}}})
		f.Expect(err).NotTo(HaveOccurred())
		killed.Abandon()
		f.cluster.PutAs(kubetest.Sender{Manager: "seatrial"}, "", "{apiVersion: v1, kind: Namespace, metadata: {name: left, labels: {"+run.Label+": 'true'}}}")
		f.refuseDeletes()
		f.batch.Options.Keep = KeepAlways
		f.Expect(f.runs()).To(ConsistOf(pass()))
		f.Expect(f.told.said).To(ConsistOf(ContainSubstring(errFault.Error())))
		f.Expect(f.leaseFiles()).To(BeEmpty())
	}, onHelm4+passes)
}

func TestANamespaceThatDoesNotGoIsAnErrorOnlyOfAClusterThatStays(t *testing.T) {
	for temporary, outcome := range map[bool]OmegaMatcher{false: MatchError(ContainSubstring("fixed")), true: Succeed()} {
		given(t, func(f *fixture) {
			f.env.temporary = temporary
			time.AfterFunc(2*time.Second, func() {
				f.cluster.Put("", "{apiVersion: v1, kind: Namespace, metadata: {name: fixed, finalizers: [example.com/keep]}}")
			})
			f.Expect(f.batch.Run(f.ctx, f.entries)).To(HaveField("Runs", ConsistOf(pass())))
			f.Expect(f.batch.AwaitGone(f.ctx)).To(outcome)
		}, onHelm4+"namespace: fixed, "+passes)
	}
}

func TestRunsThatWaitShareOneEntryOfTheProgress(t *testing.T) {
	given(t, func(f *fixture) {
		f.batch.Options = Options{Parallel: 1, Repeat: 3}
		f.Expect(f.runs()).To(HaveEach(pass()))
		f.Expect(f.told.doing).To(HaveLen(4))
		f.Expect(f.told.doing[queueName]).To(HaveExactElements(HavePrefix("2 runs wait; a on helm4 #"), HavePrefix("a on helm4 #")))
		f.Expect(f.told.doing[queueName]).To(HaveEach(ContainSubstring("--parallel allows 1")))
		f.Expect(f.told.said).To(BeEmpty())
	}, onHelm4+passes)
}

func TestARunThatWaitsForAnotherProcessSaysSoOnce(t *testing.T) {
	given(t, func(f *fixture) {
		theirs := reservation{ID: "theirs", Footprint: run.Footprint{Objects: []timeline.Ref{"ClusterRole/reader"}}}
		held, err := f.shareCluster().Acquire(f.ctx, theirs.ID, theirs)
		f.Expect(err).NotTo(HaveOccurred())
		released := make(chan error, 1)
		time.AfterFunc(20*time.Second, func() {
			if len(f.engine.Calls()) > 0 {
				released <- errors.Join(errors.New("the run did not wait"), held.Close())
				return
			}
			released <- held.Close()
		})
		f.Expect(f.runs()).To(ConsistOf(pass()))
		f.Expect(<-released).To(Succeed())
		f.Expect(f.told.said).To(ConsistOf("a on helm4 waits for theirs, a run of another seatrial process, to end: both use ClusterRole/reader"))
	}, onHelm4+role+passes)
}

func TestARunThatCannotGetItsLeaseIsCountedAsAnError(t *testing.T) {
	given(t, func(f *fixture) {
		f.env.cluster.Leases = cache.Dir(filepath.Join(f.t.TempDir(), "a-file"))
		f.Expect(os.WriteFile(string(f.env.cluster.Leases), nil, 0o600)).To(Succeed())
		f.Expect(f.runs()).To(ConsistOf(HaveField("Error", ContainSubstring("a-file"))))
		f.Expect(f.told.counts).To(Equal([][2]int{{1, 1}}))
	}, onHelm4+passes)
}

func TestARunThatHoldsANodePortMakesWayOnlyOnceItsNamespaceHasGone(t *testing.T) {
	const nodePort = "values: {extra: [{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}}]}, "
	given(t, func(f *fixture) {
		var first string
		finalize := func(finalizers string) {
			f.cluster.Put("", "{apiVersion: v1, kind: Namespace, metadata: {name: "+first+", finalizers: "+finalizers+"}}")
		}
		callsMeanwhile := make(chan []string, 1)
		time.AfterFunc(2*time.Second, func() {
			first = f.leftBehind()[0]
			finalize("[example.com/slow]")
			time.Sleep(30 * time.Second)
			callsMeanwhile <- f.engine.Calls()
			finalize("null")
		})
		f.Expect(f.runs()).To(HaveEach(pass()))
		f.Expect(<-callsMeanwhile).To(HaveExactElements("install app", "close app"))
	}, onHelms+nodePort+passes)
}

func TestARunThatGoesAloneIsKeptOnlyIfItIsTheLast(t *testing.T) {
	given(t, func(f *fixture) {
		f.batch.Options.Keep = KeepAlways
		f.Expect(f.runs()).To(ConsistOf(HaveField("Kept", false), HaveField("Kept", true)))
	}, onHelms+"values: {refuse: never}, "+passes)
}

func TestATemporaryClusterIsCleanedUpForTheRunsThatFollow(t *testing.T) {
	given(t, func(f *fixture) {
		f.env.temporary = true
		f.Expect(f.runs()).To(HaveEach(pass()))
		f.Expect(f.leftBehind()).To(BeEmpty())
	}, onHelms+role+passes)
}

func TestARunThatNeedNotWaitSaysNothingOfAQueue(t *testing.T) {
	given(t, func(f *fixture) {
		f.runs()
		f.Expect(f.told.doing).NotTo(HaveKey(queueName))
		f.Expect(f.told.done).To(ConsistOf("a on helm4"))
	}, onHelm4+passes)
}
