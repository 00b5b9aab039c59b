package fixes

import (
	"errors"
	"fmt"
	"strings"
)

// The markers of the lines that each form of a file has.
const (
	inFaulty = " =-"
	inFixed  = " =+"
)

const allMarkers = " =-+!@"

// pick gives the lines of a diff that have one of the markers.
func pick(diff, markers string) string {
	var picked strings.Builder
	for line := range strings.Lines(diff) {
		if strings.Contains(markers, line[:1]) {
			picked.WriteString(line[1:])
		}
	}
	return picked.String()
}

// patch gives both forms of a file. Shared is empty if the diff holds the whole file.
func patch(shared, diff string) (faulty, fixed string, err error) {
	for line := range strings.Lines(diff) {
		if !strings.Contains(allMarkers, line[:1]) {
			return "", "", fmt.Errorf("the line %q has no marker", line)
		}
	}
	switch {
	case shared == "" && diff == "":
		return "", "", errors.New("it is empty, and shared.txtar has no such file")
	case shared == "":
		return pick(diff, inFaulty), pick(diff, inFixed), nil
	case diff == "":
		return shared, shared, nil
	}
	rest := shared
	for hunk := range strings.SplitSeq(diff, "@@\n") {
		before, after, found := cutLines(rest, pick(hunk, " !+"), pick(hunk, " !-"), pick(hunk, " !"))
		if !found {
			return "", "", fmt.Errorf("the shared file has no place for this hunk:\n%s", hunk)
		}
		faulty, fixed, rest = faulty+before+pick(hunk, inFaulty), fixed+before+pick(hunk, inFixed), after
	}
	return faulty + rest, fixed + rest, nil
}

// cutLines is strings.Cut at the first of some runs of whole lines that the text has.
func cutLines(text string, runs ...string) (before, after string, found bool) {
	for _, lines := range runs {
		if at := strings.Index("\n"+text, "\n"+lines); at >= 0 && lines != "" {
			return text[:at], text[at+len(lines):], true
		}
	}
	return "", "", false
}
