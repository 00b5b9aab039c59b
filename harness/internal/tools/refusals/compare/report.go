package compare

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"text/tabwriter"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// gate is the least share of the same verdicts, in percent.
const gate = 99.5

// Outcome has the two verdicts on one write.
type Outcome struct {
	Kind     string
	IsUpdate bool
	// Write says which object was sent how, and with what mistake.
	Write string
	// Real is the cluster's refusal, and Ours are apiserver's. Either is empty if that server takes the write.
	Real string
	Ours []apiserver.Refusal
}

func (o Outcome) isMiss() bool         { return o.Real != "" && len(o.Ours) == 0 }
func (o Outcome) isFalseRefusal() bool { return o.Real == "" && len(o.Ours) > 0 }

// Report has the outcome of every write.
type Report struct {
	Kubernetes string
	Outcomes   []Outcome
	mutex      sync.Mutex
}

func (r *Report) add(o Outcome) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.Outcomes = append(r.Outcomes, o)
}

// Tally counts writes.
type Tally struct {
	Writes, Kinds int
	// Refused counts the refusals of the real server.
	Refused, FalseRefusals, Misses int
}

// Same is the share of the same verdicts, in percent.
func (t Tally) Same() float64 {
	return 100 * float64(t.Writes-t.FalseRefusals-t.Misses) / float64(t.Writes)
}

func tallyOf(outcomes []Outcome) Tally {
	return Tally{
		Writes:        len(outcomes),
		Kinds:         len(byKind(outcomes)),
		Refused:       len(lists.Filter(outcomes, func(o Outcome) bool { return o.Real != "" })),
		FalseRefusals: len(lists.Filter(outcomes, Outcome.isFalseRefusal)),
		Misses:        len(lists.Filter(outcomes, Outcome.isMiss)),
	}
}

func byKind(outcomes []Outcome) [][]Outcome {
	return lists.Group(outcomes, func(o Outcome) string { return o.Kind })
}

// Creates counts the writes for which nothing was stored.
func (r *Report) Creates() Tally {
	return tallyOf(lists.Filter(r.Outcomes, func(o Outcome) bool { return !o.IsUpdate }))
}

// Updates counts the others.
func (r *Report) Updates() Tally {
	return tallyOf(lists.Filter(r.Outcomes, func(o Outcome) bool { return o.IsUpdate }))
}

// Check fails for any false refusal, and if too few verdicts are the same.
func (r *Report) Check() error {
	switch all := tallyOf(r.Outcomes); {
	case all.Writes == 0:
		return fmt.Errorf("no write was made on Kubernetes %s", r.Kubernetes)
	case all.FalseRefusals > 0:
		return fmt.Errorf("apiserver refuses %d writes that Kubernetes %s takes", all.FalseRefusals, r.Kubernetes)
	case all.Same() < gate:
		return fmt.Errorf("%.2f%% of the verdicts are those of Kubernetes %s, and %v%% must be", all.Same(), r.Kubernetes, gate)
	}
	return nil
}

// Print lists each difference, and then the counts.
func (r *Report) Print(out io.Writer) error {
	outcomes := slices.SortedFunc(slices.Values(r.Outcomes), func(a, b Outcome) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Write, b.Write))
	})
	for _, o := range outcomes {
		verb := "create"
		if o.IsUpdate {
			verb = "update"
		}
		if o.isMiss() {
			fmt.Fprintf(out, "miss: %s %s\n    %.500s\n", verb, o.Write, o.Real)
		} else if o.isFalseRefusal() {
			fmt.Fprintf(out, "FALSE REFUSAL: %s %s\n    %s: %s %.500s\n", verb, o.Write, o.Ours[0].Field, o.Ours[0].Type, o.Ours[0].Detail)
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nKubernetes %s\twrites\trefused by it\tfalse refusals\tmisses\tsame verdict\n", r.Kubernetes)
	row := func(title string, t Tally) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%.2f%%\n", title, t.Writes, t.Refused, t.FalseRefusals, t.Misses, t.Same())
	}
	for _, ofKind := range byKind(outcomes) {
		row(ofKind[0].Kind, tallyOf(ofKind))
	}
	row(fmt.Sprintf("creates, of %d kinds", r.Creates().Kinds), r.Creates())
	row(fmt.Sprintf("updates, of %d kinds", r.Updates().Kinds), r.Updates())
	row("all", tallyOf(outcomes))
	return table.Flush()
}
