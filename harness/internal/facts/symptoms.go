package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/observe/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// Symptom is a complaint of the kubelet, the scheduler, a controller or the container runtime.
// One that is not understood has only its event.
type Symptom struct {
	// Event is for citing. What its reason and its message mean is in the other fields.
	timeline.Event
	// Earlier marks one of an earlier step.
	Earlier bool

	// Absent lists the Secrets, ConfigMaps, ServiceAccounts and claims that a pod needs and that do not exist, by short references.
	Absent    []timeline.Ref
	AbsentKey *AbsentKey
	// AbsentCommand is a container's command that its image lacks.
	AbsentCommand string
	Probe         *ProbeFailure
	Unschedulable *Unschedulable
	Root          *RootUser

	// FailedCreate marks a controller's failure to create a pod. PolicyRefusals tells why.
	FailedCreate bool
	PullFailed   bool
	BacksOff     bool
	OutOfMemory  bool
	// PastDeadline marks a Job or a pod that was ended for its activeDeadlineSeconds.
	PastDeadline bool
	// UncountedPods marks a PodDisruptionBudget whose expected number of pods cannot be computed.
	UncountedPods bool
	// NodeFault marks a container that an overloaded node failed to start.
	NodeFault bool

	// position is that of its event in History.
	position int
}

// AbsentKey is a key that a pod reads, and that its Secret or ConfigMap lacks.
type AbsentKey struct {
	Key string
	// Source is a short reference. It is empty for an item of a volume, since the kubelet does not name that one's.
	Source timeline.Ref
}

// ProbeFailure is what a probe met.
type ProbeFailure struct {
	// Kind is empty if the kubelet could not run the probe at all.
	Kind ProbeKind
	// Refused marks a port on which nothing listens. A gRPC probe does not say why it could not connect, and is taken so.
	Refused bool
	// WrongRequest marks what more time would not cure: a wrong path or scheme, missing credentials, or a missing command.
	WrongRequest bool
}

// Unschedulable is the scheduler's reasons for leaving a pod without a node.
type Unschedulable struct {
	// WantsMoreNodes marks a pod that another node like the present ones could take, and WantsOtherNodes one that a different node could.
	WantsMoreNodes, WantsOtherNodes bool
	KeptApartBy                     Separator
	// Insufficient lists the resources of which some node has too little left.
	Insufficient []corev1.ResourceName
	// Unselected marks a pod whose node selector or affinity some node does not meet.
	Unselected bool
}

// Separator is what forbids two pods to share a node. It is worded to stand in a sentence.
type Separator string

// The separators.
const (
	ByHostPort     Separator = "a host port"
	ByAntiAffinity Separator = "required pod anti-affinity"
)

// RootUser is how a container breaks runAsNonRoot. The zero value is an image that runs as root.
type RootUser struct {
	// UserZero marks runAsUser: 0.
	UserZero bool
	// Name is the image's user, if that is no number.
	Name string
}

// Symptoms is a list of symptoms, the latest last.
type Symptoms []Symptom

// Where keeps those that pass the test.
func (all Symptoms) Where(keep func(Symptom) bool) Symptoms { return lists.Filter(all, keep) }

// Events gives them as a finding cites them.
func (all Symptoms) Events() timeline.Timeline {
	return lists.Map(all, func(s Symptom) timeline.Event { return s.Event })
}

// Symptoms lists those of the whole run: one for each warning, blocked container and failure, and those that a live release implies.
func (e Step) Symptoms() Symptoms {
	return once(e, "symptoms", func() (all Symptoms) {
		for i, event := range e.History() {
			if event.Verb == timeline.Warned || event.Verb == timeline.Waiting || event.Verb == timeline.Failed {
				symptom := symptomOf(event)
				symptom.Earlier, symptom.position = i < len(e.Earlier), i
				all = append(all, symptom)
			}
		}
		return slices.Clip(e.withImplied(all))
	})
}

// SymptomsOf lists those of an object and of what it owns.
func (e Step) SymptomsOf(object timeline.Ref) Symptoms {
	all := e.Symptoms()
	index := once(e, "symptoms by object", func() objectIndex { return indexByObject(all.Events()) })
	return lists.Map(index[object], func(position int) Symptom { return all[position] })
}

// AbsenceReports lists this step's complaints that the pods of an object lack another.
func (e Step) AbsenceReports(object, needed timeline.Ref) Symptoms {
	return e.SymptomsOf(object).Where(func(symptom Symptom) bool {
		return !symptom.Earlier && slices.Contains(symptom.Absent, manifest.Short(needed))
	})
}

// Cited lists this step's events that have one of the verbs, about the objects and what they own, for a finding's evidence.
// Implied symptoms count as warnings.
func (e Step) Cited(objects []timeline.Ref, verbs ...timeline.Verb) timeline.Timeline {
	events := e.Events
	if len(e.Implied) > 0 {
		implied := e.Symptoms().Where(func(symptom Symptom) bool { return symptom.position == len(e.History()) })
		events = slices.Concat(events, implied.Events())
		slices.SortStableFunc(events, func(a, b timeline.Event) int { return cmp.Compare(a.Seconds, b.Seconds) })
	}
	return Having(events, verbs...).About(objects...)
}

// withImplied adds the implied symptoms that no warning of this step tells already.
func (e Step) withImplied(reported Symptoms) Symptoms {
	if len(e.Implied) == 0 {
		return reported
	}
	earlier := reported.Where(func(symptom Symptom) bool { return symptom.Earlier })
	current := reported[len(earlier):]
	for _, implied := range e.Implied {
		if !slices.ContainsFunc(current, implied.isToldBy) {
			implied.position = len(e.History()) // it stands now
			current = append(current, implied)
		}
	}
	slices.SortStableFunc(current, func(a, b Symptom) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return append(earlier, current...)
}

func (s Symptom) isToldBy(other Symptom) bool {
	switch {
	case other.Verb != timeline.Warned, other.Container != s.Container, other.Object != s.Object && other.Owner != s.Object:
		return false
	case s.Probe != nil:
		return other.Probe != nil && other.Probe.Kind == s.Probe.Kind
	case s.AbsentKey != nil:
		return other.AbsentKey != nil && other.AbsentKey.Key == s.AbsentKey.Key
	}
	return len(lists.Common(s.Absent, other.Absent)) > 0
}

// The words of the kubelet and of controllers.
var (
	saysAbsent    = regexp.MustCompile(`(secret|configmap|serviceaccount|persistentvolumeclaim) "([^"]+)" not found`)
	saysAbsentKey = regexp.MustCompile(`couldn't find key (\S+) in (\w+) (?:\S+/)?(\S+)|` +
		`references non-existent (?:secret|config) key: ([\w.-]+)`)
	saysRoot          = regexp.MustCompile(`(runAsUser breaks non-root policy)|image will run as root|image has non-numeric user \((.*?)\)`)
	saysFailedProbe   = regexp.MustCompile(`^(Startup|Liveness|Readiness) probe failed`)
	saysProbeRefused  = regexp.MustCompile(`connection refused|failed to connect service`)
	saysWrongRequest  = regexp.MustCompile(`statuscode: 4\d\d|HTTP response to HTTPS client|not found`)
	saysNodeIsFailing = regexp.MustCompile(`unable to freeze|unable to apply cgroup configuration|` +
		`no space left on device|too many open files`)
)

// The words of the scheduler.
var (
	saysMoreNodes = regexp.MustCompile(`pods? anti-affinity rules|topology spread constraints(,|\.|$)|` +
		`have free ports|Insufficient (cpu|memory)|Too many pods`)
	saysOtherNodes   = regexp.MustCompile(`node affinity/selector|missing required label|Insufficient `)
	saysInsufficient = regexp.MustCompile(`Insufficient ([\w./-]*\w)`)
	saysKeptApart    = regexp.MustCompile(`anti-affinity|have free ports`)
)

// saysAbsentCommand holds the words of runc and of crun.
var saysAbsentCommand = regexp.MustCompile(
	`exec: \\?"(.+?)\\?": (?:executable file not found|stat .*no such file)|executable file ` + "`(.+?)`" + ` not found`)

func symptomOf(event timeline.Event) Symptom {
	s := Symptom{Event: event}
	waiting := state.Container{Blocked: event.Reason}
	s.BacksOff = waiting.BacksOff()
	s.PullFailed = event.Verb == timeline.Waiting && waiting.CannotPull()
	s.NodeFault = event.Verb != timeline.Warned && saysNodeIsFailing.MatchString(event.Message)
	s.FailedCreate = event.Reason == "FailedCreate"
	s.PastDeadline = event.Reason == batchv1.JobReasonDeadlineExceeded // the kubelet gives a pod the same reason
	s.UncountedPods = event.Reason == "CalculateExpectedPodCountFailed"
	switch {
	case event.Verb == timeline.Failed:
		s.readExit()
		return s
	case event.Reason == "Unhealthy":
		s.Probe = probeFailureIn(event.Message)
		return s // the rest of its message is the program's own
	case event.Reason == "FailedScheduling":
		s.Unschedulable = unschedulableIn(event.Message)
	}
	s.Absent, s.AbsentKey, s.Root = absentIn(event.Message), absentKeyIn(event.Message), rootUserIn(event.Message)
	return s
}

func (s *Symptom) readExit() {
	reason, _, _ := strings.Cut(s.Reason, ",") // the exit status follows
	exit := state.Exit{Reason: reason}
	s.OutOfMemory = exit.OutOfMemory()
	if !exit.FailedToStart() {
		return // its message is the program's own
	}
	// The limit may be too low even for runc itself.
	s.OutOfMemory = strings.Contains(s.Message, "OOM-killed")
	if match := saysAbsentCommand.FindStringSubmatch(s.Message); match != nil {
		s.AbsentCommand = cmp.Or(match[1:]...)
	}
}

func probeFailureIn(message string) *ProbeFailure {
	failure := &ProbeFailure{Refused: saysProbeRefused.MatchString(message), WrongRequest: saysWrongRequest.MatchString(message)}
	if match := saysFailedProbe.FindStringSubmatch(message); match != nil {
		failure.Kind = ProbeKind(strings.ToLower(match[1]))
	}
	return failure
}

func unschedulableIn(message string) *Unschedulable {
	separators := map[string]Separator{"anti-affinity": ByAntiAffinity, "have free ports": ByHostPort}
	insufficient := lists.Map(saysInsufficient.FindAllStringSubmatch(message, -1), func(match []string) corev1.ResourceName {
		return corev1.ResourceName(match[1])
	})
	return &Unschedulable{
		Insufficient:    lists.Unique(insufficient),
		Unselected:      strings.Contains(message, "node affinity/selector"),
		WantsMoreNodes:  saysMoreNodes.MatchString(message),
		WantsOtherNodes: saysOtherNodes.MatchString(message),
		KeptApartBy:     separators[saysKeptApart.FindString(message)],
	}
}

func absentIn(message string) (absent []timeline.Ref) {
	kinds := map[string]string{
		"secret": "Secret", "configmap": "ConfigMap", "serviceaccount": "ServiceAccount", "persistentvolumeclaim": "PersistentVolumeClaim",
	}
	for _, match := range saysAbsent.FindAllStringSubmatch(message, -1) {
		absent = append(absent, timeline.NewRef(kinds[match[1]], match[2]))
	}
	return absent
}

func absentKeyIn(message string) *AbsentKey {
	match := saysAbsentKey.FindStringSubmatch(message)
	switch {
	case match == nil:
		return nil
	case match[4] != "":
		return &AbsentKey{Key: match[4]}
	}
	return &AbsentKey{Key: match[1], Source: timeline.NewRef(match[2], match[3])}
}

func rootUserIn(message string) *RootUser {
	if match := saysRoot.FindStringSubmatch(message); match != nil {
		return &RootUser{UserZero: match[1] != "", Name: match[2]}
	}
	return nil
}

var saysLoginNeeded = lazily(`statuscode: 40[13]\b`)

// AsksForLogin holds for a probe that was answered with 401 or 403.
func (s Symptom) AsksForLogin() bool { return saysLoginNeeded().MatchString(s.Message) }
