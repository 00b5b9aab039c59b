package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Complaint is what the end of a container's log says is wrong.
type Complaint struct {
	Kind ComplaintKind
	// Line shows the complaint. It is the last line if there is none.
	Line string
	// Address has no host if the log names none.
	Address Address
}

// ComplaintKind is what a program complains of.
type ComplaintKind int

// The kinds, in the order in which a line is tried.
const (
	NoComplaint ComplaintKind = iota
	RequestForbidden
	FileMissing
	HostUnknown
	VirtualHostRefused
	LoginRefused
	ConnectionTimedOut
	ConnectionRefused
	PeerUnreachable
	StillWaiting // a script's own "waiting for ...", which may be about anything
)

// ofNetwork reports whether the program failed to reach a peer.
func (k ComplaintKind) ofNetwork() bool {
	return k == HostUnknown || k == ConnectionTimedOut || k == ConnectionRefused || k == PeerUnreachable
}

// Denial is the API server's refusal of a ServiceAccount's request.
type Denial struct {
	Account, Verb, Resource, Group string
	ClusterWide                    bool
}

// Denial is the refusal that the complaint quotes, if any.
func (c Complaint) Denial() (Denial, bool) {
	match := complaintWords[RequestForbidden].FindStringSubmatch(c.Line)
	if match == nil {
		return Denial{}, false
	}
	clusterWide := strings.Contains(c.Line, "at the cluster scope")
	return Denial{Account: match[1], Verb: match[2], Resource: match[3], Group: match[4], ClusterWide: clusterWide}, true
}

// names reports whether the complaint's line holds a name as a word of its own.
func (c Complaint) names(name string) bool { return hasWord(c.Line, name) }

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

const maybePort = `(?::` + portPattern + `)?`

// These hold the words of Kubernetes, Go, Java, Node.js, Python, BusyBox, curl, wget, nc, libpq, MySQL, Redis and RabbitMQ.
var (
	complaintWords = []*regexp.Regexp{
		RequestForbidden: anyOf(`serviceaccount:[\w-]+:([\w.-]+)\\*" cannot (\w+) resource \\*"([\w/]+)\\*" in API group \\*"([\w.-]*)`),
		FileMissing:      anyOf(`(?i)no such file|ENOENT|FileNotFound|(?:find|for|open) file\b|file not found`),
		HostUnknown: anyOf(`no such host|bad address '|can't resolve '\w|NXDOMAIN|ENOTFOUND|EAI_AGAIN|UnknownHostException`,
			// systemd-resolved answers SERVFAIL, not NXDOMAIN, for a name with no dot.
			`lookup [\w-]+(?: on \S+)?: server misbehaving|can't find [\w-]+\.?: SERVFAIL|\[Errno -3\]|getaddrinfo.*: Try again`,
			`(?i)(?:could not|couldn't|unable to) resolve host|could not translate host name|unknown (?:MySQL )?(?:server )?host`,
			`host lookup failed|name or service not known|name does not resolve|failure in name resolution`,
			`no address associated with hostname`),
		VirtualHostRefused: anyOf(`NOT_ALLOWED|no access to this vhost`),
		LoginRefused:       anyOf(`ACCESS_REFUSED|WRONGPASS|NOAUTH|(?i:authentication failed|access denied for user|no password supplied)`),
		ConnectionTimedOut: anyOf(`(?i)timed out|ETIMEDOUT|i/o timeout|timeout (?:expired|exceeded|was reached)`,
			`Connect\w*Timeout(?:Error|Exception)`),
		ConnectionRefused: anyOf(`(?i)connection (?:to \S+ )?refused|ECONNREFUSED|connect call failed`),
		PeerUnreachable: anyOf(`(?i) - no response|no route to host|EHOSTUNREACH|server misbehaving`,
			`(?:could not|couldn't|can't|cannot|unable to|failed to) connect`),
		StillWaiting: anyOf(`(?i)\bwaiting\b|\bretrying\b|\bunavailable\b|\bnot (?:yet )?(?:ready|up|available|reachable)\b`),
	}
	// addressWords are tried in order, since a line may also hold the address of the DNS server or of a source file.
	addressWords = []*regexp.Regexp{
		anyOf(`lookup ` + hostPattern + `(?: on \S+)?: `),
		anyOf(`(?:bad address|can't resolve|resolve host(?:name| address)?:?|translate host name|for host|server host|Failed to resolve) ` +
			`\\?['"‘]?` + hostPattern + maybePort),
		anyOf(`(?:can't find|ENOTFOUND|EAI_AGAIN|UnknownHostException:) ` + hostPattern),
		anyOf(hostPattern + `: forward host lookup`),
		anyOf(hostPattern + `:` + portPattern + ` - no response`),
		anyOf(`host='` + hostPattern + `', port=` + portPattern),
		anyOf(`\('` + hostPattern + `', ` + portPattern),
		anyOf(`(?:server at|onnect to) \\?"?` + hostPattern + `\\?"?(?: \(\S+\))?,? port ` + portPattern),
		anyOf(`server on '` + hostPattern + maybePort),
		anyOf(`(?:dial tcp|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|(?i:connect(?:ing|ion)? to(?: \w+ at| host)?|refused:|waiting for)) ` +
			hostPattern + `(?:/[\d.]+)?:` + portPattern),
		anyOf(`(?P<host>` + ipPattern + `)\)?` + maybePort),
		anyOf(`://(?:[^\s/@]*@)?` + hostPattern + maybePort),
	}
	// hostAndPort is too weak to name a peer: errno:111 fits it.
	hostAndPort = anyOf(`(?i)(?:^|[\s"'/@=])(?P<host>[a-z][\w-]*|[a-z][\w-]*(?:\.[\w-]+){2,}):\d{2,5}\b`)
	// peerWords are any talk of another host, and apiPath that of the API server.
	peerWords = anyOf(`(?i)resol|lookup|look up|host|bad address|can't find|getaddrinfo|not known`,
		`connect|refused|no response|unreachable|timed? ?out|wait|retry`)
	apiPath         = anyOf(`/apis?/[\w.]+/`)
	otherFaultWords = anyOf(`(?i)forbidden|denied|authentication failed|no such file|syntax error`)
	// progressWords show that a program has got past whatever it complained of before.
	progressWords = anyOf(`(?i)\b(?:connected|connection established|listening on|accepting connections|is (?:up|ready)|succeeded)\b`,
		`^resolved\b`)
	stackFrame   = anyOf(`^(?:\s+(?:at |File "|\.\.\. \d+ |/|\w+: |[\^~]+$)|\s*[\]}]*$|goroutine \d+ |Node\.js v|[\w./*()-]+\(.*\)$)`)
	searchedName = anyOf(`server can't find ([\w.-]+): NXDOMAIN`)
	jobNotFound  = anyOf(`jobs\.batch \\?"([\w.-]+)\\?" not found`)
)

func kindOfLine(line string) ComplaintKind {
	for kind := RequestForbidden; kind <= StillWaiting; kind++ {
		if complaintWords[kind].MatchString(line) {
			return kind
		}
	}
	return NoComplaint
}

func addressIn(line string) Address {
	found, _ := matchAddress(line, addressWords...)
	return found
}

// Log is the end of a container's log.
type Log struct {
	text string
	// recent holds the lines that still count, the latest first, without stack traces.
	recent []Complaint
}

// How many lines count. A program that has ended may have followed its error with advice, and one that runs on may have got past it.
const (
	recentLines  = 8
	runningLines = 4
)

func readLog(text string) Log {
	log := Log{text: strings.TrimSpace(text)}
	for _, line := range slices.Backward(strings.Split(log.text, "\n")) {
		kind := kindOfLine(line)
		if kind == NoComplaint && stackFrame.MatchString(line) {
			continue
		}
		if len(log.recent) == recentLines || kind == NoComplaint && progressWords.MatchString(line) {
			break
		}
		log.recent = append(log.recent, Complaint{Kind: kind, Line: line})
	}
	return log
}

// LogOf is the latest log in this step of a container of an object's pods.
func (s Step) LogOf(owner timeline.Ref, container string) Log {
	for _, event := range slices.Backward(s.Events.About(owner)) {
		if event.Verb == timeline.Logged && event.Container == container {
			return readLog(event.Message)
		}
	}
	return Log{}
}

// complaint reads at most so many lines.
func (l Log) complaint(lines int) Complaint {
	found := Complaint{Line: l.text[strings.LastIndexByte(l.text, '\n')+1:]}
	for _, said := range l.recent[:min(lines, len(l.recent))] {
		switch {
		case said.Kind == NoComplaint:
		case found.Kind == NoComplaint, found.Kind == StillWaiting && said.Kind != StillWaiting:
			// "Waiting" gives way to an earlier line that says why.
			said.Address = cmp.Or(addressIn(said.Line), found.Address)
			found = said
		case found.Address.Host == "" && found.Kind.ofNetwork() && said.Kind.ofNetwork():
			// The innermost cause of an exception often lacks the address.
			found.Address = addressIn(said.Line)
		}
	}
	if searchedName.MatchString(found.Line) {
		found.Address.Host = l.withoutSearchDomain(found.Address.Host)
	}
	return found
}

// withoutSearchDomain gives the name that nslookup was asked for. BusyBox's reports each search domain that it tries, in any order.
func (l Log) withoutSearchDomain(host string) string {
	labels := strings.Split(host, ".")
	for _, match := range searchedName.FindAllStringSubmatch(l.text, -1) {
		other, shared := strings.Split(match[1], "."), 0
		for shared < min(len(labels), len(other)) && labels[shared] == other[shared] {
			shared++
		}
		if shared > 0 {
			labels = labels[:shared]
		}
	}
	return strings.Join(labels, ".")
}

// ShowsOtherFault reports whether the program got an answer, or never tried to connect.
func (l Log) ShowsOtherFault() bool {
	return slices.ContainsFunc(l.recent, func(said Complaint) bool { return otherFaultWords.MatchString(said.Line) })
}

// bearing is what a log says to the suspicion that a container waits for a certain Service.
type bearing int

// The bearings, from the one that speaks most against it.
const (
	pointsElsewhere bearing = iota // at another host, or another kind of fault
	namesNoPeer
	namesSomePeer
	namesTheService
)

// bearingOn gives the line that decides, if it speaks of a peer. Given says that the container is told the Service's address.
func (l Log) bearingOn(service *Service, given bool) (found bearing, line string) {
	found = namesNoPeer
	for _, said := range l.recent {
		peer := addressIn(said.Line)
		// An IP address says nothing of a name.
		if peer.Host == "" || peer.IsIP() {
			peer, _ = matchAddress(said.Line, hostAndPort)
		}
		if searchedName.MatchString(said.Line) {
			peer.Host = l.withoutSearchDomain(peer.Host)
		}
		switch {
		case otherFaultWords.MatchString(said.Line):
			return pointsElsewhere, ""
		case !said.Kind.ofNetwork() && said.Kind != StillWaiting && !peerWords.MatchString(said.Line):
		case service.hasHost(peer.Host), given && slices.ContainsFunc(distinctNames(said.Line), service.hasHost):
			return namesTheService, said.Line
		case peer.Host != "", apiPath.MatchString(said.Line):
			return pointsElsewhere, ""
		case line == "":
			found, line = namesSomePeer, said.Line
		}
	}
	return found, line
}
