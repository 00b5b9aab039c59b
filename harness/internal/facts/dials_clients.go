package facts

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

var (
	clientNames = []string{
		"nc", "ncat", "netcat", "telnet", "curl", "wget", "nslookup", "dig", "getent", "dockerize", "wait4x",
		"pg_isready", "psql", "mysql", "mysqladmin", "mariadb", "mariadb-admin", "redis-cli", "valkey-cli", "mongo", "mongosh",
	}
	waiterName = regexp.MustCompile(`^wait[-_]?(?:for|on)`)
	// notHosts are the databases of getent and the record types of nslookup and dig.
	notHosts = []string{"hosts", "ahosts", "ahostsv4", "a", "aaaa", "srv"}
	// jobWaiter is the name of a program or a subcommand that takes the name of a Job.
	jobWaiter = regexp.MustCompile(`(?i)wait[\w-]*job(\.sh)?$`)
)

// dialed lists the addresses that the script gives to well-known clients.
func (s *script) dialed() (found []Address) {
	for _, words := range s.statements {
		at := slices.IndexFunc(words, isClient)
		switch {
		case at >= 0:
			found = append(found, clientAddresses(path.Base(words[at]), words[at+1:])...)
		case slices.ContainsFunc(words, isBashSocket):
			found = append(found, addressesAmong(words)...)
		}
	}
	return found
}

func isClient(word string) bool {
	name := path.Base(word)
	return slices.Contains(clientNames, name) || strings.HasPrefix(name, "wait") && waiterName.MatchString(name)
}

func clientAddresses(client string, args []string) []Address {
	if found := addressesAmong(args); len(found) > 0 {
		return found
	}
	var host, port string
	switch client {
	case "mysql", "mysqladmin", "mariadb", "mariadb-admin":
		host, port = flagValue(args, "-h", "--host"), flagValue(args, "--port", "-P") // -p is the password
	case "nc", "ncat", "netcat", "telnet":
		if at := slices.IndexFunc(args, bareHost.MatchString); at >= 0 && at+1 < len(args) {
			host, port = args[at], args[at+1]
		}
	case "nslookup", "dig", "getent":
		host, _ = lists.First(args, func(arg string) bool { return bareHost.MatchString(arg) && !slices.Contains(notHosts, arg) })
	default:
		host, port = flagValue(args, "-h", "--host"), flagValue(args, "--port", "-P", "-p")
	}
	found, ok := matchAddress(host, bareHost)
	if !ok {
		return nil
	}
	return []Address{{found.Host, portNumber(port)}}
}

func flagValue(args []string, names ...string) string {
	for _, name := range names {
		if at := slices.Index(args, name); at >= 0 && at+1 < len(args) {
			return args[at+1]
		}
	}
	return ""
}

// Query is an object, or a kind of objects, that a script asks the API server about.
type Query struct{ Resource, Name string }

func (q Query) String() string { return strings.TrimSuffix(q.Resource+"/"+q.Name, "/") }

// job is the name of the Job that is asked for, if any.
func (q Query) job() (name string, ok bool) {
	resource := strings.TrimSuffix(strings.ToLower(q.Resource), ".batch")
	return q.Name, (resource == "job" || resource == "jobs") && bareHost.MatchString(q.Name)
}

// queries lists what the script reads in its own namespace, with kubectl or with k8s-wait-for.
func (s *script) queries(namespace string) (found []Query) {
	for _, words := range s.statements {
		if cmp.Or(flagValue(words, "-n", "--namespace"), namespace) != namespace || flagValue(words, "--kubeconfig", "--raw") != "" {
			continue
		}
		if len(words) > 1 && slices.Contains([]string{"job", "job-wr", "job-we"}, words[0]) {
			found = append(found, Query{"job", words[1]})
		}
		at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "kubectl" })
		if at < 0 {
			continue
		}
		if operands := operandsOf(words[at+1:]); len(operands) > 1 && (operands[0] == "get" || operands[0] == "wait") {
			resource, name, _ := strings.Cut(strings.Join(operands[1:min(3, len(operands))], "/"), "/")
			name, _, _ = strings.Cut(name, "/")
			found = append(found, Query{resource, name})
		}
	}
	return found
}

// kubectlValues counts the words that follow a flag. An = splits words, so condition=complete is two.
var kubectlValues = map[string]int{"-n": 1, "--namespace": 1, "--timeout": 1, "--request-timeout": 1, "-o": 1, "--output": 1, "--for": 2}

// operandsOf leaves out kubectl's flags and their values.
func operandsOf(args []string) (operands []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-l", arg == "--selector", strings.ContainsAny(arg, "<>{"):
			return operands
		case arg[0] == '-':
			i += kubectlValues[arg]
		default:
			operands = append(operands, arg)
		}
	}
	return operands
}

// AwaitedJobs lists the names of the Jobs that the program asks for, or gives to a command that waits for one.
func (p *Program) AwaitedJobs() (names []string) {
	for _, query := range p.Queries {
		if name, ok := query.job(); ok {
			names = append(names, name)
		}
	}
	isWaiter := func(word string) bool {
		return strings.Contains(strings.ToLower(word), "job") && jobWaiter.MatchString(word)
	}
	for _, words := range p.script.statements {
		if at := slices.IndexFunc(words, isWaiter); at >= 0 && at+1 < len(words) && bareHost.MatchString(words[at+1]) {
			names = append(names, words[at+1])
		}
	}
	return names
}
