package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules/live"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

const (
	// The patience for a live release, if none is given: when every pod that is not ready has failed or cannot start,
	// and when some may only be slow, though the engine has reported success.
	statedPatience, slowPatience = 15, 60
	// idleLimit is how long a helm command may do nothing while it has nothing to wait for. It polls every 2 s.
	idleLimit = 30
)

// Diagnosis is the three answers for a live release.
type Diagnosis struct {
	// Claim is empty while the engine is at work, and if its record could not be read.
	Claim   result.Claim
	StuckBy result.StuckBy
	// Seconds is the time to the claim, or else the time that the engine has taken so far.
	Seconds float64
	// Reality is empty if it is too early to say, or too little could be seen.
	Reality  result.Reality
	Findings []result.Finding
}

// Diagnose judges evidence that has a Record. While its claim is empty, Claimed is when the engine's current wait began.
func Diagnose(e facts.Step) Diagnosis {
	e.Record = new(*e.Record)
	if e.Record.Unclaimed {
		e.Claim = result.Succeeded // so that the objects get the time that those of any release get
	}
	e.Patience = cmp.Or(e.Patience, defaultPatience(e))
	d := Diagnosis{Seconds: e.Claimed}
	switch e.Claim {
	case "":
		d.Seconds, e = e.Now, endedIfStuck(e)
	case result.Succeeded:
		e.Claimed = max(e.Claimed, unreadySince(e))
	}
	d.Reality = liveReality(e)
	e.Record.TooEarly = d.Reality == "" && (e.Claim == "" || !e.Record.Remote && len(e.HealthProblems()) > 0)
	d.Findings = gravestFirst(liveFindings(e))
	if !e.Record.Unclaimed {
		d.Claim, d.StuckBy = e.Claim, e.StuckBy
	}
	return d
}

// defaultPatience leaves a wait that may only be slow to the engine's own time-out.
func defaultPatience(e facts.Step) float64 {
	switch {
	case !mayJustBeSlow(e):
		return statedPatience
	case e.Claim == result.Succeeded:
		return slowPatience
	}
	return 0
}

// mayJustBeSlow holds while a container is at work that has never failed, or a pod waits for a node, which an autoscaler may add.
// A probe of a port that its container does not declare will not pass with more time.
func mayJustBeSlow(e facts.Step) bool {
	pods, history := e.Live.LivePods(), e.History()
	return len(e.Unschedulable()) > 0 || slices.ContainsFunc(e.Live, func(o state.Object) bool { return o.Awaits != "" && o.Ref.Kind() != "Ingress" }) ||
		slices.ContainsFunc(pods, func(pod state.Object) bool {
			if !history.Has(pod.Ref, timeline.Created) {
				return false // a neighbour
			}
			workload, _ := e.Manifest.Find(pod.Subject())
			_, wrongPort := facts.WrongPort(workload, e.ProbeFailures(pod.Ref))
			return !wrongPort && slices.ContainsFunc(pod.Pod.Containers, func(c state.Container) bool {
				return c.Running && c.Exit == nil && (!c.Ready || pod.Pod.RunsOnce)
			})
		})
}

// unreadySince is the moment since which some pod has been unready without a break. It is zero if none is unready.
func unreadySince(e facts.Step) float64 {
	var since []float64
	changes := facts.Having(e.History(), timeline.Created, timeline.Unready)
	for _, pod := range e.Live.LivePods() {
		if own := changes.Where(func(event timeline.Event) bool { return event.Object == pod.Ref }); len(own) > 0 && !pod.Pod.Ready {
			since = append(since, own[len(own)-1].Seconds)
		}
	}
	if len(since) == 0 {
		return 0
	}
	return slices.Min(since)
}

// endedIfStuck does for a wait that is under way what the runner would.
func endedIfStuck(e facts.Step) facts.Step {
	waited, patient := e.Now-e.Claimed, e
	patient.ExternalWriters = e.ExternalWriters || len(e.Unschedulable()) > 0
	switch idle := e.Now - max(e.Claimed, lastProgress(e)); {
	case waited >= e.Timeout:
		e.StuckBy = result.Timeout
		e.Record.Abandoned = fmt.Sprintf("Helm has recorded nothing for %s, and a wait of the helm command ends after %s unless it was given a longer --timeout.",
			live.Duration(waited), live.Duration(e.Timeout))
	case e.Record.ByCommand && idle >= idleLimit && awaitsNothing(e):
		e.StuckBy = result.NoProgress
		e.Record.Abandoned = fmt.Sprintf("There is nothing that a helm command could be waiting for, and nothing has happened for %s.", live.Duration(idle))
	default:
		e.StuckBy = Stuck(patient)
	}
	if record := e.Record; record.ByCommand && strings.HasPrefix(record.Status, "pending-") {
		e.Interruption = &facts.Interruption{Pending: &facts.Pending{
			Release: record.Object.Name(), Namespace: record.Namespace, Status: record.Status, Revision: record.Revision, Deployed: record.LastDeployed, Age: e.Now,
		}}
	}
	if e.StuckBy != "" {
		e.Claim, e.Claimed = result.Stuck, e.Now
	}
	return e
}

func awaitsNothing(e facts.Step) bool {
	// Helm 4 waits for ever for a Job that has vanished, and nothing tells what it makes of a custom resource.
	return !e.Record.Partial && !slices.ContainsFunc(e.HealthProblems(), func(p facts.HealthProblem) bool { return !p.Final }) &&
		!slices.ContainsFunc(e.Live, func(o state.Object) bool {
			return o.Awaits != "" && o.Ref.Kind() != "Ingress" || len(o.Finalizers) > 0 || o.Custom || o.Job != nil && o.Job.Suspended
		}) &&
		!slices.ContainsFunc(e.Ordinary().Refs(), func(ref timeline.Ref) bool { return ref.Kind() == "Job" && e.History().Has(ref, timeline.Deleted) })
}

func liveReality(e facts.Step) result.Reality {
	switch well := len(e.HealthProblems()) == 0; {
	case e.Record.Remote, e.Claim == "", well && e.Record.Partial:
		return ""
	case e.Refused() && (!well || len(e.Manifest) == 0):
		return result.Unhealthy
	}
	return Reality(e)
}

func liveFindings(e facts.Step) (kept []rules.Finding) {
	among := func(some []rules.Rule, f rules.Finding) bool {
		return slices.ContainsFunc(some, func(rule rules.Rule) bool { return rule.ID == f.ID })
	}
	for _, f := range runRules(e, Rules()) {
		isVerdict := among(verdictRules(), f)
		switch {
		case among(live.Rules(), f):
		case restsOnUnread(e, f), isVerdict && e.Record.TooEarly:
			continue
		case isVerdict && f.ID != rules.Unexplained && (e.Record.Unclaimed || e.Refused() && (e.Record.Partial || e.Record.Remote)):
			continue
		case e.Record.TooEarly && f.Severity != result.Info:
			f = f.As(result.Info).Say("It is too early to call this the cause: it may yet pass.")
		}
		f.Refines = nil // no scenario or config names the findings of a live release
		kept = append(kept, f)
	}
	return kept
}

// restsOnUnread holds for a finding about an object that could not be read. The kubelet's own word on a Secret or a ConfigMap stands.
func restsOnUnread(e facts.Step, f rules.Finding) bool {
	return f.ID != rules.Unexplained && slices.ContainsFunc(f.Objects, func(ref timeline.Ref) bool {
		return e.IsUnread(ref) && (!f.Blocks || ref.Kind() != "Secret" && ref.Kind() != "ConfigMap")
	})
}
