package waits

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// symptom is what the end of a container's log complains of.
type symptom struct {
	kind symptomKind
	// line shows the complaint. It is the last line if there is none.
	line string
	// address has no host if the line names none.
	address address
}

type symptomKind int

// These are in the order in which a line is tried.
const (
	noSymptom symptomKind = iota
	forbiddenRequest
	missingFile
	unknownHost
	refusedVirtualHost
	refusedLogin
	timedOut
	refusedConnection
	unreachable
	// stillWaiting is a script's own "waiting for ...", which may be about anything.
	stillWaiting
)

// ofNetwork reports whether the container failed to reach a peer.
func (k symptomKind) ofNetwork() bool {
	return k == unknownHost || k == timedOut || k == refusedConnection || k == unreachable
}

const (
	hostPattern = `(?P<host>\[?::1\]?|[a-zA-Z0-9][\w.-]*)`
	portPattern = `(?P<port>\d{1,5})\b`
	ipPattern   = `\d{1,3}(?:\.\d{1,3}){3}`
)

// These hold the words of Kubernetes, Go, Java, Node.js, Python, BusyBox, curl, wget, nc, libpq, MySQL, Redis and RabbitMQ.
var (
	forbiddenWords = regexp.MustCompile(`serviceaccount:[\w-]+:([\w.-]+)\\*" cannot (\w+) resource \\*"([\w/]+)\\*" in API group \\*"([\w.-]*)`)

	symptomWords = []*regexp.Regexp{
		forbiddenRequest: forbiddenWords,
		missingFile:      regexp.MustCompile(`(?i)no such file|ENOENT|FileNotFound|(?:find|for|open) file\b|file not found`),
		// systemd-resolved answers SERVFAIL, not NXDOMAIN, for a name with no dot.
		unknownHost: regexp.MustCompile(`no such host|bad address '|can't resolve '\w|NXDOMAIN|ENOTFOUND|EAI_AGAIN|UnknownHostException|` +
			`lookup [\w-]+(?: on \S+)?: server misbehaving|can't find [\w-]+\.?: SERVFAIL|\[Errno -3\]|getaddrinfo.*: Try again|` +
			`(?i:(?:could not|couldn't|unable to) resolve host|could not translate host name|unknown (?:MySQL )?(?:server )?host|host lookup failed|` +
			`name or service not known|name does not resolve|failure in name resolution|no address associated with hostname)`),
		refusedVirtualHost: regexp.MustCompile(`NOT_ALLOWED|no access to this vhost`),
		refusedLogin:       regexp.MustCompile(`ACCESS_REFUSED|WRONGPASS|NOAUTH|(?i:authentication failed|access denied for user)`),
		timedOut:           regexp.MustCompile(`(?i)timed out|ETIMEDOUT|i/o timeout|timeout (?:expired|exceeded|was reached)|Connect\w*Timeout(?:Error|Exception)`),
		refusedConnection:  regexp.MustCompile(`(?i)connection (?:to \S+ )?refused|ECONNREFUSED|connect call failed`),
		unreachable: regexp.MustCompile(`(?i) - no response|no route to host|EHOSTUNREACH|server misbehaving|` +
			`(?:could not|couldn't|can't|cannot|unable to|failed to) connect`),
		stillWaiting: regexp.MustCompile(`(?i)\bwaiting\b|\bretrying\b|\bunavailable\b|\bnot (?:yet )?(?:ready|up|available|reachable)\b`),
	}

	// addressWords are tried in order, since a line may also hold the address of the DNS server or of a source file.
	addressWords = compileAll(
		`lookup `+hostPattern+`(?: on \S+)?: `,
		`(?:bad address|can't resolve|resolve host(?:name| address)?:?|translate host name|for host|server host|Failed to resolve) \\?['"‘]?`+hostPattern+`(?::`+portPattern+`)?`,
		`(?:can't find|ENOTFOUND|EAI_AGAIN|UnknownHostException:) `+hostPattern,
		hostPattern+`: forward host lookup`,
		hostPattern+`:`+portPattern+` - no response`,
		`host='`+hostPattern+`', port=`+portPattern,
		`\('`+hostPattern+`', `+portPattern,
		`(?:server at|onnect to) \\?"?`+hostPattern+`\\?"?(?: \(\S+\))?,? port `+portPattern,
		`server on '`+hostPattern+`(?::`+portPattern+`)?`,
		`(?:dial tcp|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|(?i:connect(?:ing|ion)? to(?: \w+ at| host)?|refused:|waiting for)) `+hostPattern+`(?:/[\d.]+)?:`+portPattern,
		`(?P<host>`+ipPattern+`)\)?(?::`+portPattern+`)?`,
		`://(?:[^\s/@]*@)?`+hostPattern+`(?::`+portPattern+`)?`,
	)

	searched = regexp.MustCompile(`server can't find ([\w.-]+): NXDOMAIN`)
	// progressWords show that the container has got past whatever it complained of before.
	progressWords = regexp.MustCompile(`(?i)\b(?:connected|connection established|listening on|accepting connections|is (?:up|ready)|succeeded)\b`)
	stackFrame    = regexp.MustCompile(`^(?:\s+(?:at |File "|\.\.\. \d+ |/|\w+: |[\^~]+$)|\s*[\]}]*$|goroutine \d+ |Node\.js v|[\w./*()-]+\(.*\)$)`)
)

func compileAll(patterns ...string) []*regexp.Regexp {
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		compiled[i] = regexp.MustCompile(pattern)
	}
	return compiled
}

func readLog(log string) symptom {
	found := lastSymptom(log)
	if searched.MatchString(found.line) {
		found.address.host = withoutSearchDomain(found.address.host, log)
	}
	return found
}

// withoutSearchDomain gives the name that nslookup was asked for. BusyBox's reports each search domain that it tries, in any order.
func withoutSearchDomain(host, log string) string {
	labels := strings.Split(host, ".")
	for _, match := range searched.FindAllStringSubmatch(log, -1) {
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

// lastSymptom reads the last lines alone, stack traces aside: a container may have got past an earlier fault.
func lastSymptom(log string) symptom {
	const recent = 4
	lines := strings.Split(strings.TrimSpace(log), "\n")
	found := symptom{line: lines[len(lines)-1]}
	lines = slices.DeleteFunc(lines, func(line string) bool { return stackFrame.MatchString(line) && kindOf(line) == noSymptom })
	for _, line := range slices.Backward(lines[max(0, len(lines)-recent):]) {
		switch kind := kindOf(line); {
		case kind == noSymptom && progressWords.MatchString(line):
			return found
		case kind == noSymptom:
		case found.kind == noSymptom, found.kind == stillWaiting && kind != stillWaiting:
			// "Waiting" gives way to an earlier line that says why.
			found = symptom{kind, line, cmp.Or(addressIn(line), found.address)}
		case found.address.host == "" && found.kind.ofNetwork() && kind.ofNetwork():
			// The innermost cause of an exception often lacks the address.
			found.address = addressIn(line)
		}
	}
	return found
}

func kindOf(line string) symptomKind {
	for kind := forbiddenRequest; kind <= stillWaiting; kind++ {
		if symptomWords[kind].MatchString(line) {
			return kind
		}
	}
	return noSymptom
}

func addressIn(line string) address {
	for _, words := range addressWords {
		if found, ok := matchAddress(words, line); ok {
			return found
		}
	}
	return address{}
}

// hasWord reports whether a text holds a name, and not only as part of a longer one.
func hasWord(text, name string) bool {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r != '-' && r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return slices.ContainsFunc(words, func(word string) bool { return strings.TrimRight(word, ".") == name })
}
