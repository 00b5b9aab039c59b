package render

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
)

// chance stands for all that differs between two runs of Helm: random values, the time, and the order of a map.
// Equal ones give equal values, so that a report repeats. An odd and an even one never do, so that no luck hides a difference.
type chance struct {
	seed string
	odd  bool
	// random is nil until something is drawn.
	random *rand.Rand
	// used marks one that a template has asked.
	used bool
}

func newChance(r Renderer, draw int) chance {
	return chance{seed: fmt.Sprintln(r.Name, r.Chart.Version, draw), odd: draw%2 == 1}
}

// in is the chance of one file, which does not depend on what the files before it have drawn.
func (c chance) in(file string) chance { return chance{seed: c.seed + file, odd: c.odd} }

// repeatsIn reports whether a file that has had this chance would get the same from that of another rendering.
func (c chance) repeatsIn(other chance, file string) bool {
	return !c.used || c.odd == other.odd && (c.random == nil || c.seed == other.in(file).seed)
}

func (c chance) opposite() chance { return chance{seed: c.seed, odd: !c.odd} }

func (p *probe) draws() *rand.Rand {
	if p.chance.used = true; p.chance.random == nil {
		p.chance.random = rand.New(rand.NewChaCha8(sha256.Sum256([]byte(p.chance.seed))))
	}
	return p.chance.random
}

// pick draws from the lower half of the numbers below count, or for an odd chance from the upper.
func (f functions) pick(count int) int {
	random, half := f.probe.draws(), count/2
	if f.probe.chance.odd || count == 1 {
		return half + random.IntN(count-half)
	}
	return random.IntN(half)
}

func (f functions) text(length int, alphabet string) string {
	f.allowText(length, 1)
	if length <= 0 {
		return ""
	}
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[f.pick(len(alphabet))]
	}
	return string(text)
}

// Each letter is beside its capital, so that the halves stay apart after lower or upper.
const (
	earlyLetters = "aAbBcCdDeEfFgGhHiIjJkKlLmM"
	lateLetters  = "nNoOpPqQrRsStTuUvVwWxXyYzZ"
	alphanumeric = "01234" + earlyLetters + "56789" + lateLetters
)

func (f functions) RandAlphaNum(length int) string { return f.text(length, alphanumeric) }
func (f functions) RandAlpha(length int) string    { return f.text(length, earlyLetters+lateLetters) }

// RandNumeric draws only the first and the last digit by halves: a few digits must still give many numbers.
func (f functions) RandNumeric(length int) string {
	digits := []byte(f.text(length, "0123456789"))
	for i := 1; i < length-1; i++ {
		digits[i] = byte('0' + f.probe.draws().IntN(10))
	}
	return string(digits)
}

func (f functions) RandASCII(length int) string {
	return f.text(length, ` !"#$%&'()*+,-./`+alphanumeric+":;<=>?@[\\]^_`{|}~")
}

func (f functions) RandInt(least, bound int) int { return least + f.pick(bound-least) }

func (f functions) RandBytes(count int) string {
	f.allowText(count, 1)
	drawn := make([]byte, count)
	for i := range drawn {
		drawn[i] = byte(f.pick(256))
	}
	return base64.StdEncoding.EncodeToString(drawn)
}

func (f functions) UUID() string {
	hex := func(length int) string { return f.text(length, "01234abc56789def") }
	return strings.Join([]string{hex(8), hex(4), "4" + hex(3), f.text(1, "89ab") + hex(3), hex(12)}, "-")
}

func (f functions) Shuffle(text string) string {
	letters := []rune(text)
	f.probe.draws()
	// The order must not depend on the seed: the reverse of another order could be the same.
	rand.New(rand.NewChaCha8(sha256.Sum256([]byte(text)))).Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
	return string(inOrder(f, letters))
}

// Bcrypt has the form of Sprig's hash, and checks no password.
func (f functions) Bcrypt(password string) string {
	const longest = 72
	if len(password) > longest {
		return sprigs()["bcrypt"].(func(string) string)(password)
	}
	return "$2a$10$" + f.RandAlphaNum(53)
}

func (f functions) Htpasswd(user, password string) string {
	if strings.Contains(user, ":") {
		return sprigs()["htpasswd"].(func(string, string) string)(user, password)
	}
	return user + ":" + f.Bcrypt(password)
}

var noon = sync.OnceValue(func() time.Time {
	year, month, day := time.Now().Date()
	return time.Date(year, month, day, 12, 0, 0, 0, time.Local)
})

// Now is in the first minute after today's noon: real steps are seconds apart.
func (f functions) Now() time.Time { return noon().Add(time.Duration(f.pick(60)) * time.Second) }

// inOrder reverses for an odd chance, so that every two items change places.
func inOrder[T any](f functions, items []T) []T {
	if f.probe.chance.used = true; f.probe.chance.odd {
		slices.Reverse(items)
	}
	return items
}

func (f functions) Keys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, inOrder(f, slices.Sorted(maps.Keys(dict)))...)
	}
	return keys
}

func (f functions) Values(dict map[string]any) []any {
	values := []any{}
	for _, key := range f.Keys(dict) {
		values = append(values, dict[key])
	}
	return values
}
