package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// job is one thing to try: a value where it is used, or the way to an arm.
type job struct {
	start   *start
	changes set
	// value is the one that it is to try, if any.
	value flow.Path
	// templates are those in which its effect is looked for.
	templates []string
	// relies lists the values that lead there. Another job in its set must leave them as they are.
	relies []flow.Path
	// arm is what it is to reach, if anything. It is not needed once that is reached.
	arm *arm
	// isSwitch marks one that flips a switch or makes a choice, rather than fills something in.
	isSwitch bool
	// alone marks one that has failed in the company of others.
	alone bool
	// rendered is set once it has been in a set that renders.
	rendered bool
}

func newJob(w world, condition *flow.Condition, templates []string) *job {
	j := &job{start: w.start, changes: w.changes, templates: templates}
	for _, atom := range condition.Atoms() {
		if atom.Path != "" && atom.Op != flow.Enabled {
			// A list is set whole.
			list, _, _ := strings.Cut(string(atom.Path), ".*")
			j.relies = append(j.relies, flow.Path(list))
		}
	}
	return j
}

// longRelease has the 53 characters that Helm allows.
const longRelease = "customer-portal-production-europe-west-blue-canary-01"

// valueJobs has a job for each sample of each value, where it is most easily reached. Further has one for each other place that uses it.
func (s *search) valueJobs() (first, further []*job) {
	for _, value := range s.flow.Values {
		templates := lists.Filter(value.Templates, s.charts.owns)
		uses := lists.Filter(value.Uses, func(use flow.Use) bool {
			return use.Kind == flow.Switch && len(s.charts.switchedBy(value.Path)) > 0 || len(templates) > 0 && s.charts.isOwnUse(value.Path, use)
		})
		if len(uses) == 0 {
			continue
		}
		templates = slices.Concat(templates, s.charts.switchedBy(value.Path))
		for _, w := range s.assignEach(s.starts[0].world, value.Path, s.samples.For(value.Path)...) {
			jobs := s.useJobs(w, uses, templates)
			if len(jobs) == 0 {
				continue
			}
			for _, j := range jobs {
				j.value = value.Path
			}
			_, isBool := w.at(value.Path).(bool)
			jobs[0].isSwitch, jobs[0].templates = isBool || len(value.Constants) > 0, templates
			first, further = append(first, jobs[0]), append(further, jobs[1:]...)
		}
	}
	return first, further
}

// useJobs leads a world to each of the uses, the nearest first.
func (s *search) useJobs(w world, uses []flow.Use, templates []string) (jobs []*job) {
	for _, use := range lists.UniqueBy(uses, func(use flow.Use) *flow.Condition { return use.When }) {
		own := templates
		if slices.Contains(templates, use.At.File) {
			own = []string{use.At.File}
		}
		if ways := s.solve(use.When, yes, w); len(ways) > 0 {
			jobs = append(jobs, newJob(ways[0], use.When, own))
		}
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Or(len(a.changes)-len(b.changes), len(a.relies)-len(b.relies)) })
	return lists.UniqueBy(jobs, func(j *job) string { return j.changes.id() })
}

// surroundingJobs add each API that the templates ask for, and give the release a long name.
func (s *search) surroundingJobs() (jobs []*job) {
	home := s.starts[0]
	for _, a := range s.arms {
		for _, atom := range a.Condition.Atoms() {
			if atom.Op != flow.HasAPI {
				continue
			}
			for _, w := range s.solve(atom, yes, home.world) {
				if ways := s.solve(a.Reach, yes, w); len(w.changes) > 0 && len(ways) > 0 {
					jobs = append(jobs, newJob(ways[0], a.Reach, a.branch.Templates))
				}
			}
		}
	}
	if !home.trials[0].NamesRelease() {
		jobs = append(jobs, &job{start: home, changes: set{newChange(ofRelease, "", longRelease)}, templates: s.templates})
	}
	for _, j := range jobs {
		j.isSwitch = true
	}
	return lists.UniqueBy(jobs, func(j *job) string { return j.changes.id() })
}

// armJobs has, for each arm that is not reached, the next way to it that has not been tried.
func (s *search) armJobs() (jobs []*job) {
	for _, a := range s.arms {
		// One that only a failing rendering took may hold more than a guard, so it gets one try of its own.
		if a.witness != nil || a.takenInVain && len(a.tried) > 0 {
			continue
		}
		if w, found := s.nextWay(a); found {
			j := newJob(w, a.Reach, a.branch.Templates)
			// The company of other jobs may be what kept an earlier try from it.
			j.arm, j.alone = a, len(a.tried) > mostSolutions
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// nextWay looks from the first start, then from the changes that took the branch's other arm, and then from the other starts.
func (s *search) nextWay(a *arm) (_ world, found bool) {
	isNew := func(w world) bool {
		id := w.start.id(w.changes)
		return len(w.changes) > 0 && !slices.Contains(a.tried, id) && !s.linted[id]
	}
	for _, from := range s.starts[:min(len(s.starts), mostSolutions)] {
		if w, found := lists.First(s.solve(a.Reach, yes, from.world), isNew); found {
			a.tried = append(a.tried, from.id(w.changes))
			return w, true
		}
		if near := a.other.witness; near != nil && near.start == from {
			if w, found := lists.First(s.solve(a.Condition, yes, from.world.with(near.changes...)), isNew); found {
				a.tried = append(a.tried, from.id(w.changes))
				return w, true
			}
		}
	}
	return world{}, false
}
