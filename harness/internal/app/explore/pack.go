package explore

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// pack is jobs that are tried in one set. Those of different templates do not hide each other, and the rules then run once for all.
type pack struct {
	jobs    []*job
	changes set
	// relies has the values that a job relies on, and load counts the jobs of each template.
	relies map[flow.Path]bool
	load   map[string]int
}

func packOf(jobs ...*job) *pack {
	p := &pack{relies: map[flow.Path]bool{}, load: map[string]int{}}
	for _, j := range jobs {
		p.add(j)
	}
	return p
}

func (p *pack) add(j *job) {
	p.jobs, p.changes = append(p.jobs, j), p.changes.with(p.lacks(j)...)
	for _, path := range j.relies {
		p.relies[path] = true
	}
	for _, template := range j.templates {
		p.load[template]++
	}
}

func (p *pack) lacks(j *job) set {
	return lists.Filter(j.changes, func(c change) bool { return !p.changes.has(c) })
}

// hasRoom reports whether none of the job's templates has as many jobs as the width.
func (p *pack) hasRoom(j *job, width int) bool {
	return !slices.ContainsFunc(j.templates, func(template string) bool { return p.load[template] >= width })
}

// suits reports whether a job and the pack leave each other as they are, and together make none of the sets to avoid.
func (p *pack) suits(j *job, avoid []set) bool {
	if len(p.jobs) == 0 {
		return true
	}
	if first := p.jobs[0]; first.start != j.start || first.alone || j.alone {
		return false
	}
	added := p.lacks(j)
	for _, c := range added {
		if c.subject == ofValue && p.relies[c.path] || slices.ContainsFunc(p.changes, c.overlaps) {
			return false
		}
	}
	for _, c := range p.changes {
		if c.subject == ofValue && slices.Contains(j.relies, c.path) && !j.changes.has(c) {
			return false
		}
	}
	isMissing := func(c change) bool { return !p.changes.has(c) && !added.has(c) }
	return !slices.ContainsFunc(avoid, func(bad set) bool {
		return !slices.ContainsFunc(bad, isMissing) && !p.changes.includes(bad) && !j.changes.includes(bad)
	})
}

// widthFor is how many jobs of one template must share a set, for all jobs to fit in so many sets.
func widthFor(jobs []*job, sets int) int {
	most, load := 1, map[string]int{}
	for _, j := range jobs {
		for _, template := range j.templates {
			load[template]++
			most = max(most, load[template])
		}
	}
	return (most-1)/max(sets, 1) + 1
}

// deal puts the first jobs of a queue in up to so many packs, and gives the rest back.
func deal(queue []*job, count, width int, avoid []set) (packs []*pack, rest []*job) {
	for _, j := range queue {
		at := slices.IndexFunc(packs, func(p *pack) bool { return p.hasRoom(j, width) && p.suits(j, avoid) })
		switch {
		case at >= 0:
			packs[at].add(j)
		case len(packs) < count:
			packs = append(packs, packOf(j))
		default:
			rest = append(rest, j)
		}
	}
	return packs, rest
}
