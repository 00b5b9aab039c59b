// Package script turns a scenario into the concrete steps that every engine takes. It leaves the expectations behind.
package script

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/scenario"
	"github.com/seatrial/seatrial/harness/timeline"
)

// DefaultTimeout is Helm's.
const DefaultTimeout = 300 * time.Second

// Script is the steps of one scenario.
type Script struct {
	Name string
	// FreshName is set on a script that upgrades from an earlier chart. It is the Name of the script that installs the same chart fresh.
	FreshName string
	// Digest covers what is done to the cluster, so it outlives a change to a description or an expectation.
	Digest string
	Steps  []Step

	// Release is the release's name. Namespace is empty unless it is fixed.
	Release, Namespace  string
	StandIn, SkipSchema bool
	// NeedsEgressRules marks a script whose pods dial dead addresses.
	NeedsEgressRules bool
	// Addresses gives one to each LoadBalancer and Ingress.
	Addresses bool
	// Unready lists workloads that stay so by design.
	Unready []timeline.Ref
	// Watch is how long real programs must keep running after they are ready, once in the run.
	Watch time.Duration
	// CountsRequests has the run ask the release's Services through each step that Disturbs them. Requests says how to ask some.
	CountsRequests bool
	Requests       []scenario.Request
	// Halts ends a run at a deployment that does not go well, since later steps would only repeat it. An upgrade is rolled back first.
	Halts bool
	// EndsEarly gives the default patience to each step that has none. A scenario never has it: its steps may expect the time-out.
	EndsEarly bool
	// Secrets are values that came from a Secret, and that no report may show.
	Secrets []string

	// podSecurity holds what Enforce was given.
	podSecurity map[string]apiserver.PodSecurity
}

// Step is one action.
type Step struct {
	Action result.Action
	// Title is the name that a report gives the step, if that is not its action.
	Title string
	// Engine takes the step in the place of the run's own. It is zero for the run's own.
	Engine engine.ID
	// Release is what the release should be after an engine's action, or what an apply renders.
	// Only an apply may have a name and a namespace of its own: Script.ReleaseOf fills in the rest.
	chart.Release

	// Objects are what an apply is given beside its chart.
	Objects manifest.Manifest
	// Object is what a patch, a scale, a delete or a restart acts on, and Patch what the first two send.
	Object timeline.Ref
	Patch  json.RawMessage
	Hold   time.Duration
	// Container, Command and Output are an exec's.
	Container string
	Command   []string
	Output    *regexp.Regexp
	// Seeds marks an exec that puts data in before any upgrade, or that first looks at it. Verifies marks one that looks at it.
	Seeds, Verifies bool
	// Recovers marks a step that a run adds to undo an upgrade which went wrong.
	Recovers bool

	// Earlier marks the install of a chart that is only there to be upgraded from. However it ends, the run goes on.
	Earlier bool
	// Live, if set, is what such an install has left in somebody's cluster. The step is then not rendered.
	Live *Live
	// Planned marks the step whose consequences are asked for, and Retires an uninstall that a change to a GitOps repository brings about.
	Planned, Retires bool

	During []During
	// Skipped says why the step is left out.
	Skipped string

	Timeout  time.Duration
	Patience time.Duration
}

// Disturbs reports whether the step may replace the pods of a release that stands.
func (s Step) Disturbs() bool {
	return s.Skipped == "" && slices.Contains([]result.Action{result.Upgrade, result.Redeploy, result.Rollback, result.Interrupt, result.Restart}, s.Action)
}

// EngineOr is the engine that takes the step, in a run whose own is given.
func (s Step) EngineOr(own engine.ID) engine.ID {
	if s.Engine.Family == "" {
		return own
	}
	return s.Engine
}

// OtherEngine names the engine of a step that the run's own engine does not take. It is empty for every other step.
func (s Step) OtherEngine(own engine.ID) string {
	if id := s.EngineOr(own); !id.Equal(own) {
		return id.String()
	}
	return ""
}

// During is an action to take as soon as an event has been seen.
type During struct {
	After timeline.Ref
	Verb  timeline.Verb
	Step
}

// Actions lists the actions that a step of a scenario names. A valid step names one.
func Actions(step scenario.Step) []result.Action {
	var named []result.Action
	for _, action := range []struct {
		name result.Action
		set  bool
	}{
		{result.Install, step.Install != nil}, {result.Upgrade, step.Upgrade != nil}, {result.Redeploy, step.Redeploy != nil},
		{result.Rollback, step.Rollback != nil}, {result.Test, step.Test != nil}, {result.Uninstall, step.Uninstall != nil},
		{result.Apply, step.Apply != nil}, {result.Patch, step.Patch != nil}, {result.Scale, step.Scale != nil},
		{result.Delete, step.Delete != nil}, {result.Restart, step.Restart != nil}, {result.Hold, step.Hold != nil},
		{result.Exec, step.Exec != nil}, {result.Interrupt, step.Interrupt != nil},
	} {
		if action.set {
			named = append(named, action.name)
		}
	}
	return named
}

// New reads the charts of a scenario that has been validated.
func New(s Files) (*Script, error) {
	p := &Script{
		Name: s.Name, Release: s.Release, Namespace: s.Namespace, Requests: s.Requests,
		StandIn: s.StandIn, NeedsEgressRules: s.Sealed, SkipSchema: s.SkipSchemaValidation, Addresses: ptr.Deref(s.Addresses, true),
	}
	for _, workload := range s.Unready {
		p.Unready = append(p.Unready, timeline.Ref(workload))
	}
	p.Enforce("", apiserver.PodSecurity{Level: s.PodSecurity})
	digest := sha256.New()
	var release history
	for _, written := range s.Steps {
		action, planStep := Actions(written)[0], onCluster
		if action.ByEngine() {
			planStep = release.next
		}
		step, err := planStep(s, written)
		if err != nil {
			return nil, fmt.Errorf("scenario %s: %w", s.Name, err)
		}
		step.Action, step.Title, step.Engine = action, written.Name, engine.ParseID(written.Engine)
		step.Timeout, step.Patience = cmp.Or(written.Timeout, s.Timeout, DefaultTimeout), cmp.Or(written.Patience, s.Patience)
		if step.During, err = durings(s, written.During, step.Timeout); err != nil {
			return nil, fmt.Errorf("scenario %s: %w", s.Name, err)
		}
		if action.ByEngine() && p.Release == "" {
			p.Release = ReleaseName(step.Chart.Name)
		}
		p.Steps = append(p.Steps, step)
		step.describe(digest)
	}
	if setting := s.Release + s.Namespace + s.PodSecurity + strings.Join(s.Unready, ""); setting != "" || s.StandIn {
		fmt.Fprintln(digest, setting, s.StandIn)
	}
	p.Digest = fmt.Sprintf("%.8x", digest.Sum(nil))
	return p, nil
}

// StartWith puts an apply of the objects before every step.
func (p *Script) StartWith(objects manifest.Manifest) {
	p.Steps = slices.Insert(p.Steps, 0, Step{Action: result.Apply, Objects: objects, Timeout: DefaultTimeout})
	digest := sha256.New()
	fmt.Fprintln(digest, p.Digest)
	for _, object := range objects {
		fmt.Fprintln(digest, manifest.Once(object, sumOf))
	}
	p.Digest = fmt.Sprintf("%.8x", digest.Sum(nil))
}

// bodySum is kept with its object, since many scripts start with the same large ones.
type bodySum [sha256.Size]byte

func sumOf(object manifest.Object) bodySum {
	data, _ := json.Marshal(object.Body.Object) // it was decoded from JSON
	return sha256.Sum256(data)
}

func (s Step) describe(digest io.Writer) {
	fmt.Fprintln(digest, s.Action, s.Values, s.Object, string(s.Patch), s.Hold)
	if s.Engine.Family != "" {
		fmt.Fprintln(digest, s.Engine)
	}
	if s.Chart != nil {
		fmt.Fprintln(digest, s.Chart.Digest)
	}
	for _, object := range s.Objects {
		fmt.Fprintln(digest, object.Body.Object)
	}
	fmt.Fprint(digest, s.Name, s.Namespace, s.Container, strings.Join(s.Command, " "))
	for _, during := range s.During {
		fmt.Fprintln(digest, during.After, during.Verb)
		during.describe(digest)
	}
}

// ReleaseOf is the whole description of a step's release, for a run in the given namespace.
func (p *Script) ReleaseOf(step Step, namespace string) chart.Release {
	release := step.Release
	release.Name, release.Namespace, release.SkipSchema = cmp.Or(step.Name, p.Release), cmp.Or(step.Namespace, namespace), p.SkipSchema
	return release
}

// WatchedStep is the step at whose end programs are watched: the last that deploys the chart under test.
// By then the steps before it have mostly filled the time. It is -1 if there is to be no watch.
func (p *Script) WatchedStep() int {
	for i, step := range slices.Backward(p.Steps) {
		deploys := step.Action == result.Install || step.Action == result.Upgrade || step.Action == result.Redeploy
		if deploys && step.Skipped == "" && p.Watch > 0 && !p.StandIn {
			return i
		}
	}
	return -1
}

// RequestsTo gives the last setting for a Service.
func (p *Script) RequestsTo(service timeline.Ref) (setting scenario.Request) {
	for _, given := range p.Requests {
		if timeline.Ref(given.Object).Matches(service) {
			setting = given
		}
	}
	return setting
}

// Verifications lists the steps that verify the data right after a step.
func (p *Script) Verifications(index int) []Step {
	rest := p.Steps[index+1:]
	if other := slices.IndexFunc(rest, func(s Step) bool { return !s.Verifies }); other >= 0 {
		rest = rest[:other]
	}
	return slices.Clone(rest)
}

// Skip leaves a step out, with what verifies it. Without an upgrade, the steps after it go on with what was there before.
func (p *Script) Skip(index int, reason string) {
	for i := range p.Verifications(index) {
		p.Steps[index+1+i].Skipped = reason
	}
	if p.Steps[index].Skipped = reason; p.Steps[index].Action != result.Upgrade {
		return
	}
	installed := p.Steps[slices.IndexFunc(p.Steps, func(s Step) bool { return s.Action == result.Install })]
	for i := index + 1; i < len(p.Steps); i++ {
		step := &p.Steps[i]
		if step.Action == result.Interrupt {
			return // it brings a chart of its own
		}
		if step.Action.ByEngine() {
			step.Chart, step.Values, step.Revision = installed.Chart, installed.Values, max(step.Revision-1, 1)
		}
	}
}

// ReleaseName makes a chart's name fit for a release.
func ReleaseName(chart string) string {
	const longest = 53
	return Label(chart, longest)
}

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// Label makes a name fit for Kubernetes.
func Label(name string, longest int) string {
	name = notInLabel.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-")
}
