package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// DeniedWrite is a refusal of the API server that owes nothing to the validation of an object.
type DeniedWrite struct {
	// Object is empty if the message names none of the release.
	Object timeline.Ref
	// OfPod marks the refusal of a pod or a claim that the object's controller tried to create.
	OfPod bool
	// Why is the server's reason, and Message all that holds it.
	Why, Message string
}

// saysDenied starts at the reason that the server gives.
var saysDenied = lazily(`(?:" is forbidden: |is forbidden: )(.+)|((?:admission webhook|failed calling webhook) ".+|namespaces "[^"]+" not found)`)

// DeniedWrites lists those of the engine's failure, and of the controllers that still lack a pod.
func (e Step) DeniedWrites() []DeniedWrite {
	return once(e, "denied writes", func() (found []DeniedWrite) {
		for _, write := range e.RefusedWrites() {
			message := unescaped(write.Message)
			match := saysDenied().FindStringSubmatchIndex(message)
			if match == nil {
				continue
			}
			why := message[max(match[2], match[4]):match[1]]
			denial := DeniedWrite{Object: write.Owner, OfPod: write.Owner != "", Why: ownWords(why), Message: write.Message}
			if named := slices.Concat(e.NamedIn(message[:match[1]-len(why)]), e.Named()); !denial.OfPod && len(named) > 0 {
				denial.Object = named[0]
			}
			found = append(found, denial)
		}
		return found
	})
}

// unescaped undoes the quoting of a message within a message.
var unescaped = strings.NewReplacer(`\"`, `"`, `\n`, "\n").Replace

// enginesWords are those with which an engine goes on after it has quoted the API server.
var enginesWords = lazily(`\n| && |,? ?\(retried \d+ times\)|[,;] (?:error when|failed to|cannot patch|server-side apply failed) `)

// ownWords cuts a text where the API server's words end.
func ownWords(text string) string {
	return strings.TrimRight(enginesWords().Split(text, 2)[0], " .")
}

// Foremost is the first path outside the labels and annotations, which change with nearly every version of a chart.
func Foremost(paths []string) string {
	path, _ := lists.First(paths, func(path string) bool { return !manifest.IsWithin(path, "metadata") })
	return cmp.Or(path, paths[0])
}
