package valuemap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
	"github.com/seatrial/seatrial/harness/internal/suggest"
)

// The costs of the ways in which a key differs from the one that was meant. A guess that costs more than mostCost is none.
const (
	letterCost = 1
	levelCost  = 3
	stemCost   = 5
	mostCost   = 6
	unrelated  = mostCost + 1
)

// guess is a real key that an unread one may have been meant for.
type guess struct {
	address chart.Address
	cost    int
	// misfits counts the keys below the unread one that would stay unread there.
	misfits int
}

// Meant is the real key that an unread one looks like: with a typing mistake, at a wrong depth, or with dots in the place of levels.
// It is nil if there is none.
func (m *Map) Meant(unread chart.Address) chart.Address {
	value, _ := unread.In(m.given)
	parent, key := unread[:len(unread)-1], unread[len(unread)-1].Key
	if nested := parent.Then(chart.AddressOf(strings.Split(key, ".")...)...); m.Reads(nested) {
		return nested
	}
	var guesses []guess
	for _, known := range m.realKeys() {
		if cost := distance(unread, known); cost <= mostCost {
			guesses = append(guesses, guess{known, cost, len(m.unreadIn(value, known, m.top().at(known...)))})
		}
	}
	// Values that are wrapped in one key too many, such as the chart's name.
	for hop := range chart.Children(value) {
		if inner := parent.Then(hop); !hop.IsItem && m.Reads(inner) && len(m.unreadIn(value, parent, m.top().at(parent...))) == 0 {
			guesses = append(guesses, guess{address: inner, cost: stemCost - 1})
			break
		}
	}
	if len(guesses) == 0 {
		return nil
	}
	best := slices.MinFunc(guesses, func(a, b guess) int {
		return cmp.Or(a.cost+min(a.misfits, 2)-b.cost-min(b.misfits, 2), strings.Compare(a.address.String(), b.address.String()))
	})
	return withIndexes(best.address, unread)
}

// Siblings lists the keys that are read beside an unread one, the most alike first.
func (m *Map) Siblings(unread chart.Address) (keys []string) {
	for _, r := range m.top().at(unread[:len(unread)-1]...) {
		for step := range r.children {
			if !step.Each {
				keys = append(keys, step.Key)
			}
		}
	}
	edits := func(key string) int {
		_, count := suggest.Nearest(unread[len(unread)-1].Key, []string{key})
		return count
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(edits(a)-edits(b), strings.Compare(a, b)) })
	return slices.Compact(keys)
}

// realKeys lists those that the templates name, and the defaults within a map that they take whole. Any item or key is item 0.
func (m *Map) realKeys() (all []chart.Address) {
	var walk func(*read, chart.Address)
	walk = func(r *read, at chart.Address) {
		for step, child := range r.children {
			address := at.Then(chart.Hop{Key: step.Key, IsItem: step == flow.Step{Each: true}})
			all = append(all, address)
			walk(child, address)
		}
	}
	walk(m.reads(), nil)
	for address := range chart.Descendants(m.defaults()) {
		if len(address) > 0 && m.top().at(address[:len(address)-1]...).takeAll() {
			all = append(all, address)
		}
	}
	return lists.Filter(all, func(address chart.Address) bool { return !address[len(address)-1].IsItem })
}

// withIndexes gives a guess the user's own items and keys, as far as the two go the same way.
func withIndexes(guessed, own chart.Address) chart.Address {
	guessed = slices.Clone(guessed)
	for i := 0; i < len(guessed) && i < len(own)-1 && (guessed[i].IsItem || guessed[i] == own[i]); i++ {
		guessed[i] = own[i]
	}
	return guessed
}

// distance allows for levels that were added or left out, but not for both: that would be another setting of the same name.
func distance(unread, known chart.Address) int {
	cost := keyDistance(unread[len(unread)-1].Key, known[len(known)-1].Key)
	// Some short key is spelt nearly alike on most levels.
	const shortKey = 4
	if cost > mostCost || cost > 0 && len(unread) != len(known) && len(unread[len(unread)-1].Key) <= shortKey {
		return unrelated
	}
	short, long := unread[:len(unread)-1], known[:len(known)-1]
	isSame := func(own, other chart.Hop) bool {
		return own == other || other.IsItem && (own.IsItem || len(unread) == len(known))
	}
	if len(short) > len(long) {
		short, long = long, short
		isSame = func(other, own chart.Hop) bool { return own == other || other.IsItem && own.IsItem }
	}
	cost += levelCost * (len(long) - len(short))
	for _, hop := range long {
		if len(short) > 0 && isSame(short[0], hop) {
			short = short[1:]
		}
	}
	if len(short) > 0 {
		return unrelated
	}
	return cost
}

var separators = strings.NewReplacer("-", "", "_", "")

func keyDistance(own, known string) int {
	if own == known {
		return 0
	}
	own, known = separators.Replace(strings.ToLower(own)), separators.Replace(strings.ToLower(known))
	const lettersForAnEdit, shortestStem = 4, 4
	_, edits := suggest.Nearest(own, []string{known})
	if edits == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(own))), slices.Sorted(slices.Values([]byte(known)))) {
		edits = 1 // two letters have changed places
	}
	stem, other := strings.TrimSuffix(own, "s"), known
	if len(known) < len(own) {
		stem, other = strings.TrimSuffix(known, "s"), own
	}
	switch {
	case edits <= min(max(len(own), len(known))/lettersForAnEdit, levelCost):
		return letterCost * max(edits, 1)
	case len(stem) >= shortestStem && strings.Contains(other, stem):
		return stemCost
	}
	return unrelated
}
