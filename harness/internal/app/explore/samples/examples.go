package samples

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

//go:embed examples.yaml
var examplesFile []byte

// example is an entry of examples.yaml, whose head explains the fields.
type example struct {
	For    []string `json:"for"`
	Keys   string   `json:"keys"`
	Values []any    `json:"values"`
	Always bool     `json:"always"`

	pattern *regexp.Regexp
}

var examples = sync.OnceValue(func() (all []*example) {
	if err := yaml.UnmarshalStrict(examplesFile, &all); err != nil {
		panic(err) // it is built in
	}
	for _, e := range all {
		if e.Keys != "" {
			e.pattern = regexp.MustCompile(`^(?:` + e.Keys + `)$`)
		}
	}
	return all
})

// exampleFor is nil if there is none for a type or a field.
func exampleFor(name string) *example {
	found, _ := lists.First(examples(), func(e *example) bool { return slices.Contains(e.For, name) })
	return found
}

var wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])|_`)

// mostNamingWords is how many of a path's last words a pattern may span.
const mostNamingWords = 6

// exampleNamed finds one by the last words of a path. It is nil if there is none whose values are of a kind that is wanted.
func exampleNamed(path flow.Path, wanted func(kind) bool) *example {
	words := strings.ToLower(wordBreak.ReplaceAllString(string(path), "$1-$2"))
	var endings []string
	for i := len(words) - 1; i >= 0 && len(endings) < mostNamingWords; i-- {
		if i == 0 || words[i-1] == '.' || words[i-1] == '-' {
			endings = append(endings, words[i:])
		}
	}
	found, _ := lists.First(examples(), func(e *example) bool {
		return e.pattern != nil && (len(e.Values) == 0 || wanted(kindOf(e.Values[0]))) && slices.ContainsFunc(endings, e.pattern.MatchString)
	})
	return found
}

// below has what the values hold at a step. It is nil if they hold nothing there.
func (e *example) below(step flow.Step) *example {
	if e == nil || len(e.Values) == 0 {
		return nil
	}
	if inner := Below(e.Values[0], step); inner != nil {
		return &example{Values: []any{inner}}
	}
	return nil
}

// The ports of examples begin here, far from those that charts use.
const firstPort, firstNodePort, nodePorts = 20000, 30100, 2600

// made fills in the names and the ports that belong to a path.
func (s *Source) made(path flow.Path, values ...any) []any {
	n, m := s.numberOf(AsVolumes(path)), s.numberOf(path)
	names := strings.NewReplacer(
		"$name", fmt.Sprint(Name, "-", n), "$NAME", fmt.Sprint(strings.ToUpper(Name), "_", n), "$n", strconv.Itoa(n), "$m", strconv.Itoa(m))
	ports := map[string]int{"$port": firstPort + 2*n, "$port2": firstPort + 2*n + 1, "$nodePort": firstNodePort + n%nodePorts}
	return lists.Map(values, func(value any) any {
		return rewrite(value, func(own string) any {
			if port, isPort := ports[own]; isPort {
				return int64(port)
			}
			return names.Replace(own)
		})
	})
}

var madeUp = regexp.MustCompile(Name + `-\d+`)

func (s *Source) madeName(path flow.Path) string { return fmt.Sprint(s.made(path, "$name")...) }

// numberOf is different for each path that the templates use.
func (s *Source) numberOf(path flow.Path) int {
	at, _ := slices.BinarySearch(s.paths, path)
	return at + 1
}

var mountsAsVolumes = strings.NewReplacer("olumeMounts", "olumes", "extraMounts", "extraVolumes")

// AsVolumes gives the path of the volumes that go with some mounts, and any other path as it is.
func AsVolumes(path flow.Path) flow.Path { return flow.Path(mountsAsVolumes.Replace(string(path))) }
