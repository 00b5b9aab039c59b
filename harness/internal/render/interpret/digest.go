package interpret

import (
	"hash/maphash"
	"math"
	"math/rand/v2"
	"reflect"
)

var seed = maphash.MakeSeed()

// Digest is equal for values that no template can tell apart, and otherwise differs but for a chance of one in 2^64.
// It holds within one process. That of a value which holds itself equals no other.
func Digest(value any) uint64 {
	var d digester
	if sum := d.of(value, 0); !d.gaveUp {
		return sum
	}
	return rand.Uint64()
}

func digestOfAspect(value any, seen aspect) uint64 {
	const aMap, aFilledMap = 1, 2
	_, isMissing := value.(missingKey)
	switch entries, _ := AsMap(value); {
	case seen == present:
		return maphash.Comparable(seed, isMissing)
	case isMissing:
		return Digest(nil)
	case entries == nil || seen == whole:
		return Digest(value)
	case seen == filled && len(entries) > 0:
		return aFilledMap
	}
	return aMap
}

type digester struct{ gaveUp bool }

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// of spares reflection for what values files hold.
func (d *digester) of(value any, depth int) (sum uint64) {
	const ofNil, ofMap, ofList = 3, 4, 5
	if d.gaveUp = d.gaveUp || depth > maxNesting; d.gaveUp {
		return 0
	}
	switch value := value.(type) {
	case nil:
		return ofNil
	case string:
		return maphash.String(seed, value)
	case addressable:
		return d.reflected(value.pointer, depth)
	case map[string]any:
		if value != nil {
			for key, item := range value {
				sum += mix(maphash.String(seed, key), d.of(item, depth+1))
			}
			return mix(ofMap, sum)
		}
	case []any:
		if value != nil {
			for _, item := range value {
				sum = mix(sum, d.of(item, depth+1))
			}
			return mix(ofList, sum)
		}
	}
	return d.reflected(reflect.ValueOf(value), depth)
}

func (d *digester) reflected(value reflect.Value, depth int) uint64 {
	if d.gaveUp = d.gaveUp || depth > maxNesting; d.gaveUp || !value.IsValid() {
		return 0
	}
	var sum uint64
	switch kind := value.Kind(); {
	case value.IsZero() && !value.CanFloat():
	case kind == reflect.Bool:
		sum = 1
	case kind == reflect.String:
		sum = maphash.String(seed, value.String())
	case value.CanInt():
		sum = uint64(value.Int())
	case value.CanUint():
		sum = value.Uint()
	case value.CanFloat():
		sum = math.Float64bits(value.Float())
	case kind == reflect.Pointer || kind == reflect.Interface:
		sum = d.reflected(value.Elem(), depth+1)
	case kind == reflect.Struct:
		for i := range value.NumField() {
			sum = mix(sum, d.reflected(value.Field(i), depth+1))
		}
	case kind == reflect.Slice || kind == reflect.Array:
		sum = 1
		for i := range value.Len() {
			sum = mix(sum, d.reflected(value.Index(i), depth+1))
		}
	case kind == reflect.Map:
		sum = d.reflectedMap(value, depth)
	default:
		d.gaveUp = true
	}
	return mix(maphash.String(seed, value.Type().String()), sum)
}

func (d *digester) reflectedMap(value reflect.Value, depth int) uint64 {
	if value.CanInterface() {
		if entries, isMap := AsMap(value.Interface()); isMap {
			return d.of(entries, depth)
		}
	}
	sum := uint64(1)
	// Only .Files holds bytes. A program's never change, and may be large.
	isFiles := value.Type().Elem() == reflect.TypeFor[[]byte]()
	for key, item := range value.Seq2() {
		if isFiles {
			item = reflect.Value{}
		}
		sum += mix(d.reflected(key, depth+1), d.reflected(item, depth+1))
	}
	return sum
}
