// Package redacttest draws releases that leak a credential, for the property tests of each output.
package redacttest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/harness/internal/report"
	"github.com/seatrial/seatrial/harness/result"
)

// Leak is a release whose Job has a credential, prints it, and fails.
type Leak struct {
	Credential string
	// Objects are JSON. The last is Job/seed.
	Objects []string
	// core is a part of the credential that no escaping changes.
	core  string
	about string
}

// Kept is what the Job prints after the credential. None of it is secret, though a Secret holds the port.
const Kept = "at db:5432 for Job/seed"

// holder is how a release holds a credential: in a container's fields, or in an object beside it.
type holder struct {
	container map[string]any
	kind      string
	data      map[string]any
}

func holders(credential string, random *rand.Rand) []holder {
	name := pick(random, "DB_PASS", "MYSQL_PWD", "secretKey", "API_TOKEN", "PGPASSWORD", "client.secret", "AWS_SECRET_ACCESS_KEY")
	variable := func(name, value string) holder {
		return holder{container: map[string]any{"env": []any{map[string]any{"name": name, "value": value}}}}
	}
	file := func(text string) holder { return holder{kind: "ConfigMap", data: map[string]any{"app.conf": text}} }
	return []holder{
		variable(name, credential),
		variable("URL", "postgres://"+url.UserPassword("app", credential).String()+"@db:5432/app"),
		variable("HOOK", "https://db/notify?a=b&token="+url.QueryEscape(credential)),
		variable("DSN", "app:"+credential+"@tcp(db:5432)/app"),
		variable("CONNECTION", "host=db password='"+credential+"' port=5432"),
		{container: map[string]any{"args": []any{"--db-password=" + credential}}},
		{container: map[string]any{"args": []any{"--api-key", credential}}},
		file("db:\n  port: 5432\n  " + name + ": " + strconv.Quote(credential) + "\n"),
		file("[db]\n" + name + " = " + credential + "\n"),
		file(encode(map[string]any{"db": map[string]any{name: credential}})),
		{kind: "ConfigMap", data: map[string]any{name: credential}},
		{kind: "Secret", data: map[string]any{"first": base64.StdEncoding.EncodeToString([]byte(credential))}},
	}
}

// Holders is the number of ways to hold a credential. So many seeds in a row cover them all.
const Holders = 12

// Draw gives the same Leak for the same seed.
func Draw(seed int) Leak {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	text := func(alphabet string, length int) string {
		drawn := make([]byte, length)
		for i := range drawn {
			drawn[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(drawn)
	}
	const letters, digits = "bcdfghjklmnpqrstvwxz", "123456789"
	core := pick(random, text(letters, 9), text(digits, 9), "Z"+text(letters, 5)+text(digits, 3), text(letters, 20))
	l := Leak{core: core, Credential: pick(random, core, core, "open-"+core, core+"!&<x>", "a "+core+"/+%")}
	all := holders(l.Credential, random)
	h := all[seed%len(all)]

	printed := pick(random, l.Credential, strconv.Quote(l.Credential), url.QueryEscape(l.Credential), base64.StdEncoding.EncodeToString([]byte(l.Credential)))
	said := "tried " + printed + " " + Kept
	container := map[string]any{"name": "seed", "image": "example.invalid/seed:1"}
	maps.Copy(container, h.container)
	l.Objects = []string{object("v1", "Secret", "address", "stringData", map[string]any{"port": "5432"})}
	if h.kind != "" {
		l.Objects = append(l.Objects, object("v1", h.kind, "settings", "data", h.data))
	}
	l.Objects = append(l.Objects, object("batch/v1", "Job", "seed", "spec", map[string]any{"template": map[string]any{
		"metadata": map[string]any{"annotations": map[string]any{"kubetest/fails": said, "kubetest/log": said}},
		"spec":     map[string]any{"restartPolicy": "Never", "containers": []any{container}},
	}}))
	l.about = fmt.Sprintf("seed %d, %q in %v", seed, l.Credential, h)
	return l
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func object(apiVersion, kind, name, field string, value any) string {
	return encode(map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name}, field: value})
}

func encode(tree map[string]any) string {
	text, _ := json.Marshal(tree) // it holds only texts
	return string(text)
}

func (l Leak) String() string { return l.about }

// ExpectHidden fails the test if an output shows the credential.
func (l Leak) ExpectHidden(t *testing.T, outputs map[string]string) {
	t.Helper()
	encoded := strings.TrimRight(base64.StdEncoding.EncodeToString([]byte(l.Credential)), "=")
	for name, text := range outputs {
		for line := range strings.Lines(text) {
			if strings.Contains(line, l.core) || strings.Contains(line, encoded) {
				t.Errorf("%s: %s shows the credential: %s", l, name, line)
				return
			}
		}
	}
}

// Formats draws a report in every format.
func Formats(t *testing.T, found *result.Report) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	for name, draw := range map[string]func(io.Writer, *result.Report) error{
		"terminal": report.Brief, "verbose": report.Text, "JSON": report.JSON, "HTML": report.HTML, "JUnit": report.JUnit,
		"Markdown": report.Markdown, "SARIF": report.Rules{}.SARIF, "annotations": report.Annotations,
	} {
		var text bytes.Buffer
		if err := draw(&text, found); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		outputs[name] = text.String()
	}
	return outputs
}
