package chart

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"golang.org/x/crypto/bcrypt"
)

// functionsKind is the kind for which lookup gives quickCrypto. Helm 3's engine has no other way to take a function.
const functionsKind = "seatrial.functions"

var (
	actionWord    = regexp.MustCompile("(?s)\"(?:\\\\.|[^\"\\\\])*\"|`[^`]*`|/\\*.*?\\*/|[.$\\w]+")
	replacedWords = []string{"now", "bcrypt", "htpasswd", "genPrivateKey", "genCA", "genSelfSignedCert", "genSignedCert"}
)

// replaceFunctions has templates use quickCrypto, and makes now later by some seconds: real steps are seconds apart,
// and two renderings here may fall in the same one. What such templates render is only read, and never deployed.
func replaceFunctions(seconds int64) templateEdit {
	replace := func(word string) string {
		switch {
		case word == "now":
			return fmt.Sprintf(`(dateModify "%ds" now)`, seconds)
		case slices.Contains(replacedWords, word):
			return fmt.Sprintf(`call (lookup "" %q "" "all").%s`, functionsKind, word)
		}
		return word
	}
	return func(_ string, data []byte) ([]byte, bool) {
		text := string(data)
		words := slices.DeleteFunc(slices.Clone(replacedWords), func(word string) bool { return !strings.Contains(text, word) })
		if len(words) == 0 {
			return data, true
		}
		var changes []string
		for action := range actionsIn(text) {
			if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(action, word) }) {
				changes = append(changes, action, actionWord.ReplaceAllStringFunc(action, replace))
			}
		}
		return []byte(strings.NewReplacer(changes...).Replace(text)), true
	}
}

// quickCrypto is as random as Sprig's, and far weaker. One of Sprig's keys takes up to seconds, and a chart is rendered many times.
var quickCrypto = sync.OnceValue(func() template.FuncMap {
	own := sprig.TxtFuncMap()
	generate := own["genPrivateKey"].(func(string) string)
	all := template.FuncMap{
		"bcrypt":   quickHash,
		"htpasswd": func(user, password string) string { return user + ":" + quickHash(password) },
		"genPrivateKey": func(kind string) (string, error) {
			if kind != "" && kind != "rsa" && kind != "dsa" {
				return generate(kind), nil
			}
			key, err := rsa.GenerateKey(rand.Reader, 1024)
			if err != nil {
				return "", err
			}
			return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})), nil
		},
	}
	for _, name := range []string{"genCA", "genSelfSignedCert", "genSignedCert"} {
		// Sprig does not export the type of its certificates.
		all[name] = reflect.MakeFunc(reflect.TypeOf(own[name]), func(arguments []reflect.Value) []reflect.Value {
			return reflect.ValueOf(own[name+"WithKey"]).Call(append(arguments, reflect.ValueOf(generate("ecdsa"))))
		}).Interface()
	}
	return all
})

// quickHash gives its error as text, as Sprig's bcrypt does.
func quickHash(password string) string {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	if err != nil {
		return err.Error()
	}
	return string(hash)
}
