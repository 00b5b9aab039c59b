package waits

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/internal/analysis/state"
	"github.com/seatrial/seatrial/harness/timeline"
)

// gate is an init container that keeps its pod from starting.
type gate struct {
	pod       state.Object
	container state.Container
	cause     gateCause
	// line is the one of its log that shows the cause, and match what the cause's pattern found there.
	line  string
	match []string
}

type gateCause int

const (
	otherCause gateCause = iota
	forbidden
	noSuchHost
	silentAddress
	refusedByPeer
)

// These hold the words of Kubernetes, Go, BusyBox, curl, Node.js, libpq, MySQL, Redis and RabbitMQ.
var (
	forbiddenWords  = regexp.MustCompile(`serviceaccount:[\w-]+:([\w.-]+)\\?" cannot (\w+) resource \\?"([\w/]+)\\?" in API group \\?"([\w.-]*)`)
	noSuchHostWords = regexp.MustCompile(`lookup ([\w.-]+)(?: on \S+)?: no such host|` +
		`(?:bad address|can't resolve|can't find|Could not resolve host:|ENOTFOUND|could not translate host name) ['"]?([\w.-]+)`)
	silentWords  = regexp.MustCompile(`(?i)(\d+\.\d+\.\d+\.\d+).*(?:timeout|timed out)|ETIMEDOUT (\d+\.\d+\.\d+\.\d+)`)
	refusalWords = regexp.MustCompile(`(?i)(NOT_ALLOWED|no access to this vhost)|` +
		`(ACCESS_REFUSED|WRONGPASS|NOAUTH|authentication failed|access denied for user)|(connection refused)`)
)

func gates(e evidence.Evidence) []gate {
	var gates []gate
	for _, pod := range e.UnreadyPods() {
		at := slices.IndexFunc(pod.Pod.Containers, func(c state.Container) bool { return c.Init && (c.Exit == nil || c.Exit.Code != 0) })
		if at < 0 || !pod.Pod.Containers[at].HasStarted() {
			continue
		}
		g := gate{pod: pod, container: pod.Pod.Containers[at]}
		if logs := e.ContainerEvents(pod.Ref, g.container.Name, timeline.Logged); len(logs) > 0 {
			g.read(logs[len(logs)-1].Message)
		}
		gates = append(gates, g)
	}
	return gates
}

// read takes the cause from the last lines alone: a gate may have got past an earlier one.
func (g *gate) read(log string) {
	const recent = 4
	patterns := []*regexp.Regexp{forbidden: forbiddenWords, noSuchHost: noSuchHostWords, silentAddress: silentWords, refusedByPeer: refusalWords}
	lines := strings.Split(strings.TrimSpace(log), "\n")
	g.line = lines[len(lines)-1]
	for _, line := range slices.Backward(lines[max(0, len(lines)-recent):]) {
		for cause := forbidden; cause <= refusedByPeer; cause++ {
			if match := patterns[cause].FindStringSubmatch(line); match != nil {
				g.cause, g.line, g.match = cause, line, match[1:]
				return
			}
		}
	}
}

// SilentAddresses lists those on which a blocked init container has timed out.
func SilentAddresses(e evidence.Evidence) []string {
	var addresses []string
	for _, g := range gates(e) {
		if g.cause == silentAddress {
			addresses = append(addresses, cmp.Or(g.match...))
		}
	}
	return addresses
}

// gatesWith makes a rule's search out of what it has to say of one gate.
func gatesWith(cause gateCause, explain func(evidence.Evidence, gate, rules.Finding) rules.Finding) func(evidence.Evidence) []rules.Finding {
	return func(e evidence.Evidence) []rules.Finding {
		var found []rules.Finding
		for _, g := range gates(e) {
			if g.cause == silentAddress && !slices.Contains(e.Unassigned, cmp.Or(g.match...)) {
				g.cause = otherCause
			}
			if g.cause != cause {
				continue
			}
			f := rules.About(g.pod.Subject()).Blocking().Quoting(g.line).
				Say("%s is held up by its init container %s.", e.At(g.pod.Subject()), g.container.Name)
			found = append(found, explain(e, g, f))
		}
		return found
	}
}

const gateEngines = "All. Each waits, or reports success if told not to."
