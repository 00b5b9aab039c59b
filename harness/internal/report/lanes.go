package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// swimlanes is one step of one run, drawn against time. Places and widths are in percent.
type swimlanes struct {
	Groups []laneGroup
	// ClaimedAt is the place of the engine's answer, or negative if it gave none.
	ClaimedAt float64
	// Waits says in words what was waiting for what.
	Waits []string
}

type laneGroup struct {
	Name  string
	Lanes []lane
}

type lane struct {
	Name  string
	Spans []span
	Marks []mark
	// Story is the lane in words.
	Story string
}

// span is a time in one state: waiting, running, there or failing.
type span struct {
	State       string
	Left, Width float64
}

type mark struct {
	Sign, Title string
	Left        float64
}

// window is the time that a step's events cover, in the run's seconds.
func window(step result.Step) (from, to float64) {
	from = math.Inf(1)
	for _, event := range step.Timeline {
		if from, to = min(from, event.Seconds), max(to, event.Seconds); event.Verb == timeline.Claimed {
			from = min(from, event.Seconds-step.Seconds)
		}
	}
	for _, r := range step.Requests {
		if r.Sent > 0 {
			from, to = min(from, r.From), max(to, r.To)
		}
	}
	return min(from, to), to
}

func tenths(number float64) float64 { return math.Round(number*10) / 10 }

// drawLanes uses a scale that the engines share, so that their lengths compare.
func drawLanes(step result.Step, seconds float64) swimlanes {
	from, to := window(step)
	place := func(at float64) float64 { return math.Round(min((at-from)/seconds, 1)*1000) / 10 }
	drawn := swimlanes{ClaimedAt: -1, Waits: waits(step)}
	if at := step.Timeline.Index("Release/*", timeline.Claimed); at >= 0 {
		drawn.ClaimedAt = place(step.Timeline[at].Seconds)
	}
	var missing []timeline.Ref
	for _, event := range step.Timeline {
		missing = append(missing, event.Missing...)
	}
	// A Job that a finding names, and that left no event, is a hook that never ran.
	for _, finding := range step.Findings {
		for _, ref := range finding.Objects {
			if manifest.RunsToEnd(ref) && len(step.Timeline.About(ref)) == 0 && !slices.Contains(step.Present, ref) {
				missing = append(missing, ref)
			}
		}
	}
	own := step.Timeline.Where(func(e timeline.Event) bool {
		return e.Owner == "" && e.Verb != timeline.Logged && e.Verb != timeline.Warned
	})
	lanes := map[string][]lane{"Requests": requestLanes(step, from, place)}
	for _, events := range lists.Group(own, func(e timeline.Event) string { return string(e.Object) }) {
		if name := groupOf(events[0], missing); name != "" {
			lanes[name] = append(lanes[name], drawLane(events, from, place, place(to)+2))
		}
	}
	for _, ref := range lists.Unique(missing) {
		if !step.Timeline.Has(ref, timeline.Created) {
			group := groupOf(timeline.Event{Object: ref, Hook: "any"}, missing)
			lanes[group] = append(lanes[group], lane{Name: string(ref), Story: "never created"})
		}
	}
	for _, name := range []string{"Hooks", "Workloads", "Requests", "Secrets", "Needed"} {
		if len(lanes[name]) > 0 {
			drawn.Groups = append(drawn.Groups, laneGroup{name, lanes[name]})
		}
	}
	return drawn
}

// groupOf is empty for an object that gets no lane.
func groupOf(event timeline.Event, missing []timeline.Ref) string {
	switch runs := manifest.RunsToEnd(event.Object); {
	case event.Object.Kind() == "Secret":
		return "Secrets"
	case runs && event.Hook != "":
		return "Hooks"
	case runs || manifest.IsWorkload(event.Object):
		return "Workloads"
	case slices.Contains(missing, event.Object):
		return "Needed"
	}
	return ""
}

func drawLane(events timeline.Timeline, from float64, place func(float64) float64, end float64) lane {
	object := events[0].Object
	l := lane{Name: string(object)}
	states := map[timeline.Verb]string{
		timeline.Created: "there", timeline.Started: "running", timeline.Ready: "running", timeline.Unready: "waiting",
		timeline.Completed: "there", timeline.Failed: "there", timeline.Deleted: "",
	}
	if manifest.RunsToEnd(object) || manifest.IsWorkload(object) {
		states[timeline.Created] = "waiting"
	}
	signs := map[timeline.Verb]string{timeline.Completed: "✓", timeline.Failed: "✗", timeline.Changed: "◆", timeline.Rolled: "↻", timeline.Deleted: "⊘"}
	now := span{State: "there"}
	if events[0].Verb == timeline.Created {
		now.State = ""
	}
	closeAt := func(at float64) {
		if now.Width = tenths(at - now.Left); now.State != "" && now.Width > 0 {
			l.Spans = append(l.Spans, now)
		}
	}
	var story []string
	for _, event := range events {
		told, at := fmt.Sprintf("%s at %.1f s", event.Verb, event.Seconds-from), max(place(event.Seconds), now.Left)
		story = append(story, told)
		if state, changes := states[event.Verb]; changes {
			closeAt(at)
			now = span{State: state, Left: at}
		}
		if sign := signs[event.Verb]; sign != "" {
			// A hook is often deleted the moment that it ends, and one sign must not hide the other.
			const signWidth = 5
			if len(l.Marks) > 0 {
				at = max(at, l.Marks[len(l.Marks)-1].Left+signWidth)
			}
			l.Marks = append(l.Marks, mark{sign, told, min(at, 100)})
		}
	}
	closeAt(min(end, 100))
	l.Story = strings.Join(story, ", ")
	return l
}

// waits tells which pods lacked an object, and what had not finished when the engine answered.
func waits(step result.Step) (lines []string) {
	var unfinished []string
	for _, event := range step.Timeline {
		for _, missing := range event.Missing {
			lines = append(lines, fmt.Sprintf("%s waited for %s", event.Subject(), missing))
		}
		object := string(event.Object)
		switch {
		case event.Verb == timeline.Claimed && len(unfinished) > 0 && step.Claim == result.Stuck:
			lines = append(lines, "The engine was waiting for "+firstFew(unfinished))
		case event.Verb == timeline.Claimed && len(unfinished) > 0 && step.Claim == result.Succeeded:
			lines = append(lines, "The engine did not wait for "+firstFew(unfinished))
		case event.Owner != "" || !manifest.RunsToEnd(event.Object) && !manifest.IsWorkload(event.Object):
		case event.Verb == timeline.Created || event.Verb == timeline.Unready:
			unfinished = append(unfinished, object)
		case slices.Contains([]timeline.Verb{timeline.Ready, timeline.Completed, timeline.Failed, timeline.Deleted}, event.Verb):
			unfinished = slices.DeleteFunc(unfinished, func(other string) bool { return other == object })
		}
	}
	return each(lines, plain)
}
