package explore

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/render/flow"
)

// truth is ordered, so that "and" is the least of its operands, and "or" the greatest.
type truth int

const (
	no truth = iota - 1
	maybe
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// judge says whether a condition holds in a world, as far as the values tell.
func (s solver) judge(c *flow.Condition, w world) truth {
	switch c.Op {
	case flow.Always, flow.Never:
		return truthOf(c.Op == flow.Always)
	case flow.Not:
		return -s.judge(c.Operands[0], w)
	case flow.And, flow.Or:
		decisive := truthOf(c.Op == flow.Or)
		verdict := -decisive
		for _, operand := range c.Operands {
			if own := s.judge(operand, w); own == decisive {
				return own
			} else if own == maybe {
				verdict = maybe
			}
		}
		return verdict
	case flow.Enabled:
		return truthOf(s.isEnabled(c.Path, w))
	case flow.HasAPI:
		api := fmt.Sprint(c.Constant)
		if s.anyCluster {
			return maybe
		}
		return truthOf(s.served[api] || w.changes.has(apiChange(api)) || w.start.fixes.has(apiChange(api)))
	case flow.KubeVersion:
		if s.anyCluster {
			return maybe
		}
		return inRange(s.kubernetes, c.Constant)
	case flow.IsUpgrade, flow.Lookup, flow.Unknown:
		return maybe
	default:
		return test(c, w.at(c.Path))
	}
}

func apiChange(api string) change { return newChange(ofAPI, flow.PathOf(api), api) }

// test judges a condition on one value.
func test(c *flow.Condition, value any) truth {
	own, isNumber := numberOf(value)
	bound, _ := numberOf(c.Constant)
	switch c.Op {
	case flow.Truthy:
		return truthOf(isTruthy(value))
	case flow.Present:
		return truthOf(value != nil)
	case flow.Equal:
		return truthOf(textOf(value) == textOf(c.Constant))
	case flow.Greater:
		return truthOf((isNumber || !isTruthy(value)) && own > bound)
	case flow.Less:
		return truthOf((isNumber || !isTruthy(value)) && own < bound)
	case flow.Longer:
		size, _ := sizeOf(value)
		return truthOf(float64(size) > bound)
	case flow.Contains:
		return truthOf(strings.Contains(textOf(value), textOf(c.Constant)))
	case flow.OfKind:
		kind := reflect.ValueOf(value).Kind().String()
		return truthOf(kind == c.Constant)
	case flow.InRange:
		return inRange(textOf(value), c.Constant)
	default:
		return maybe
	}
}

// textOf is empty for nil. Templates often turn a value into text before they compare it.
func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func numberOf(value any) (_ float64, isNumber bool) {
	number, err := strconv.ParseFloat(textOf(value), 64)
	return number, err == nil
}

func inRange(version string, constraint flow.Constant) truth {
	own, ownErr := semver.NewVersion(version)
	wanted, wantedErr := semver.NewConstraint(textOf(constraint))
	if ownErr != nil || wantedErr != nil {
		return maybe
	}
	return truthOf(wanted.Check(own))
}

// switchesOf lists the values that turn a subchart on or off, in the order in which Helm asks them.
func (s solver) switchesOf(subchart flow.Path) (conditions, tags []flow.Path) {
	found, _ := lists.First(s.flow.Subcharts, func(sub flow.Subchart) bool { return sub.Path == subchart })
	return found.Conditions, found.Tags
}

func (s solver) isEnabled(subchart flow.Path, w world) bool {
	conditions, tags := s.switchesOf(subchart)
	for _, path := range conditions {
		if on, isSet := w.at(path).(bool); isSet {
			return on
		}
	}
	settings := lists.Map(tags, w.at)
	return slices.Contains(settings, any(true)) || !slices.Contains(settings, any(false))
}

// isLibrary holds for a subchart that no user turns off, since its parent's templates need it.
func (s solver) isLibrary(subchart flow.Path) bool {
	return slices.ContainsFunc(s.flow.Subcharts, func(sub flow.Subchart) bool { return sub.Path == subchart && sub.Library })
}
