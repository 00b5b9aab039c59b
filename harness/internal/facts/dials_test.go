package facts

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"mvdan.cc/sh/v3/syntax"
)

const databaseService = `{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {selector: {app: db}, ports: [{port: 5432}]}}`

func stepInShop(t *testing.T, objects ...string) Step {
	t.Helper()
	return Of(Evidence{Manifest: parseDocuments(t, objects...), Namespace: "shop"})
}

// programWith reads a container with the given fields, in a chart with Service/db.
func programWith(t *testing.T, fields string, others ...string) *Program {
	t.Helper()
	pod := `{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: main, ` + fields + `}],
  volumes: [{name: files, configMap: {name: files}}, {name: keys, secret: {secretName: keys}}]}}`
	s := stepInShop(t, append([]string{pod, databaseService}, others...)...)
	return s.Programs(s.Manifest[0])[0]
}

func shellScript(text string) *script {
	s := &script{}
	s.readShell(variables{"HOST": "db"}.expand(text), 0)
	return s
}

var dialedByScript = map[string]string{
	`nc -z "$HOST" 5432`:                            "[db:5432]",
	`wait-for "${HOST}":"5432"`:                     "[db:5432]",
	`nc -z ${HOST%b} 80`:                            "[]",
	`echo >/dev/tcp/db/5432`:                        "[db:5432]",
	`echo "got $(curl -s http://api/ready)"`:        "[api:80]",
	`echo "first; curl http://api"`:                 "[]",
	`timeout 9 sh -c 'echo a; pg_isready -h $HOST'`: "[db]",
	`psql -c "select 1; select 2" -h db`:            "[db]",
	"sh <<EOF\nnc -z db 5432\nEOF":                  "[db:5432]",
	// These do not parse.
	`until nc -z $HOST 5432; do sleep 1`:     "[db:5432]",
	`curl http://api:8080 || echo it's down`: "[api:8080]",
}

func TestAScriptIsReadByTheShellsGrammar(t *testing.T) {
	g := NewWithT(t)
	for text, want := range dialedByScript {
		g.Expect(fmt.Sprint(shellScript(text).dialed())).To(Equal(want), text)
	}
	for text, want := range map[string]bool{
		"while :; do sleep 1; done": true, "until ready; do": true, "curl --retry 9 api": true, "echo this takes a while # until then": false,
	} {
		g.Expect(shellScript(text).retries).To(Equal(want), text)
	}
}

func TestAServiceIsFoundInAllThatAContainerIsGiven(t *testing.T) {
	others := []string{
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: files}, data: {run.sh: "until nc -z $P 1; do :; done", PEER: db}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: keys}, stringData: {url: "pg://app:hunter2@db:5432/app"}}`,
	}
	for fields, source := range map[string]string{
		`env: [{name: A, value: db}, {name: DSN, value: "tcp($(A):5432)"}]`:                         "its variable DSN",
		`env: [{name: A, value: db}], args: [nc, $(A), "1"]`:                                        "its command",
		`env: [{name: P, value: db}], args: [sh, /run.sh], volumeMounts: [{name: files}]`:           "its command",
		`envFrom: [{configMapRef: {name: files}, prefix: HOST_}]`:                                   "the key PEER of ConfigMap/files",
		`volumeMounts: [{name: keys}]`:                                                              "the key url of Secret/keys",
		`args: [db.shop.svc.example.org]`:                                                           "its command",
		`envFrom: [{secretRef: {name: keys}}], env: [{name: url, value: "pg://db.example.com/db"}]`: "",
		`env: [{name: DD_SERVICE, value: db}]`:                                                      "",
		`args: ["http://db.other:5432"]`:                                                            "",
	} {
		var sources []string
		for _, dial := range programWith(t, fields, others...).Services() {
			sources = append(sources, dial.Source)
		}
		NewWithT(t).Expect(strings.Join(sources, ",")).To(Equal(source), fields)
	}
}

// A script's first line is found whatever follows, whether or not that parses, and what is only printed dials nothing.
func FuzzCommand(f *testing.F) {
	for text := range dialedByScript {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		s := shellScript("until nc -z first 1; do :; done\n" + text)
		g.Expect(s.dialed()).To(ContainElement(Address{"first", 1}))
		g.Expect(s.retries).To(BeTrue())
		for _, address := range s.dialed() {
			g.Expect(address.Host).To(MatchRegexp(`^[a-z0-9_.:-]+$`))
		}
		for _, query := range s.queries("shop") {
			g.Expect(query.String()).NotTo(MatchRegexp(`[ \n"']`))
		}
		if quoted, err := syntax.Quote(text, syntax.LangBash); err == nil && len(quoted) < longestScript/2 {
			printing := &script{}
			printing.readShell("echo "+quoted, 0)
			g.Expect(printing.statements).To(BeEmpty())
		}
	})
}

// A URL gives its host and port, and nothing of its login.
func FuzzAddress(f *testing.F) {
	f.Add("app", "hunter2", uint16(5432))
	f.Add("app", "12==", uint16(80))
	f.Add("a@b", "x,cache:1/(y)", uint16(0))
	f.Fuzz(func(t *testing.T, user, password string, port uint16) {
		want := Address{"db.shop", int32(port)}
		written := url.URL{Scheme: "pg", User: url.UserPassword(user, password), Host: want.String(), Path: "/app"}
		NewWithT(t).Expect(addressesAmong(splitWords("--url=" + written.String()))).To(Equal([]Address{want}))
	})
}

// All that comes out of a Secret is that it names a Service, spelled as the chart spells that.
func FuzzSecret(f *testing.F) {
	for _, value := range []string{"pg://app:hunter2@db:5432/app", "db:31337", "hunter2:1", "host: hunter-2.db", "10.0.0.1"} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		secret := `{apiVersion: v1, kind: Secret, metadata: {name: keys}, data: {HOST: ` +
			strconv.Quote(base64.StdEncoding.EncodeToString([]byte(value))) + `}}`
		p := programWith(t, `args: [sh, -c, "nc -z $HOST 1; kubectl get $(HOST)"], env: [{name: URL, value: "http://$(HOST)"}],
  envFrom: [{secretRef: {name: keys}}], volumeMounts: [{name: keys}]`, secret)
		g := NewWithT(t)
		g.Expect(p.Dials()).To(BeEmpty())
		g.Expect(p.mentioned()).To(BeEmpty(), "no Service is live")
		g.Expect(p.Queries).To(Equal([]Query{{Resource: "$HOST"}}))
		for _, dial := range p.Services() {
			g.Expect(dial.Address).To(BeElementOf(Address{"db", 0}, Address{"db", 5432}))
		}
	})
}
