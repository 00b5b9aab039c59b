package hooks

import (
	"net"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/timeline"
)

var (
	// unreachableWords are how clients say that they cannot reach a host.
	unreachableWords = regexp.MustCompile(`(?i)resol|lookup|look up|host|bad address|can't find|NXDOMAIN|ENOTFOUND|EAI_AGAIN|getaddrinfo|not known|` +
		`connect|refused|no response|unreachable|unavailable|timed? ?out|wait|retry|not (yet )?(ready|up|available)`)
	// otherFaultWords show that a program got an answer, or never tried to connect.
	otherFaultWords = regexp.MustCompile(`(?i)forbidden|denied|authentication failed|no such file|syntax error`)
	apiServerWords  = regexp.MustCompile(`/apis?/[\w.]+/`)
	// loggedHost finds the host in a client's complaint.
	loggedHost = regexp.MustCompile(`(?i)(?:lookup|bad address|resolve host:?|host name|ENOTFOUND|EAI_AGAIN|UnknownHostException:) \\?['"]?([\w.-]+)|` +
		`(?:^|[\s"'/@=])([a-z][\w-]*|[\w-]+(?:\.[\w-]+){2,}):\d{2,5}\b`)
)

// hostIn is the host that a line complains of. An IP address says nothing of a name, so it gives none.
func hostIn(line string) string {
	for _, match := range loggedHost.FindAllStringSubmatch(line, -1) {
		if host := match[1] + match[2]; net.ParseIP(host) == nil {
			return strings.TrimSuffix(host, ".")
		}
	}
	return ""
}

// lastLines is the end of a container's latest log. It may have got past what the earlier lines show.
func lastLines(events timeline.Timeline) []string {
	const recent = 8
	logs := facts.Having(events, timeline.Logged)
	if len(logs) == 0 {
		return nil
	}
	lines := strings.Split(strings.TrimSpace(logs[len(logs)-1].Message), "\n")
	return lines[max(0, len(lines)-recent):]
}
