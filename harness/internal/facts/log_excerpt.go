package facts

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/timeline"
)

// LineWeight is how likely a line of a log is to say why its program failed.
type LineWeight int

// The weights.
const (
	PlainLine   LineWeight = iota
	TroubleLine            // it speaks of some failure, which may only follow from another
	CauseLine              // it is fatal, or names a fault that the facts know
)

var (
	saysFatal   = lazily(`(?i:\b(?:fatal|panic|emerg|critical|caused by|permission denied|not found|read-only file system|address already in use)\b)`)
	saysTrouble = lazily(`(?i:\b(?:error|err|failed|failure|cannot|can't|could not|unable|invalid|missing|unknown)\b)|\w(?:Error|Exception)\b|^E\d{4} `)
	// saysNoTrouble is a count of none, or a level that is below an error.
	saysNoTrouble = lazily(`(?i:\b(?:0|no) (?:errors?|failures?|failed)\b|level"?[=:] ?"?(?:info|debug|warn))|\b(?:INFO|DEBUG|WARN(?:ING)?)\b`)
)

// WeightOf weighs a line of a log.
func WeightOf(line string) LineWeight {
	switch kind := kindOfLine(line); {
	case kind == NoComplaint && stackFrame.MatchString(line), saysNoTrouble().MatchString(line):
		return PlainLine
	case saysFatal().MatchString(line), kind != NoComplaint && kind != StillWaiting:
		return CauseLine
	case saysTrouble().MatchString(line):
		return TroubleLine
	}
	return PlainLine
}

var saysWaiting = lazily(`(?i)wait|retry|again|not (yet|ready)|sleep`)

// IsAtWork holds for a Job whose pod has logged, and has neither failed nor spoken of trouble or of a wait.
func (e Step) IsAtWork(job timeline.Ref) bool {
	events := e.Events.About(job)
	logs := Having(events, timeline.Logged)
	isAmiss := func(line string) bool { return WeightOf(line) != PlainLine || saysWaiting().MatchString(line) }
	return len(logs) > 0 && len(Having(events, timeline.Failed, timeline.Restarted)) == 0 && !slices.ContainsFunc(logs, func(log timeline.Event) bool {
		return slices.ContainsFunc(strings.Split(log.Message, "\n"), isAmiss)
	})
}

// excerptLength leaves room for an event's heading in what a terminal shows of one piece of evidence.
const excerptLength = 280

// Excerpt shortens a log to the latest of its weightiest lines, its last line, and the neighbours of both that fit.
// It cuts only between lines, since a credential that is cut in two could not be redacted.
func Excerpt(log string) string {
	if len(log) <= excerptLength {
		return log
	}
	lines := strings.Split(strings.TrimSpace(log), "\n")
	last, decisive, heaviest := len(lines)-1, 0, PlainLine
	for i, line := range lines {
		if weight := WeightOf(line); weight >= heaviest {
			decisive, heaviest = i, weight
		}
	}
	wanted := []int{last, decisive + 1, decisive - 1}
	for i := last - 1; i >= 0 && heaviest == PlainLine; i-- {
		wanted = append(wanted, i)
	}
	kept, room := []int{decisive}, excerptLength-len(lines[decisive])
	for _, i := range wanted {
		if i >= 0 && i <= last && !slices.Contains(kept, i) {
			if room -= len(lines[i]) + len(gap); room >= 0 {
				kept = append(kept, i)
			}
		}
	}
	var shown []string
	for i, line := range lines {
		if slices.Contains(kept, i) {
			shown = append(shown, line)
		} else if i == 0 || slices.Contains(kept, i-1) {
			shown = append(shown, gap)
		}
	}
	return strings.Join(shown, "\n")
}

const gap = "…"
