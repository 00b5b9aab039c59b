// Package origins finds the file and line, or the flag, that sets a value. It parses no file until it is asked for a line.
package origins

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
)

// Layer is one source of values.
type Layer struct {
	// Tree is what it sets, from the top chart's values.
	Tree map[string]any
	// Place is where a value is said to be set if no passage has it.
	Place result.ValueLocation
	// Passages, if set, lists where the values may be written. Of two that fit a value alike, the later counts.
	Passages func() []Passage
	// Shared marks a layer that may be meant for other charts too.
	Shared bool
}

// Layers go each over the one before.
type Layers []Layer

// Origin is where one value is set.
type Origin struct {
	result.ValueLocation
	Shared bool

	written *written
}

// Find is false for an address that no layer has. Of several layers that add to a map, it takes the uppermost.
func (all Layers) Find(address chart.Address) (Origin, bool) {
	for _, layer := range slices.Backward(all) {
		if value, isSet := address.In(layer.Tree); isSet {
			origin := layer.find(address, value)
			origin.Key = address.String()
			return origin, true
		}
	}
	return Origin{}, false
}

func (l Layer) find(address chart.Address, value any) Origin {
	origin := Origin{ValueLocation: l.Place, Shared: l.Shared}
	if l.Passages == nil {
		return origin
	}
	var best int
	for _, passage := range l.Passages() {
		found, isThere := passage.find(address)
		if !isThere {
			continue
		}
		fit := int(passage.claim)
		if passage.agrees(address, value) {
			fit += int(certain) + 1
		} else if passage.claim != certain {
			continue
		}
		if fit >= best {
			best, origin.ValueLocation, origin.written = fit, passage.file.place, &found
			origin.Line = passage.offset + cmp.Or(found.key, found.value).Line
		}
	}
	return origin
}

// HoldsAnchor reports whether the value, or one below it, is written with a YAML anchor.
func (o Origin) HoldsAnchor() bool { return o.written != nil && hasAnchor(o.written.value) }

// Copies lists the other addresses to which YAML aliases bring the very key.
func (o Origin) Copies() []chart.Address {
	if o.written == nil || o.written.key == nil {
		return nil
	}
	all := addressesOf(o.written.key, o.written.in.root, o.written.in.under)
	return slices.DeleteFunc(all, func(address chart.Address) bool { return address.String() == o.Key })
}
