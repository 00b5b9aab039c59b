package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/timeline"
)

// RandomSource is the object that a field owes its random value to: the Secret or ConfigMap that has the same value, as with a webhook's CA,
// or that the pods read, as with a checksum. Else it is the field's own object. It is false for a field that is not random.
func (e Step) RandomSource(ref timeline.Ref, path string) (source manifest.Object, isRandom bool) {
	object, _ := e.Rendered(ref)
	if !slices.Contains(object.Random, path) {
		return manifest.Object{}, false
	}
	holders := once(e, "random holders", func() manifest.Manifest {
		return e.Where(func(o manifest.Object) bool {
			return len(o.Random) > 0 && (o.Ref.Kind() == "Secret" || o.Ref.Kind() == "ConfigMap")
		})
	})
	if holder, found := lists.First(holders, func(holder manifest.Object) bool { return sharesRandomValue(holder, object) }); found {
		return holder, true
	}
	// Of several that the pods read, nothing tells which a checksum follows.
	read := lists.Filter(holders, func(holder manifest.Object) bool { return slices.Contains(object.Needs, holder.Ref) })
	if len(read) == 1 && digest().MatchString(object.Fields[path]) {
		return read[0], true
	}
	return object, true
}

var digest = lazily(`^[0-9a-f]{32,}$`)

func sharesRandomValue(a, b manifest.Object) bool {
	return slices.ContainsFunc(a.Random, func(path string) bool {
		value := a.Fields[path]
		return value != "" && slices.ContainsFunc(b.Random, func(other string) bool { return b.Fields[other] == value })
	})
}
