package waits

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	retryWords = regexp.MustCompile(`\b(?:until|while|dockerize|wait4x)\s|\bwait[-_]?(?:for|on)|--retry\b|\bfor \w+ in\b|\bkubectl\b.* wait\b`)
	clientName = regexp.MustCompile(`^(?:nc|ncat|netcat|telnet|curl|wget|nslookup|dig|getent|pg_isready|psql|mysql(?:admin)?|mariadb(?:-admin)?|` +
		`(?:redis|valkey)-cli|mongo(?:sh)?|dockerize|wait4x|wait[-_]?(?:for|on).*)$`)

	bareHost    = regexp.MustCompile(`^(?P<host>[a-z](?:[a-z0-9.-]*[a-z0-9.])?|` + ipPattern + `)$`)
	addressWord = compileAll(
		`^[\w+:]+://(?:[^/]*@)?`+hostPattern+`(?::`+portPattern+`)?(?:[/?]|$)`,
		`^(?P<host>[a-z][a-z0-9.-]*|`+ipPattern+`):`+portPattern+`(?:/|$)`,
		`/dev/tcp/`+hostPattern+`/`+portPattern,
	)
	hostVariable = regexp.MustCompile(`(?i)^(.*?)(?:HOST|HOSTNAME|ADDR|ADDRESS|SERVER|SERVICE|ENDPOINT)$`)
	hostSetting  = regexp.MustCompile(`(?i)host(?:name)?["']?\s*[:= ]\s*["']?` + hostPattern + `["',]*(?:\s|$)`)
)

// statements splits the script into the words of each command, without comments and without what it only prints.
func (s spec) statements() [][]string {
	var statements [][]string
	for _, statement := range strings.FieldsFunc(strings.ReplaceAll(s.script, "\\\n", " "), endsStatement) {
		words := splitWords(statement)
		if at := slices.IndexFunc(words, func(word string) bool { return word == "echo" || word == "printf" || word[0] == '#' }); at >= 0 {
			words = words[:at]
		}
		statements = append(statements, words)
	}
	return statements
}

func endsStatement(r rune) bool { return strings.ContainsRune(";\n&|`", r) }

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'=,()", r) })
}

// retries reports whether the script tries something again and again.
func (s spec) retries() bool { return retryWords.MatchString(s.script) }

// dialed lists the addresses that the script gives to well-known clients.
func (s spec) dialed() []address {
	var found []address
	for _, words := range s.statements() {
		at := slices.IndexFunc(words, func(word string) bool { return clientName.MatchString(path.Base(word)) })
		switch {
		case at >= 0:
			found = append(found, clientAddresses(path.Base(words[at]), words[at+1:])...)
		case slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "/dev/tcp/") }):
			found = append(found, addressesAmong(words)...)
		}
	}
	return found
}

func clientAddresses(client string, args []string) []address {
	if found := addressesAmong(args); len(found) > 0 {
		return found
	}
	host, port := flagValue(args, "-h", "--host"), flagValue(args, "--port", "-P", "-p")
	switch client {
	case "mysql", "mysqladmin", "mariadb", "mariadb-admin":
		port = flagValue(args, "--port", "-P") // -p is the password
	case "nc", "ncat", "netcat", "telnet":
		host, port = "", ""
		if at := slices.IndexFunc(args, bareHost.MatchString); at >= 0 && at+1 < len(args) {
			host, port = args[at], args[at+1]
		}
	case "nslookup", "dig", "getent":
		host = ""
		if at := slices.IndexFunc(args, func(arg string) bool { return bareHost.MatchString(arg) && !slices.Contains(notHosts, arg) }); at >= 0 {
			host = args[at]
		}
	}
	found, ok := matchAddress(bareHost, host)
	if !ok {
		return nil
	}
	found.port = portNumber(port)
	return []address{found}
}

// notHosts are the databases of getent and the record types of nslookup and dig.
var notHosts = []string{"hosts", "ahosts", "ahostsv4", "a", "aaaa", "srv"}

func flagValue(args []string, names ...string) string {
	for _, name := range names {
		if at := slices.Index(args, name); at >= 0 && at+1 < len(args) {
			return args[at+1]
		}
	}
	return ""
}

// addressesAmong lists the words that are URLs, or hosts with ports.
func addressesAmong(words []string) []address {
	var found []address
	for _, word := range words {
		if !strings.Contains(word, ":") && !strings.Contains(word, "/dev/tcp/") {
			continue
		}
		for _, pattern := range addressWord {
			if a, ok := matchAddress(pattern, word); ok {
				scheme, _, _ := strings.Cut(word, "://")
				a.port = cmp.Or(a.port, map[string]int32{"http": 80, "https": 443}[scheme])
				found = append(found, a)
				break
			}
		}
	}
	return found
}

// mentioned lists every address that the container is told of. It may never dial them.
func (s spec) mentioned() []address {
	found := slices.Concat(s.dialed(), addressesAmong(slices.Concat(s.statements()...)))
	for _, name := range slices.Sorted(maps.Keys(s.env)) {
		found = append(found, s.addressesOf(name)...)
	}
	for _, file := range s.files {
		found = append(found, addressesAmong(splitWords(file))...)
		for _, setting := range hostSetting.FindAllString(file, -1) {
			a, _ := matchAddress(hostSetting, setting)
			found = append(found, a)
		}
	}
	return found
}

// addressesOf lists those in a variable.
func (s spec) addressesOf(name string) []address {
	found := addressesAmong(splitWords(s.env[name]))
	if a, ok := matchAddress(bareHost, s.env[name]); ok && hostVariable.MatchString(name) {
		a.port = portNumber(s.env[hostVariable.FindStringSubmatch(name)[1]+"PORT"])
		found = append(found, a)
	}
	return found
}
