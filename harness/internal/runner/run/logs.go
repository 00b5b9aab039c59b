package run

import (
	"context"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/analysis/evidence"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/timeline"
)

// varyingWord matches a time, a count or an address, which make a line that repeats look new.
var varyingWord = regexp.MustCompile(`\S*\d\S*`)

// sampleLogs notes when a container last logged something new, which the default patience takes for progress.
func (s *stepRunner) sampleLogs(ctx context.Context) error {
	const interval = 2
	e := &s.evidence
	if !e.DefaultPatience || e.Now < s.nextSample {
		return nil
	}
	s.nextSample = e.Now + interval
	s.recorder.ReadLogs(ctx)
	return s.look()
}

// noteNewLines is called with each view, so that a line which comes just before a verdict counts.
func (s *stepRunner) noteNewLines() {
	e := &s.evidence
	if !e.DefaultPatience {
		return
	}
	for _, log := range evidence.Having(e.Events, timeline.Logged) {
		if s.logged[log.Message] {
			continue
		}
		for line := range strings.SplitSeq(varyingWord.ReplaceAllString(log.Message, ""), "\n") {
			if line = strings.TrimSpace(line); line != "" && line != observe.CutMark && !s.logged[line] {
				s.logged[line], e.LastNewLine = true, e.Now
			}
		}
		s.logged[log.Message] = true
	}
}
