package valuemap

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// target is a field of a rendered object, or the nearest parent that the object has of it.
type target struct {
	kind    string
	address chart.Address
	content any
	// isSmall marks content of so few parts that each may be said to decide it.
	isSmall bool
}

func targetIn(object manifest.Object, field string) target {
	const mostParts = 10
	address, rest := follow(object.Body.Object, "."+field)
	// manifest.Fields has a Secret's stringData as data.
	if key, isData := strings.CutPrefix(field, "data"); isData && rest != "" {
		if other, left := follow(object.Body.Object, ".stringData"+key); left == "" {
			address, rest = other, left
		}
	}
	t, parts := target{kind: object.Ref.Kind(), address: address}, 0
	t.content, _ = address.In(object.Body.Object)
	for range chart.Descendants(t.content) {
		if parts++; parts > mostParts {
			return t
		}
	}
	t.isSmall = rest == "" // what lies beside a missing field has no part in its absence
	return t
}

// follow tries every key that fits, as keys may hold dots.
func follow(value any, field string) (address chart.Address, rest string) {
	rest = field
	for hop, child := range chart.Children(value) {
		spellings := []string{"." + hop.Key}
		if entry, _ := child.(map[string]any); hop.IsItem {
			spellings = []string{"[" + strconv.Itoa(hop.Index) + "]", "[" + manifest.EntryName(entry, hop.Index) + "]"}
		}
		for _, spelling := range spellings {
			if !manifest.IsWithin(field, spelling) {
				continue
			}
			if deeper, left := follow(child, field[len(spelling):]); len(left) <= len(rest) {
				address, rest = chart.Address{hop}.Then(deeper...), left
			}
		}
	}
	return address, rest
}

// isFilledBy goes by the templates' text.
func (t target) isFilledBy(use flow.Use) bool {
	if use.Field.Path == "" || use.Field.Kind != "" && use.Field.Kind != t.kind {
		return false
	}
	own := pathOf(t.address)
	_, isAround := own.Below(use.Field.Path)
	_, isInside := use.Field.Path.Below(own)
	return isAround || isInside && t.isSmall
}

// shows reports whether the field holds a value, or a part of it, which it then gives.
func (t target) shows(value any) (part chart.Address, isShown bool) {
	if !chart.IsCollection(value) {
		return nil, t.holdsText(chart.Text(value))
	}
	// The value holds the field. Of several equal parts, the one whose last keys are the field's own is meant.
	wanted, best := chart.Text(t.content), -1
	for below, content := range chart.Descendants(value) {
		alike := sharedEnd(below, t.address)
		isEqual := chart.Text(content) == wanted && (alike > 0 || len(below) == 0 || len(below) == 1 && below[0].IsItem)
		isTemplate := alike > 0 && alike == len(below) && !chart.IsCollection(content) && strings.Contains(chart.Text(content), "{{")
		isKey := len(below) == 1 && !below[0].IsItem && below[0].Key == wanted
		if (isEqual || isTemplate || isKey) && alike > best {
			part, best = below, alike
		}
	}
	if best >= 0 {
		return part, true
	}
	// The field holds the value, or its entries among others.
	for own, child := range chart.Children(value) {
		for below, content := range chart.Descendants(t.content) {
			if t.isSmall && sharedEnd(chart.Address{own}, below) > 0 && chart.Text(content) == chart.Text(child) {
				return nil, true
			}
		}
	}
	return nil, false
}

// holdsText reports whether a text stands in the field, and not as a piece of a word or a number.
func (t target) holdsText(text string) bool {
	if !chart.IsCollection(t.content) {
		whole := chart.Text(t.content)
		return whole == text || text != "" && hasWord(whole, text)
	}
	for _, content := range chart.Descendants(t.content) {
		if t.isSmall && text != "" && !chart.IsCollection(content) && hasWord(chart.Text(content), text) {
			return true
		}
	}
	return false
}

func hasWord(text, word string) bool {
	isInWord := func(at int) bool {
		return at >= 0 && at < len(text) && (unicode.IsLetter(rune(text[at])) || unicode.IsDigit(rune(text[at])))
	}
	for from := 0; ; from++ {
		next := strings.Index(text[from:], word)
		if next < 0 {
			return false
		}
		from += next
		end := from + len(word)
		if (!isInWord(from-1) || !isInWord(from)) && (!isInWord(end) || !isInWord(end-1)) {
			return true
		}
	}
}

// sharedEnd counts the last parts that two addresses share. Any two items are alike, since a template may put others before them.
func sharedEnd(a, b chart.Address) (count int) {
	for i, hop := range slices.Backward(a) {
		at := len(b) - len(a) + i
		if at < 0 || hop.IsItem != b[at].IsItem || hop.Key != b[at].Key {
			break
		}
		count++
	}
	return count
}
