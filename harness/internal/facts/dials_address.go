package facts

import (
	"cmp"
	"iter"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Address is what a container dials. Its port is zero if that is not known.
type Address struct {
	Host string
	Port int32
}

func (a Address) String() string {
	if a.Port == 0 {
		return a.Host
	}
	return a.Host + ":" + strconv.Itoa(int(a.Port))
}

// IsIP reports whether the host is an IP address, and no name.
func (a Address) IsIP() bool {
	_, err := netip.ParseAddr(a.Host)
	return err == nil
}

// labels splits the host at its dots, without the cluster's domain.
func (a Address) labels() []string {
	return strings.Split(strings.TrimSuffix(strings.TrimSuffix(a.Host, ".cluster.local"), ".svc"), ".")
}

// Name is the first label of the host, which is a Service's name.
func (a Address) Name() string { return a.labels()[0] }

// IsOfCluster reports whether the host is written as a name of the cluster's DNS.
func (a Address) IsOfCluster() bool { return strings.Contains(a.Host, ".svc") }

// IsLocalTo reports whether only a Service of that namespace could have the name.
func (a Address) IsLocalTo(namespace string) bool {
	labels := a.labels()
	return a.Host != "" && !a.IsIP() && (len(labels) == 1 || len(labels) == 2 && labels[1] == namespace)
}

// IsLoopback reports whether the address leads back to the pod that dials it.
func (a Address) IsLoopback() bool {
	if ip, err := netip.ParseAddr(a.Host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return a.Name() == "localhost"
}

const (
	hostPattern = `(?P<host>\[?::1\]?|[a-zA-Z0-9][\w.-]*)`
	portPattern = `(?P<port>\d{1,5})\b`
	ipPattern   = `\d{1,3}(?:\.\d{1,3}){3}`
)

var (
	bareHost     = regexp.MustCompile(`^(?P<host>[a-z](?:[a-z0-9.-]*[a-z0-9.])?|` + ipPattern + `)$`)
	addressForms = []*regexp.Regexp{
		regexp.MustCompile(`^[\w+:]+://(?:[^/]*@)?` + hostPattern + `(?::` + portPattern + `)?(?:[/?]|$)`),
		regexp.MustCompile(`^(?P<host>[a-z][a-z0-9.-]*|` + ipPattern + `):` + portPattern + `(?:/|$)`),
		regexp.MustCompile(`/dev/tcp/` + hostPattern + `/` + portPattern),
	}
	urlLogin    = regexp.MustCompile(`://[^\s/@"']*@`)
	schemePorts = map[string]int32{"http": 80, "https": 443}
)

// matchAddress reads the groups named host and port of the first pattern that matches.
func matchAddress(text string, patterns ...*regexp.Regexp) (Address, bool) {
	for _, pattern := range patterns {
		match := pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		found := Address{Host: strings.ToLower(strings.Trim(match[pattern.SubexpIndex("host")], "[]."))}
		if at := pattern.SubexpIndex("port"); at >= 0 {
			found.Port = portNumber(match[at])
		}
		return found, true
	}
	return Address{}, false
}

// portNumber is zero for a text that is none.
func portNumber(text string) int32 {
	number, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int32(number)
}

// addressesAmong lists the words that are URLs, or hosts with ports.
func addressesAmong(words []string) (found []Address) {
	for _, word := range words {
		if !strings.Contains(word, ":") && !isBashSocket(word) {
			continue
		}
		if address, ok := matchAddress(word, addressForms...); ok {
			scheme, _, _ := strings.Cut(word, "://")
			address.Port = cmp.Or(address.Port, schemePorts[scheme])
			found = append(found, address)
		}
	}
	return found
}

func isBashSocket(word string) bool { return strings.Contains(word, "/dev/tcp/") }

// splitWords cuts a text where an address, a flag or its value could begin. It drops a URL's login, which may hold any of those signs.
func splitWords(text string) []string {
	if strings.Contains(text, "@") {
		text = urlLogin.ReplaceAllLiteralString(text, "://")
	}
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'=,()", r) })
}

// namesIn yields each word of a text that could be the name of a host or an object, with its offset.
func namesIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(text); start++ {
			if !isWordByte(text[start]) {
				continue
			}
			end := start
			for end < len(text) && (isWordByte(text[end]) || text[end] == '.' || text[end] == '-') {
				end++
			}
			if !yield(start, strings.TrimRight(text[start:end], ".")) {
				return
			}
			start = end
		}
	}
}

func distinctNames(text string) (names []string) {
	for _, name := range namesIn(text) {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_'
}

// hasWord reports whether a text holds a name, and not only as part of a longer one.
func hasWord(text, name string) bool {
	for _, word := range namesIn(text) {
		if word == name {
			return true
		}
	}
	return false
}
