package flow

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// hole stands in a text for what is not known. It is a letter, so that it may stand in the name of a field too.
const hole = "ᐁ"

const (
	// mostSpelledSize is the size of the largest term that is spelled out, and mostSpellings how many ways it may have.
	mostSpelledSize = 200
	mostSpellings   = 48
	// mostFolded is the length of the longest text that is worked out.
	mostFolded = 1 << 16
)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

var (
	// keepsMeaning has the functions whose result is compared as their last argument would be.
	keepsMeaning = setOf("toString lower upper title trim trimAll trimSuffix trimPrefix trunc int int64 float64 atoi tpl toYaml toJson")
	// foldable has the functions that are called if their arguments are constant. None makes much of little, or depends on chance.
	foldable = setOf(`toString lower upper title untitle trim trimAll trimSuffix trimPrefix trunc replace quote squote nospace
		camelcase snakecase kebabcase base dir ext clean contains hasPrefix hasSuffix semverCompare splitList regexMatch
		int int64 float64 atoi`)
	givesText = setOf("toString toYaml toJson tpl quote squote trim trunc trimSuffix lower upper replace printf join indent nindent b64enc")

	sprigFunctions = sync.OnceValue(sprig.GenericFuncMap)
)

// fold calls a function whose arguments are all constant.
func fold(function string, arguments ...*term) (_ *term, isFolded bool) {
	if !foldable[function] {
		return nil, false
	}
	callee := reflect.ValueOf(sprigFunctions()[function])
	signature := callee.Type()
	if len(arguments) != signature.NumIn() {
		return nil, false
	}
	given, length := make([]reflect.Value, len(arguments)), 1
	for i, argument := range arguments {
		if argument.shape != constant || argument.constant == nil {
			return nil, false
		}
		value := argument.constant
		if n, isNumber := value.(float64); isNumber && n == float64(int(n)) {
			value = int(n)
		} else if s, isString := value.(string); isString {
			length *= len(s) + 1
		}
		given[i] = reflect.ValueOf(value)
		if length > mostFolded || !signature.IsVariadic() && !given[i].Type().AssignableTo(signature.In(i)) {
			return nil, false
		}
	}
	results := callee.Call(given)
	if len(results) > 1 && !results[1].IsNil() {
		return nil, false
	}
	return termOf(results[0].Interface())
}

func termOf(value any) (_ *term, isKnown bool) {
	switch value := value.(type) {
	case string, bool, float64:
		return literal(value), true
	case int:
		return literal(float64(value)), true
	case int64:
		return literal(float64(value)), true
	case []string:
		return listOf(lists.Map(value, func(s string) item { return item{when: always, value: literal(s)} })), true
	}
	return nil, false
}

// spelled works a term out to constants and plain values, as far as it can, for each way through its branches.
func spelled(t *term) *term {
	if t.size > mostSpelledSize && t.shape != either {
		return t
	}
	switch t.shape {
	case either:
		return mapCases(t, spelled)
	case dict:
		if plain := unwrapped(t); plain != t {
			return spelled(plain)
		}
	case printed:
		return mapCases(spelled(t.parts[0]), asText)
	case text:
		joined := nothing
		for _, part := range t.parts {
			next := mapCases(spelled(part), asText)
			if countCases(joined)*countCases(next) > mostSpellings {
				return t
			}
			joined = mapCases(joined, func(left *term) *term { return mapCases(next, func(right *term) *term { return abut(left, right) }) })
		}
		return joined
	case computed:
		if len(t.parts) > 0 && (foldable[t.name] || keepsMeaning[t.name]) {
			return mapCases(spelled(t.subject()), func(subject *term) *term { return respelled(t, subject) })
		}
	}
	return t
}

func respelled(call, subject *term) *term {
	arguments := append(slices.Clone(call.parts[:len(call.parts)-1]), subject)
	if result, isFolded := fold(call.name, arguments...); isFolded {
		return result
	}
	switch {
	case subject.shape == boolean && (call.name == "toString" || call.name == "toYaml" || call.name == "toJson"):
		return asText(subject)
	case keepsMeaning[call.name] && (subject.shape == reference || subject.shape == builtin || subject.name == "len"):
		return subject
	}
	return compute(call.name, arguments...)
}

func asText(t *term) *term {
	switch {
	case t.shape == boolean:
		return pick(t.cond, literal("true"), literal("false"))
	case t.shape != constant || t.isText():
		return t
	case t.constant == nil:
		return opaque
	}
	return literal(fmt.Sprint(t.constant))
}

func abut(left, right *term) *term {
	before, isBefore := left.asString()
	after, isAfter := right.asString()
	switch {
	case isBefore && isAfter && len(before)+len(after) <= mostFolded:
		return literal(before + after)
	case isBefore && before == "":
		return right
	case isAfter && after == "":
		return left
	}
	return concatenate(left, right)
}

func countCases(t *term) int {
	if t.shape != either {
		return 1
	}
	return countCases(t.parts[0]) + countCases(t.parts[1])
}

func mapSpellings(t *term, convert func(*term) *term) *term {
	if plain := spelled(t); countCases(plain) <= mostSpellings {
		return mapCases(plain, convert)
	}
	return convert(compute(blur, t))
}

// spelling is one thing that a term may be.
type spelling struct {
	when *Condition
	*term
}

func spellings(t *term) (all []spelling) {
	eachCase(mapSpellings(t, func(t *term) *term { return t }), always, func(when *Condition, c *term) { all = append(all, spelling{when, c}) })
	return all
}

// outline is a term's text, with a hole for each part that is not constant.
func outline(t *term) string {
	if s, isString := t.asString(); isString {
		return s
	} else if t.shape == text || t.shape == printed {
		return strings.Join(lists.Map(t.parts, outline), "")
	}
	return hole
}

// patternOf matches all that an outline may be.
func patternOf(outline string) *regexp.Regexp {
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(outline, hole)), hole, ".*") + "$")
}

func holdsAction(t *term) bool {
	s, _ := t.asString()
	return strings.Contains(s, "{{")
}

var formatVerb = regexp.MustCompile(`%[-+# 0-9.]*[a-zA-Z%]`)

// format is printf.
func format(arguments []*term) *term {
	layout, isKnown := spelled(arguments[0]).asString()
	rest := arguments[1:]
	if !isKnown || strings.Contains(layout, "%[") {
		return compute("printf", arguments...)
	}
	var parts []*term
	from := 0
	for _, match := range formatVerb.FindAllStringIndex(layout, -1) {
		parts = append(parts, literal(layout[from:match[0]]))
		from = match[1]
		switch verb := layout[match[0]:match[1]]; {
		case verb == "%%":
			parts = append(parts, literal("%"))
		case len(rest) == 0:
			parts = append(parts, opaque)
		case verb == "%s" || verb == "%v" || verb == "%d" || verb == "%t":
			parts, rest = append(parts, rest[0]), rest[1:]
		case verb == "%q":
			parts, rest = append(parts, compute("quote", rest[0])), rest[1:]
		default:
			parts, rest = append(parts, compute("printf", rest[0])), rest[1:]
		}
	}
	if parts = append(parts, literal(layout[from:])); len(rest) > 0 {
		parts = append(parts, compute("printf", rest...))
	}
	return concatenate(parts...)
}
