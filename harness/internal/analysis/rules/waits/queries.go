package waits

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// query is an object, or a kind of objects, that a script asks the API server about.
type query struct{ resource, name string }

// queries lists what the script reads in its own namespace, with kubectl or with k8s-wait-for.
func (s spec) queries(namespace string) []query {
	var found []query
	for _, words := range s.statements() {
		if len(words) == 0 || cmp.Or(flagValue(words, "-n", "--namespace"), namespace) != namespace || flagValue(words, "--kubeconfig", "--raw") != "" {
			continue
		}
		if len(words) > 1 && slices.Contains([]string{"job", "job-wr", "job-we"}, words[0]) {
			found = append(found, query{"job", words[1]})
		}
		at := slices.IndexFunc(words, func(word string) bool { return path.Base(word) == "kubectl" })
		if operands := operandsOf(words[at+1:]); at >= 0 && len(operands) > 1 && (operands[0] == "get" || operands[0] == "wait") {
			resource, name, _ := strings.Cut(strings.Join(operands[1:min(3, len(operands))], "/"), "/")
			name, _, _ = strings.Cut(name, "/")
			found = append(found, query{resource, name})
		}
	}
	return found
}

// operandsOf leaves out kubectl's flags and their values.
func operandsOf(args []string) []string {
	// An = splits words, so a value such as condition=complete counts as two.
	values := map[string]int{"-n": 1, "--namespace": 1, "--timeout": 1, "--request-timeout": 1, "-o": 1, "--output": 1, "--for": 2}
	var operands []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-l", arg == "--selector", strings.ContainsAny(arg, "<>{"):
			return operands
		case arg[0] == '-':
			i += values[arg]
		default:
			operands = append(operands, arg)
		}
	}
	return operands
}

func (q query) String() string { return strings.TrimSuffix(q.resource+"/"+q.name, "/") }
