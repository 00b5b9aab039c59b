package apiserver

import (
	"fmt"
	"regexp"
)

// entryNames checks that the entries of a list have valid names, and each its own.
func entryNames(what, path string, names []string, validate func(string) []string) (found []Issue) {
	for _, name := range names {
		if problems := validate(name); len(problems) > 0 {
			found = append(found, Issue{
				Problem: fmt.Sprintf("has a %s named %q, which the API server refuses", what, name),
				Fix:     nameFix(name, validate),
				Field:   path + "[" + name + "]",
				Refusal: `name: (Required value|Invalid value: \\?"` + regexp.QuoteMeta(name) + `\\?")`,
			})
		}
	}
	for _, name := range repeats(names) {
		found = append(found, Issue{
			Problem: fmt.Sprintf("has two %ss named %q", what, name),
			Fix:     "remove or rename one of them.",
			Field:   path + "[" + name + "]",
			Refusal: `(Duplicate value: |duplicate entries for key \[name=)\\?"` + regexp.QuoteMeta(name) + `\\?"`,
		})
	}
	return found
}

var lengthLimit = regexp.MustCompile(`no more than (\d+)`)

func nameFix(name string, validate func(string) []string) string {
	if limit := lengthLimit.FindStringSubmatch(validate(name)[0]); limit != nil {
		return "shorten the name to " + limit[1] + " characters, there and wherever it is used."
	}
	return dnsLabelFix
}

// mergedTwice checks a list that server-side apply merges by a key, and that the API server otherwise takes as it is.
func mergedTwice(what, path string, keys []string) (found []Issue) {
	for _, key := range repeats(keys) {
		found = append(found, Issue{
			Problem: fmt.Sprintf("lists %s %s twice", what, key),
			Fix:     "list it once.",
			Field:   path,
			Refusal: `(ports|imagePullSecrets|hostAliases): duplicate entries`, RefusedBy: ServerSideApply,
			Passing: "This engine accepts that, but a later patch may drop either entry. " + serverSideRefuses,
		})
	}
	return found
}

// repeats lists once each text that comes more than once.
func repeats(texts []string) (repeated []string) {
	count := make(map[string]int, len(texts))
	for _, text := range texts {
		if count[text]++; count[text] == 2 {
			repeated = append(repeated, text)
		}
	}
	return repeated
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
