package render

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"math"
	"reflect"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"
)

// functions has a method for each function that instrument replaces, with the same parameters. Those that draw are in chance.go.
// What they render is only read, and never deployed.
type functions struct{ probe *probe }

var sprigs = sync.OnceValue(sprig.TxtFuncMap)

// Instrument takes the text that tpl is about to run.
func (f functions) Instrument(text string) string {
	// Helm copies all the templates for each tpl.
	const copyingSteps = 20
	f.probe.spend(copyingSteps)
	if !strings.Contains(text, "{{") {
		return text
	}
	return instrument("", text)
}

// Keep takes a scope out of Helm's engine.
func (f functions) Keep(scope any) string {
	f.probe.scope = scope
	return ""
}

// allowList refuses a list of numbers that is too long, or that would run past the largest integer and so never end.
func (f functions) allowList(start, stop, step int) {
	if step == 0 || start == stop || (start < stop) != (step > 0) {
		return
	}
	items := (float64(stop) - float64(start)) / float64(step)
	if items > maxItems || math.Abs(float64(stop)+float64(step)) >= math.MaxInt {
		f.probe.refuse("it makes a list of more than the limit of %d items", maxItems)
	}
	const itemsPerStep = 100
	f.probe.spend(int(items) / itemsPerStep)
}

func (f functions) allowText(count, each int) {
	if float64(count)*float64(each) > maxText {
		f.probe.refuse("it makes a text of more than the limit of %d MiB", maxText>>20)
	}
}

func direction(start, stop int) int {
	if stop < start {
		return -1
	}
	return 1
}

func (f functions) Until(count int) []int { return f.UntilStep(0, count, direction(0, count)) }

func (f functions) UntilStep(start, stop, step int) []int {
	f.allowList(start, stop, step)
	return sprigs()["untilStep"].(func(int, int, int) []int)(start, stop, step)
}

func (f functions) Seq(bounds ...int) string {
	switch len(bounds) {
	case 1:
		f.allowList(1, bounds[0], direction(1, bounds[0]))
	case 2:
		f.allowList(bounds[0], bounds[1], direction(bounds[0], bounds[1]))
	case 3:
		f.allowList(bounds[0], bounds[2], bounds[1])
	}
	return sprigs()["seq"].(func(...int) string)(bounds...)
}

func (f functions) Repeat(count int, text string) string {
	f.allowText(count, len(text))
	return strings.Repeat(text, count)
}

func (f functions) Indent(spaces int, text string) string {
	f.allowText(spaces, 1+strings.Count(text, "\n"))
	return sprigs()["indent"].(func(int, string) string)(spaces, text)
}

func (f functions) Nindent(spaces int, text string) string { return "\n" + f.Indent(spaces, text) }

func (f functions) Replace(old, replacement, text string) string {
	f.allowText(strings.Count(text, old), len(replacement))
	return strings.ReplaceAll(text, old, replacement)
}

func (f functions) Join(separator string, list any) string {
	if items := reflect.ValueOf(list); items.Kind() == reflect.Slice {
		f.allowText(items.Len(), len(separator))
	}
	return sprigs()["join"].(func(string, any) string)(separator, list)
}

// GenPrivateKey makes a far weaker RSA key than Sprig, whose own takes up to seconds.
func (f functions) GenPrivateKey(kind string) (string, error) {
	const keySteps = 1000
	f.probe.spend(keySteps)
	f.probe.draws()
	if kind != "" && kind != "rsa" {
		return sprigs()["genPrivateKey"].(func(string) string)(kind), nil
	}
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		return "", err
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})), nil
}

func (f functions) GenCA(name string, days int) (any, error) {
	return f.certificate("genCAWithKey", name, days)
}

func (f functions) GenSelfSignedCert(name string, ips, hosts []any, days int) (any, error) {
	return f.certificate("genSelfSignedCertWithKey", name, ips, hosts, days)
}

func (f functions) GenSignedCert(name string, ips, hosts []any, days int, authority any) (any, error) {
	return f.certificate("genSignedCertWithKey", name, ips, hosts, days, authority)
}

// certificate calls one of Sprig's functions with a quick key. Sprig does not export the type of its certificates.
func (f functions) certificate(function string, arguments ...any) (any, error) {
	key, err := f.GenPrivateKey("ecdsa")
	if err != nil {
		return nil, err
	}
	var given []reflect.Value
	for _, argument := range append(arguments, key) {
		given = append(given, reflect.ValueOf(argument))
	}
	results := reflect.ValueOf(sprigs()[function]).Call(given)
	err, _ = results[1].Interface().(error)
	return results[0].Interface(), err
}
