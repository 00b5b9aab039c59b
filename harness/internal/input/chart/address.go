package chart

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Address leads to one place in a tree of maps and lists. The empty one is the tree itself.
type Address []Hop

// Hop is a key of a map, or with IsItem an index of a list.
type Hop struct {
	Key    string
	Index  int
	IsItem bool
}

// AddressOf leads through maps.
func AddressOf(keys ...string) (address Address) {
	for _, key := range keys {
		address = append(address, Hop{Key: key})
	}
	return address
}

// Then is a new address that goes on from this one.
func (a Address) Then(hops ...Hop) Address { return slices.Concat(a, hops) }

// Within reports whether the address is the other, or lies below it.
func (a Address) Within(other Address) bool {
	return len(a) >= len(other) && slices.Equal(a[:len(other)], other)
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)

// String is as --set takes it, such as ingress.hosts[0].name.
func (a Address) String() string {
	var text strings.Builder
	for i, hop := range a {
		switch {
		case hop.IsItem:
			fmt.Fprintf(&text, "[%d]", hop.Index)
		case i > 0:
			text.WriteString("." + keyEscaper.Replace(hop.Key))
		default:
			text.WriteString(keyEscaper.Replace(hop.Key))
		}
	}
	return text.String()
}

// In gives what a tree has at the address.
func (a Address) In(tree any) (value any, found bool) {
	for _, hop := range a {
		if items, _ := tree.([]any); hop.IsItem {
			if hop.Index >= len(items) {
				return nil, false
			}
			tree = items[hop.Index]
			continue
		}
		entries, _ := tree.(map[string]any)
		if tree, found = entries[hop.Key]; !found {
			return nil, false
		}
	}
	return tree, true
}

// Children gives the entries of a map by key, or the items of a list. Any other value has none.
func Children(value any) iter.Seq2[Hop, any] {
	return func(yield func(Hop, any) bool) {
		entries, _ := value.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if !yield(Hop{Key: key}, entries[key]) {
				return
			}
		}
		items, _ := value.([]any)
		for i, item := range items {
			if !yield(Hop{Index: i, IsItem: true}, item) {
				return
			}
		}
	}
}

// Descendants gives a value and all that is below it, each before its children.
func Descendants(value any) iter.Seq2[Address, any] {
	return func(yield func(Address, any) bool) { descend(nil, value, yield) }
}

func descend(at Address, value any, yield func(Address, any) bool) bool {
	if !yield(at, value) {
		return false
	}
	for hop, child := range Children(value) {
		if !descend(at.Then(hop), child, yield) {
			return false
		}
	}
	return true
}

// IsCollection holds for a map and for a list.
func IsCollection(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// Text spells a value so that equal ones are alike, whichever parser has read their numbers. It is empty for nil.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case map[string]any, []any:
		encoded, _ := json.Marshal(value) // it is a tree of values
		return string(encoded)
	}
	return fmt.Sprint(value)
}
