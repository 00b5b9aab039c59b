package flow

import (
	"strings"
)

// Path leads from the top chart's values to a value, as in ingress.hosts.*.name. Keys are escaped as for --set.
// The empty one is all values. A subchart's globals go by the top chart's path, global.
type Path string

// Step is a key, or Each.
type Step struct {
	Key string
	// Each is any item of a list or any key of a map: a template's text does not tell the two apart.
	Each bool
}

var keyEscapes = strings.NewReplacer(`\`, `\\`, ".", `\.`, "*", `\*`, "[", `\[`, ",", `\,`, "=", `\=`)

// PathOf joins keys.
func PathOf(keys ...string) (path Path) {
	for _, key := range keys {
		path = path.Key(key)
	}
	return path
}

// Key is the path of one key of this map.
func (p Path) Key(key string) Path {
	if key == "" {
		return p.Join(`\` + `"`) // so that it differs from no step
	}
	return p.Join(Path(keyEscapes.Replace(key)))
}

// Each is the path of any item or key.
func (p Path) Each() Path { return p.Join("*") }

// Step is Key or Each.
func (p Path) Step(step Step) Path {
	if step.Each {
		return p.Each()
	}
	return p.Key(step.Key)
}

// Join goes on by a path that starts at this one.
func (p Path) Join(rest Path) Path {
	if p == "" || rest == "" {
		return p + rest
	}
	return p + "." + rest
}

// Steps takes the path apart.
func (p Path) Steps() (steps []Step) {
	for p != "" {
		var step Step
		step, p = p.cut()
		steps = append(steps, step)
	}
	return steps
}

func (p Path) cut() (first Step, rest Path) {
	head, tail, _ := strings.Cut(string(p), ".")
	if !strings.Contains(head, `\`) {
		if head == "*" {
			return Step{Each: true}, Path(tail)
		}
		return Step{Key: head}, Path(tail)
	}
	if head == `\"` {
		return Step{}, Path(tail)
	}
	var key []byte
	for i := 0; i < len(p); i++ {
		if p[i] == '.' {
			return Step{Key: string(key)}, p[i+1:]
		}
		if p[i] == '\\' && i+1 < len(p) {
			i++
		}
		key = append(key, p[i])
	}
	return Step{Key: string(key)}, ""
}

// Parent leaves out the last step.
func (p Path) Parent() (parent Path) {
	steps := p.Steps()
	for _, step := range steps[:max(len(steps)-1, 0)] {
		parent = parent.Step(step)
	}
	return parent
}

// Within reports whether the path is the other or lies below it. Each matches only Each.
func (p Path) Within(other Path) bool {
	return other == "" || p == other || len(p) > len(other) && p[len(other)] == '.' && p[:len(other)] == other
}

// Below gives the rest of a path that may be the other or lie below it. Each matches any step, on either side.
func (p Path) Below(other Path) (rest Path, matches bool) {
	for other != "" {
		if p == "" {
			return "", false
		}
		var own, wanted Step
		own, p = p.cut()
		wanted, other = other.cut()
		if own != wanted && !own.Each && !wanted.Each {
			return "", false
		}
	}
	return p, true
}

func (p Path) String() string { return string(p) }
