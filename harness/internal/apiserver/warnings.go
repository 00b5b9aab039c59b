package apiserver

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Warning is what the server says of an object that it takes.
type Warning struct {
	// Field is a path in Fields. It is empty for the object as a whole.
	Field string
	// Text is in the server's words, less the path.
	Text string
}

var (
	warnedField = regexp.MustCompile(`^((?:spec|metadata|data|rules|webhooks)[.\[]\S*): (.*)`)
	ofRepeat    = regexp.MustCompile(`duplicate|hides previous`)
)

// warningsOf leaves out those that an issue tells already.
func warningsOf(o manifest.Object, texts []string, issues []Issue) (found []Warning) {
	for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
		warning := Warning{Text: text}
		if match := warnedField.FindStringSubmatch(text); match != nil {
			warning = Warning{Field: PathIn(o, match[1]), Text: match[2]}
		}
		warning.Text = strings.TrimSuffix(warning.Text, ".")
		tells := func(issue Issue) bool {
			return issue.Field != "" && (manifest.IsWithin(warning.Field, issue.Field) || ofRepeat.MatchString(text) && issue.RefusedBy == ServerSideApply)
		}
		if !slices.ContainsFunc(issues, tells) {
			found = append(found, warning)
		}
	}
	return lists.UniqueBy(found, func(w Warning) string { return w.Text })
}
