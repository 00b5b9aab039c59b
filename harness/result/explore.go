package result

// Trigger is what --explore added to a run's own values to bring a finding about. Without any one of its settings, the finding is gone.
type Trigger struct {
	// Flags are arguments of seatrial lint, such as --set and a.b=true, quoted for a shell.
	Flags string `json:"flags"`
	// Command shows the finding again. It is empty if a value that may not be shown could not be saved in a file.
	Command string `json:"command,omitempty"`
}

// Coverage says which branches of a chart's templates --explore reached.
type Coverage struct {
	// Chart and ChartFolder are as in the chart's runs.
	Chart       string `json:"chart"`
	ChartFolder string `json:"chartFolder,omitempty"`
	// Sets counts the sets of values that were linted.
	Sets int `json:"sets"`
	// OutOfBudget marks a search that ended before it had tried each single value.
	OutOfBudget bool `json:"outOfBudget,omitempty"`
	// Branches leaves out those of the subcharts that the chart's author does not own.
	Branches []Branch `json:"branches"`
}

// Branch is one arm of an if, a with or a range. An else counts, written or not.
type Branch struct {
	// File is from the chart's root. Packed marks one of a dependency that is not a folder of the chart.
	File   string `json:"file"`
	Packed bool   `json:"packed,omitempty"`
	// Line counts from 1. Offset is the place of the action in the file, in bytes.
	Line   int `json:"line"`
	Offset int `json:"offset"`
	// Arm is 0 for the body, and 1 for the else.
	Arm int `json:"arm"`
	// Unreached is empty for a branch that some rendering took.
	Unreached Obstacle `json:"unreached,omitempty"`
}

// Obstacle is why a branch was not reached.
type Obstacle string

// The obstacles to a branch.
const (
	NeverCalled  Obstacle = "never-called"  // it is in a named template that nothing includes
	NeedsVersion Obstacle = "needs-version" // it needs another version of Kubernetes, or a cluster without a built-in API
	NeedsLookup  Obstacle = "needs-lookup"  // it needs an object in the cluster
	Pinned       Obstacle = "pinned"        // it needs a change to a value that --set gave
	Guarded      Obstacle = "guarded"       // the chart refuses the values that lead to it
	BehindFault  Obstacle = "behind-fault"  // the chart fails to render before it
	NotTried     Obstacle = "not-tried"     // the budget ran out
	Unsolved     Obstacle = "unsolved"      // no values were found that meet its condition
)

// Reached counts the branches that some rendering took.
func (c Coverage) Reached() (count int) {
	for _, branch := range c.Branches {
		if branch.Unreached == "" {
			count++
		}
	}
	return count
}
