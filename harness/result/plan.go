package result

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Plan is what a step would do to a release.
type Plan struct {
	// From and To are the chart's versions. From is empty for a new release, and To for one that goes.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Subcharts are those of the chart's own whose versions change.
	Subcharts []SubchartChange `json:"subcharts,omitempty"`
	// Consequences come gravest first. An object may have several.
	Consequences []Consequence `json:"consequences"`
	// Folded lists the objects in which only version labels change, or the order of a list that has none.
	Folded []timeline.Ref `json:"folded,omitempty"`
}

// SubchartChange is a subchart that gets another version.
type SubchartChange struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Consequence is one thing that would happen to an object.
type Consequence struct {
	Outcome Outcome      `json:"outcome"`
	Object  timeline.Ref `json:"object"`
	// Finding is the ID of the step's finding that tells more, if one does.
	Finding string `json:"finding,omitempty"`
	// Note says why or when, in a sentence or two.
	Note string `json:"note,omitempty"`
	// Fields has the images first. MoreFields counts those that it leaves out.
	Fields     []FieldChange `json:"fields,omitempty"`
	MoreFields int           `json:"moreFields,omitempty"`
}

// FieldChange is a field before and after a step, with the API server's defaults.
type FieldChange struct {
	Path string `json:"path"`
	// Old and New are empty where the field is absent. Of a text of several lines, they have only the lines that differ.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// Hidden marks one whose values are left out, as a Secret's are.
	Hidden bool `json:"hidden,omitempty"`
}

// Outcome is a kind of consequence.
type Outcome string

// The outcomes, gravest first.
const (
	OutcomeRefused      Outcome = "refused"
	OutcomeLost         Outcome = "lost"
	OutcomeInterrupted  Outcome = "interrupted"
	OutcomeRestarted    Outcome = "restarted"
	OutcomeNotRestarted Outcome = "not-restarted" // it should be
	OutcomeEditUndone   Outcome = "edit-undone"   // a live object's edit by hand
	OutcomeEditKept     Outcome = "edit-kept"
	OutcomeRun          Outcome = "run" // a hook
	OutcomeCreated      Outcome = "created"
	OutcomeChanged      Outcome = "changed"
	OutcomeDeleted      Outcome = "deleted"
	OutcomeLeft         Outcome = "left" // it leaves the release, and stays in the cluster
)

// Compare is negative if o is graver than other.
func (o Outcome) Compare(other Outcome) int {
	mildestFirst := []Outcome{
		OutcomeLeft, OutcomeDeleted, OutcomeChanged, OutcomeCreated, OutcomeRun, OutcomeEditKept, OutcomeEditUndone,
		OutcomeNotRestarted, OutcomeRestarted, OutcomeInterrupted, OutcomeLost, OutcomeRefused,
	}
	return cmp.Compare(slices.Index(mildestFirst, other), slices.Index(mildestFirst, o))
}
