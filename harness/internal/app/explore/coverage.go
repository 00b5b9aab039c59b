package explore

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/internal/render/interpret"
	"github.com/seatrial/seatrial/harness/result"
)

// arm is one way through a branch of the author's templates.
type arm struct {
	flow.Arm
	branch *flow.Branch
	// number is 0 for the body, and other is the branch's other arm.
	number int
	other  *arm
	// witness is the first set that took it and renders. It has no values. takenInVain marks one that a failing rendering took.
	witness     *world
	takenInVain bool
	// tried has the ids of the ways to it that were planned, and obstacle says what stopped the last of them.
	tried    []string
	obstacle result.Obstacle
}

func (a *arm) isReached() bool { return a.witness != nil || a.takenInVain }

func (s *search) listArms() {
	s.armByID = map[interpret.Arm]*arm{}
	for _, branch := range s.flow.Branches {
		if !s.charts.owns(branch.File) {
			continue
		}
		body, other := &arm{Arm: branch.Body, branch: branch}, &arm{Arm: branch.Else, branch: branch, number: 1}
		body.other, other.other, s.arms = other, body, append(s.arms, body, other)
		s.armByID[interpret.Arm{File: branch.File, Offset: branch.Offset}] = body
		s.armByID[interpret.Arm{File: branch.File, Offset: branch.Offset, Else: true}] = other
	}
}

// reach notes the arms that a set took. The set is nil if it does not render.
func (s *search) reach(taken []interpret.Arm, by *world) {
	for _, id := range taken {
		if a := s.armByID[id]; a != nil && a.witness == nil {
			a.witness, a.takenInVain = by, by == nil
		}
	}
}

// giveUp notes that the budget has ended before some jobs.
func (s *search) giveUp(queue []*job) {
	s.outOfBudget = true
	for _, j := range queue {
		if j.arm != nil && j.arm.obstacle == "" {
			j.arm.obstacle = result.NotTried
		}
	}
}

// coverage counts a file once, though its subchart has several aliases.
func (s *search) coverage() result.Coverage {
	first := s.starts[0].trials[0]
	c := result.Coverage{
		Chart: first.Chart, ChartFolder: first.ChartFolder, Sets: len(s.linted), OutOfBudget: s.outOfBudget, Branches: []result.Branch{},
	}
	places := map[result.Branch]int{}
	for _, a := range s.arms {
		branch := result.Branch{Line: a.branch.Line, Offset: a.branch.Offset, Arm: a.number}
		branch.File, branch.Packed = s.charts.locate(a.branch.File)
		at, isListed := places[branch]
		if !isListed {
			at, places[branch] = len(c.Branches), len(c.Branches)
			c.Branches = append(c.Branches, branch)
		}
		if a.isReached() {
			c.Branches[at].Unreached = ""
		} else if !isListed {
			c.Branches[at].Unreached = s.obstacleTo(a)
		}
	}
	return c
}

// obstacleTo says why an arm was not reached. Where no way was found, it asks what would open one.
func (s *search) obstacleTo(a *arm) result.Obstacle {
	canSolve := func(with solver) bool { return len(with.solve(a.Reach, yes, s.starts[0].world)) > 0 }
	elsewhere, unpinned := s.solver, s.solver
	elsewhere.anyCluster, unpinned.isPinned = true, func([]string) bool { return false }
	switch isSolved := canSolve(s.solver); {
	case len(a.branch.Templates) == 0:
		return result.NeverCalled
	case a.obstacle != "":
		return a.obstacle
	case !isSolved && canSolve(elsewhere):
		return result.NeedsVersion
	case !isSolved && canSolve(unpinned):
		return result.Pinned
	case slices.ContainsFunc(a.Reach.Atoms(), func(atom *flow.Condition) bool { return atom.Op == flow.Lookup }):
		return result.NeedsLookup
	}
	return result.Unsolved
}
