package flow

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// lookedUp names what lookup gives, and all within it.
const lookedUp = "lookup"

// truth is the condition under which if takes a term. It is constant only where that is certain.
func truth(t *term) *Condition {
	switch t.shape {
	case constant:
		return certain(t.constant != nil && t.constant != "" && t.constant != false && t.constant != 0.0)
	case reference:
		if t.path == "" {
			return always
		}
		return atom(Truthy, t.path, nil)
	case boolean:
		return t.cond
	case either:
		return testCases(t, truth)
	case list:
		return isAny(t.items)
	case dict:
		return truthOfTable(t.table)
	case text, printed:
		return writes(t, false)
	case computed:
		return truthOfResult(t)
	case builtin:
		if t.name == lookedUp {
			return atom(Lookup, "", nil)
		} else if strings.HasPrefix(t.name, ".Release") || strings.HasPrefix(t.name, ".Capabilities") {
			return always
		}
	case fileSet:
		return and(t.cond, certain(len(t.files) > 0))
	}
	return unknown
}

func isAny(items []item) *Condition {
	return or(lists.Map(items, func(it item) *Condition { return it.when })...)
}

func truthOfTable(t *table) *Condition {
	ways := []*Condition{isAny(t.loose)}
	for _, key := range t.keys() {
		ways = append(ways, testCases(t.entries[key].value(), func(c *term) *Condition { return certain(c != absent) }))
	}
	t.visit(func() { ways = append(ways, lists.Map(t.layers, truth)...) })
	return or(ways...)
}

func truthOfResult(t *term) *Condition {
	if len(t.parts) == 0 {
		return unknown
	}
	switch subject := t.subject(); {
	case t.name == "trim":
		return writes(subject, true)
	case t.name == "len" || t.name == "b64enc" || t.name == "b64dec":
		return truth(subject)
	case t.name == "until":
		return testCases(spelled(subject), func(count *term) *Condition {
			if count.shape == reference {
				return atom(Greater, count.path, 0.0)
			}
			return uncertain(truth(count))
		})
	case t.name == "quote" || t.name == "sha256sum":
		return always
	case t.name == "join" && subject.shape == list:
		return uncertain(or(lists.Map(subject.items, func(it item) *Condition { return and(it.when, writes(it.value, false)) })...))
	case t.name == "join" || t.name == "fromYaml" || t.name == "index" && subject.shape == builtin || keepsMeaning[t.name]:
		return uncertain(truth(subject))
	}
	return doubtAbout(t)
}

// uncertain is for a condition that is only nearly right, and so must not rule out an arm.
func uncertain(c *Condition) *Condition {
	if c == always || c == never {
		return unknown
	}
	return c
}

// writes is the condition under which a term prints anything, or anything but space.
func writes(t *term, trimmed bool) *Condition {
	switch t.shape {
	case constant:
		if t.constant == nil {
			return unknown // "<no value>" is taken out of some texts, and left in others
		}
		s, isString := t.asString()
		return certain(!isString || s != "" && (!trimmed || strings.TrimSpace(s) != ""))
	case boolean, list:
		return always
	case builtin:
		return truth(t)
	case either:
		return choose(t.cond, writes(t.parts[0], trimmed), writes(t.parts[1], trimmed))
	case text, printed:
		ways := make([]*Condition, len(t.parts))
		for i, part := range t.parts {
			if ways[i] = writes(part, trimmed); ways[i] == always {
				return always
			}
		}
		return or(ways...)
	case computed:
		if t.name == "trim" || trimmed && (t.name == "nindent" || t.name == "indent") {
			return writes(t.subject(), true)
		}
	}
	return uncertain(truth(t))
}

// presence is the condition under which a term is there.
func presence(t *term) *Condition {
	return testCases(unwrapped(t), func(c *term) *Condition {
		switch c.shape {
		case reference:
			return atom(Present, c.path, nil)
		case computed, builtin:
			return uncertain(truth(c))
		}
		return certain(c != absent)
	})
}

// doubtAbout is Unknown, with the first value that has a part in it.
func doubtAbout(terms ...*term) *Condition {
	for _, leaf := range leavesOf(compute(blur, terms...)) {
		if leaf.shape == reference {
			return atom(Unknown, leaf.path, nil)
		} else if leaf.name == lookedUp {
			return atom(Lookup, "", nil)
		}
	}
	return unknown
}

// test is truth, and notes the use.
func (a *analysis) test(t *term) *Condition {
	if !a.spend(t.size) {
		return unknown
	}
	a.note(t, Use{Kind: Tested})
	return truth(t)
}

// relate holds two terms against each other, in each of their spellings.
func (a *analysis) relate(function string, left, right *term, test func(left, right *term) *Condition) *Condition {
	a.note(left, Use{Kind: Compared, Function: function})
	a.note(right, Use{Kind: Compared, Function: function})
	same := func(t *term) *term { return t }
	right = mapSpellings(right, same)
	return testCases(mapSpellings(left, same), func(left *term) *Condition {
		if !a.spend(junctionCost + left.size + right.size) {
			return unknown
		}
		return testCases(right, func(right *term) *Condition { return test(left, right) })
	})
}

func (a *analysis) equal(left, right *term) *Condition {
	if left.shape == constant {
		left, right = right, left
	}
	if right.constant == "" && left.isText() {
		return not(a.test(left))
	}
	return a.relate("eq", left, right, func(left, right *term) *Condition {
		if left.shape == constant {
			left, right = right, left
		}
		if right.shape != constant {
			a.note(compute("eq", left, right), Use{Kind: Passed})
			return doubtAbout(left, right)
		}
		return a.equalsConstant(left, right)
	})
}

func (a *analysis) equalsConstant(t, wanted *term) *Condition {
	switch n, isNumber := wanted.constant.(float64); {
	case t.shape == constant:
		return certain(t.constant == wanted.constant)
	case t.shape == reference && (wanted.constant == nil || wanted.constant == "<nil>"):
		return not(atom(Present, t.path, nil))
	case t.shape == reference:
		a.suggest(t.path, wanted.constant, false)
		return atom(Equal, t.path, wanted.constant)
	case t.shape == keyOf && !stepOf(wanted).Each:
		return atom(Present, t.path.Step(stepOf(wanted)), nil)
	case t.shape == boolean && (wanted.constant == true || wanted.constant == false):
		return choose(t.cond, certain(wanted.constant == true), certain(wanted.constant == false))
	case t.name == "len" && isNumber:
		return and(longer(t.subject(), n-1), not(longer(t.subject(), n)))
	case t.name == "kindOf" || t.name == "typeOf":
		return ofKind(t.subject(), fmt.Sprint(wanted.constant))
	case wanted.constant == "":
		return uncertain(not(truth(t)))
	}
	return doubtAbout(t)
}

func (a *analysis) greater(left, right *term) *Condition {
	return a.relate("gt", left, right, func(left, right *term) *Condition {
		low, isLow := numberOf(right)
		high, isHigh := numberOf(left)
		switch {
		case isLow && isHigh && !left.isText():
			return certain(high > low)
		case isLow && left.shape == reference:
			return atom(Greater, left.path, low)
		case isHigh && right.shape == reference:
			return atom(Less, right.path, high)
		case isLow && left.name == "len":
			return longer(left.subject(), low)
		case isHigh && right.name == "len":
			return not(longer(right.subject(), high-1))
		case isLow && isMinorVersion(left):
			return a.kubeVersion(fmt.Sprintf(">=1.%v-0", low+1))
		case isHigh && isMinorVersion(right):
			return a.kubeVersion(fmt.Sprintf("<1.%v-0", high))
		}
		return doubtAbout(left, right)
	})
}

func numberOf(t *term) (_ float64, isNumber bool) {
	if s, isString := t.asString(); isString {
		n, err := strconv.ParseFloat(s, 64)
		return n, err == nil
	}
	n, isNumber := t.constant.(float64)
	return n, isNumber
}

func longer(t *term, n float64) *Condition {
	return testCases(unwrapped(t), func(c *term) *Condition {
		switch {
		case n < 0:
			return always
		case n == 0:
			return truth(c)
		case c.shape == reference:
			return atom(Longer, c.path, n)
		case c.isExactList():
			return certain(float64(len(c.items)) > n)
		}
		return and(truth(c), doubtAbout(c))
	})
}

// kindsOfTypes has the names that typeIs takes.
var kindsOfTypes = map[string]string{"map[string]interface {}": "map", "[]interface {}": "slice", "<nil>": "invalid"}

func ofKind(t *term, kind string) *Condition {
	if known, isType := kindsOfTypes[kind]; isType {
		kind = known
	}
	return testCases(unwrapped(t), func(c *term) *Condition {
		_, isNumber := c.constant.(float64)
		switch {
		case c.shape == reference:
			return atom(OfKind, c.path, kind)
		case isNumber && (strings.HasPrefix(kind, "int") || kind == "float64"), strings.ContainsAny(kind, "[."):
			return unknown
		case c.shape == constant:
			return certain(reflect.ValueOf(c.constant).Kind().String() == kind)
		case c.isText() || givesText[c.name]:
			return certain(kind == "string")
		case c.shape == dict:
			return certain(kind == "map")
		case c.shape == list:
			return certain(kind == "slice")
		case c.shape == boolean:
			return certain(kind == "bool")
		}
		return doubtAbout(c)
	})
}

// contains stands for hasPrefix and hasSuffix too.
func (a *analysis) contains(function string, part, whole *term) *Condition {
	return a.relate(function, part, whole, func(part, whole *term) *Condition {
		wanted, isKnown := part.asString()
		switch {
		case isKnown && whole.shape == constant:
			if result, isFolded := fold(function, part, whole); isFolded {
				return truth(result)
			}
		case isKnown && whole.shape == reference:
			if wanted != "{{" {
				a.suggest(whole.path, wanted, false)
			}
			return atom(Contains, whole.path, wanted)
		case part.shape == reference && whole.shape == constant:
			return a.equalsConstant(part, whole)
		}
		return doubtAbout(part, whole)
	})
}

// has is Sprig's.
func (a *analysis) has(wanted, within *term) *Condition {
	return testCases(within, func(within *term) *Condition {
		if within.name == ".Capabilities.APIVersions" {
			return a.hasAPI(wanted)
		}
		a.note(within, Use{Kind: Ranged, Function: "has"})
		return or(lists.Map(a.itemsOf(within), func(it item) *Condition { return and(it.when, a.equal(it.value, wanted)) })...)
	})
}

func (a *analysis) hasAPI(api *term) *Condition {
	return a.relate("Has", api, null, func(api, _ *term) *Condition {
		name, isKnown := api.asString()
		if !isKnown {
			return doubtAbout(api)
		}
		a.apis[name] = true
		return atom(HasAPI, "", name)
	})
}

func (a *analysis) kubeVersion(constraint string) *Condition {
	a.kubeVersions[constraint] = true
	return atom(KubeVersion, "", constraint)
}

func (a *analysis) inRange(constraint, version *term) *Condition {
	return a.relate("semverCompare", constraint, version, func(constraint, version *term) *Condition {
		wanted, isKnown := constraint.asString()
		switch {
		case !isKnown:
		case version.shape == reference:
			return atom(InRange, version.path, wanted)
		case mentions(version, ".Capabilities.KubeVersion"):
			return a.kubeVersion(wanted)
		default:
			if result, isFolded := fold("semverCompare", constraint, version); isFolded {
				return truth(result)
			}
		}
		return doubtAbout(constraint, version)
	})
}

func isMinorVersion(t *term) bool { return mentions(t, ".Capabilities.KubeVersion.Minor") }

func mentions(t *term, object string) bool {
	return slices.ContainsFunc(leavesOf(t), func(leaf *term) bool { return leaf.shape == builtin && strings.HasPrefix(leaf.name, object) })
}
