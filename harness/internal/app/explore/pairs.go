package explore

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// pairing plans sets in which any two values that reach one template are changed together.
type pairing struct {
	jobs []*job
	// waiting has the pairs of each template, those of two switches first. Some may have met since.
	waiting   map[string][][2]int32
	templates []string
	// met has a bit for each pair.
	met    []uint64
	chance *rand.Rand
}

// mostPaired bounds the jobs of one template that are paired, and widest those that share a set for its sake.
const mostPaired, widest = 400, 32

func newPairing(jobs []*job) *pairing {
	p := &pairing{
		jobs: jobs, waiting: map[string][][2]int32{}, met: make([]uint64, len(jobs)*len(jobs)/64+1),
		chance: rand.New(rand.NewPCG(1, 1)), // a fixed seed, so that the search repeats
	}
	reaching := map[string][]int32{}
	for i, j := range jobs {
		for _, template := range j.templates {
			reaching[template] = append(reaching[template], int32(i))
		}
	}
	p.templates = slices.Sorted(maps.Keys(reaching))
	for _, template := range p.templates {
		own := reaching[template]
		own = own[:min(len(own), mostPaired)]
		var byFills [3][][2]int32
		for i, a := range own {
			for _, b := range own[:i] {
				fills := p.fills(a) + p.fills(b)
				byFills[fills] = append(byFills[fills], [2]int32{a, b})
			}
		}
		for _, pairs := range byFills {
			p.chance.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
			p.waiting[template] = append(p.waiting[template], pairs...)
		}
	}
	return p
}

func (p *pairing) fills(job int32) int {
	if p.jobs[job].isSwitch {
		return 0
	}
	return 1
}

func (p *pairing) bit(a, b int32) (word *uint64, mask uint64) {
	at := int(max(a, b))*len(p.jobs) + int(min(a, b))
	return &p.met[at/64], 1 << (at % 64)
}

func (p *pairing) haveMet(pair [2]int32) bool {
	word, mask := p.bit(pair[0], pair[1])
	return *word&mask != 0
}

// next plans one of so many sets that are left. It is nil once all pairs have met.
// The fewer sets are left, the more values of one template share each, at the risk that a third hides what two would show.
func (p *pairing) next(left int, avoid []set) *pack {
	planned := packOf()
	var members []int32
	p.chance.Shuffle(len(p.templates), func(i, j int) { p.templates[i], p.templates[j] = p.templates[j], p.templates[i] })
	for _, template := range p.templates {
		pairs := slices.DeleteFunc(p.waiting[template], p.haveMet)
		p.waiting[template] = pairs
		// Many pairs share their values. The last few may not, and then each takes two places.
		share := float64(len(pairs)) / float64(left)
		width := min(max(2, int(math.Ceil(max(3*math.Sqrt(share), 4*min(share, 4))))), widest)
		for _, pair := range pairs[:min(len(pairs), 8*width)] {
			joining := slices.DeleteFunc(pair[:], func(job int32) bool { return slices.Contains(members, job) })
			if planned.load[template]+len(joining) > width {
				continue
			}
			if len(joining) == 2 && !packOf(p.jobs[pair[0]]).suits(p.jobs[pair[1]], avoid) {
				p.meet(joining)
				continue
			}
			if slices.ContainsFunc(joining, func(job int32) bool { return !planned.suits(p.jobs[job], avoid) }) {
				continue
			}
			for _, job := range joining {
				planned.add(p.jobs[job])
			}
			members = append(members, joining...)
		}
	}
	if p.meet(members); len(members) > 0 {
		return planned
	}
	if slices.ContainsFunc(p.templates, func(template string) bool { return len(p.waiting[template]) > 0 }) {
		return p.next(left, avoid) // all that it looked at exclude each other
	}
	return nil
}

func (p *pairing) meet(members []int32) {
	for i, a := range members {
		for _, b := range members[:i] {
			word, mask := p.bit(a, b)
			*word |= mask
		}
	}
}

// crowd plans a set of about half of all values, for a fault that takes more than two.
func (p *pairing) crowd(avoid []set) *pack {
	planned := packOf()
	for _, at := range p.chance.Perm(len(p.jobs)) {
		if p.chance.IntN(2) == 0 && planned.suits(p.jobs[at], avoid) {
			planned.add(p.jobs[at])
		}
	}
	return planned
}
