package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func treeOf(t *testing.T, text string) (tree map[string]any) {
	t.Helper()
	NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &tree)).To(Succeed())
	return tree
}

// knowing takes a document with a kind for an object, and any other for values.
func knowing(t *testing.T, documents ...string) *Redactor {
	r := new(Redactor)
	for _, document := range documents {
		if tree := treeOf(t, document); tree["kind"] != nil {
			r.LearnObject(&unstructured.Unstructured{Object: tree})
		} else {
			r.LearnValues(tree)
		}
	}
	return r
}

// check takes a text in which «» mark what must be hidden. All the rest must stay.
func check(t *testing.T, redact func(string) string, marked, about string) {
	t.Helper()
	raw, want := strings.NewReplacer("«", "", "»", "").Replace(marked), marked
	for strings.Contains(want, "«") {
		before, rest, _ := strings.Cut(want, "«")
		_, after, _ := strings.Cut(rest, "»")
		want = before + Mark + after
	}
	if got := redact(raw); got != want {
		t.Errorf("%s\n got: %s\nwant: %s", about, got, want)
	}
}

func TestAKeySaysWhetherItsValueIsACredential(t *testing.T) {
	for key := range strings.FieldsSeq(`password DB_PASS MYSQL_PWD PGPASSWORD dbpass rootpw secretKey SECRET_KEY_BASE apiKey APIKey API_TOKEN
		clientSecret AWS_SECRET_ACCESS_KEY encryptionKey masterkey requirepass adminPassword2 DB_PASSWORD_PROD tokenValue passphrase pin
		spring.datasource.password x-auth-token credentials salt PASSWORD_DB erlangCookie REDIS_AUTH`) {
		check(t, knowing(t, key+": swordfish").Foreign, "tried «swordfish»", key)
	}
	for key := range strings.FieldsSeq(`existingSecret secretName passwordFile tokenTTL imagePullSecret tlsSecret existingSecretPasswordKey passwordKey
		topologyKey key publicKey bypass username host path tokenAudience authMode proxy_pass checksum/secret`) {
		check(t, knowing(t, key+": swordfish").Foreign, "tried swordfish", key)
	}
}

func TestACredentialIsKnownByItsPlace(t *testing.T) {
	for _, document := range []string{
		`env: [{name: DB_PASS, value: sesame}]`,
		`env: [{name: FIRST, value: sesame}, {name: URL, value: "db://me:$(FIRST)@host"}]`,
		`auth: {password: {value: sesame}}`,
		`passwords: {admin: sesame}`,
		`passwords: {db: sesame}`,
		`encryption: {key: sesame}`,
		`BASIC_AUTH: "me:sesame"`,
		`args: [--db-password, sesame]`,
		`args: [--db-password=sesame]`,
		`a: "postgres://app:sesame@db:5432/app"`,
		`a: "redis://:sesame@db"`,
		`a: "auth:\n  password:\n    sesame\nlevel: info"`,
		`a: "password:\n  'sesame'"`,
		`a: "app:sesame@tcp(db:3306)/app"`,
		`a: "host=db password=sesame sslmode=off"`,
		`a: "Server=db;Pwd=sesame;Database=app"`,
		`a: "https://host/path?x=1&access_token=sesame&y=2"`,
		`a: "java -Xmx1g -Ddb.password=sesame -jar app.jar"`,
		`a: "mysql -h db -psesame app"`,
		`a: "curl -s -u me:sesame http://db"`,
		`a: "redis-cli -h db -a sesame ping"`,
		`a: "run --token sesame --verbose"`,
		`a: "CREATE USER app WITH PASSWORD 'sesame';"`,
		`a: "db:\n  password: sesame # the first\n  port: 5432"`,
		`a: "db:\r\n  password: 'sesame'\r\n"`,
		`a: "db: {user: app, password: sesame}"`,
		`a: "password: |\n  sesame\nport: 5432"`,
		`a: "- name: DB_PASS\n  value: sesame\n"`,
		`a: '{"db":{"password":"sesame"}}'`,
		`a: "[db]\npassword = sesame\n"`,
		`a: "port 6379\nrequirepass sesame\n"`,
		`a: "<db><password>sesame</password></db>"`,
		`a: '<user name="app" password="sesame"/>'`,
		`a: "Authorization: Bearer sesame"`,
		`a: ` + base64.StdEncoding.EncodeToString([]byte("password=sesame\n")),
		`{kind: Secret, data: {a: c2VzYW1l}}`,
		`{kind: Secret, stringData: {a: "port: 5432\ntoken: sesame"}}`,
		`{kind: Secret, stringData: {a: '{"auths":{"r":{"auth":"` + base64.StdEncoding.EncodeToString([]byte("me1:sesame")) + `"}}}'}}`,
		`{kind: Secret, stringData: {a: {sesame: null}}}`,
		`extraObjects: [{kind: Secret, stringData: {a: sesame}}]`,
	} {
		check(t, knowing(t, document).Foreign, "app tried «sesame» on port 5432", document)
	}
}

func TestAValueIsHiddenInEachOfItsForms(t *testing.T) {
	for value, text := range map[string]string{
		`440918273`:             "got «440918273», or «4.40918273e+08», «440,918,273», «4.40918273×10⁰⁸», and not 14409182730",
		`"4.40918273e+08"`:      "got «440918273»",
		`"open, \"ses/ame\""`:   `«open, \"ses/ame\"» «open%2C+%22ses%2Fame%22» «open, &#34;ses/ame&#34;»`,
		`hunter2`:               "«aHVudGVyMg==» «68756e74657232» x«hunter2»x «HUNTER2»",
		`"*starred-one"`:        "unknown anchor '«starred-one»'",
		`correcthorsebattery`:   "cannot unmarshal `«correct»...`, correct",
		`"line one\nline two"`:  `«line two», «line one\nline two»`,
		`zq`:                    "tried «zq», with zqx",
		`"true"`:                "ready: true",
		`"$(FROM_ELSEWHERE)"`:   "$(FROM_ELSEWHERE)",
		`/run/secrets/password`: "/run/secrets/password",
	} {
		check(t, knowing(t, "password: "+value).Foreign, text, value)
	}
	check(t, knowing(t, `{kind: Secret, stringData: {a: abc1234def, b: 1234defghi}}`).Foreign, "<«abc1234defghi»>", "values that overlap")
	for _, user := range []string{"a:", "ab:", "abc:"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(user + "correct-horse-battery\n"))
		NewWithT(t).Expect(knowing(t, "password: correct-horse-battery").Foreign(encoded)).To(MatchRegexp(`^.{0,8}\[secret\].{0,8}$`))
	}
}

func TestAMessageLosesACredentialThatNobodyHasToldOf(t *testing.T) {
	for _, text := range []string{
		`Get "https://host/values.yaml?private_token=«sesame»": dial tcp: refused`,
		`connecting to amqp://app:«p@ss»@broker:5672/ with password=«sesame» and {"token":"«sesame»"}`,
		`clone https://«a1b2c3d4e5f6»@host/repo.git, ssh://git@host:22/repo, oci://host:5000/app@sha256:0123456789abcdef`,
		`failed to get secret: not found; token: expired; data.password: Invalid value; secret "db" not found`,
		`add --set auth.password=$PASSWORD, or export PASSWORD=$(kubectl get secret), at '/auth/password': minLength: got 3`,
		`image registry.example.com:5000/team/secret:v1@sha256:0123456789abcdef`,
	} {
		check(t, new(Redactor).Foreign, text, "")
	}
}

func TestAnOrdinaryWordIsHiddenOnlyWhereItIsAValue(t *testing.T) {
	r := knowing(t, `password: gateway`, `token: "5432"`)
	check(t, r.Foreign, `app/templates/gateway/a.yaml:5432:2: executing "app/templates/gateway.yaml" at <include "gateway" .Values.gateway.port>: `+
		`Service/gateway, gateway-0, db:5432, port 5432, tried «gateway» and «5432».`, "a message")
	check(t, r.Sentence, `The gateway has 5432 pods, and the label a=«gateway», or "«gateway»".`, "a sentence")

	r = knowing(t, `password: postgres`, `{kind: Service, metadata: {name: postgres}}`)
	check(t, r.Foreign, `service "postgres" at postgres:5432, postgres://app:«postgres»@postgres, with «postgres»`, "a name too")
}

func TestANameChangesOnlyIfACredentialWasPutIntoIt(t *testing.T) {
	r := knowing(t, `{password: open-sesame, pin: 440918273, token: shop-db, passphrase: admin}`, `{kind: Service, metadata: {name: shop-db}}`)
	check(t, r.Name, "Job/a-«open-sesame»-«440918273» Job/shop-db-admin", "")
}

func TestWhatASecretHoldsBesideCredentialsIsHiddenUnlessItIsPublic(t *testing.T) {
	r := knowing(t, `{kind: Secret, stringData: {user: admin, port: "5432", host: tenant.example.com, url: "amqp://broker:5672/jobs"}}`,
		`{kind: Service, metadata: {name: broker}}`)
	check(t, r.Foreign, "«admin» at «tenant.example.com», 5432, broker", "from the user")
	r.KeepChart([]string{"user: admin"})
	check(t, r.Foreign, "admin at «tenant.example.com»", "from the chart")
}

func TestASourceLineLosesOnlyACredentialThatIsWrittenInIt(t *testing.T) {
	for line, texts := range map[Line][]string{
		{}: {
			`  password: «sesame»`, `  - "--db-password=«sesame»"`, `  url: postgres://app:«sesame»@{{ .Values.host }}:5432/app`,
			`{{- $password := .Values.password | default "«sesame»" }}`, `{{ include "a" (dict "key" "password" "password" "«sesame»") }}`,
			`  env: [{name: DB_PASS, value: «sesame»}, {name: A, value: b}]`, `{{ printf "db://me:«sesame»@%s" .Values.host }}`,
			`  key: {{ .Values.a | default "password" }}`, `  secretName: {{ .Release.Name }}-db`, `  secret: {{ .Release.Name }}-db`,
			`  - secretKeyRef: {name: db, key: password}`, `{{- if eq .Values.auth.password "unset" }}`, `  readinessProbe: {tcpSocket: {port: 5432}}`,
			`{{ required "auth.password: give one" .Values.auth.password }}`, `  url: db://{{ .Values.user }}:{{ .Values.password }}@db:5432`,
			`export PASSWORD="$(< $PASSWORD_FILE)" TOKEN="\$FIRST" KEY=$my_key`, `Set one, with --set auth.password="xxxx", and useToken=true.`,
			`{{- if or (eq .Values.provider "rfc2136") .Values.token }}`, `  key: rfc2136_user`,
			`{{- $name := default "db" .Values.existingSecret }}`, `  password: {{ .Values.password | quote }}`,
		},
		{Variable: "DB_PASS"}: {`  value: "«sesame»"`, `  value: {{ .Values.a | default "«sesame»" }}`},
		{Variable: "DB_HOST"}: {`  value: "db"`},
		{InSecret: true}: {
			`  a: «sesame»`, `  port: "5432"`, `  user: {{ .Values.user | default "admin" | b64enc }}`, `  a: {{ "«sesame»" | b64enc }}`,
			`stringData: {port: "5432", a: «sesame», user: {{ .user }} }`, `  config.yaml: |`, `  a: {{ randAlphaNum 16 | b64enc }}`,
			`  a: {{ include "common.passwords" (dict "secret" "db" "key" "password" "values" (list "auth.password") "context" $) }}`,
			`  url: {{ printf "postgres://%s:%s@db:5432" .Values.user .Values.password | b64enc }}`,
		},
	} {
		for _, text := range texts {
			check(t, func(raw string) string { line.Text = raw; return SourceLine(line) }, text, "")
		}
	}
}

func TestATreeKeepsItsStructure(t *testing.T) {
	const pod = `{kind: Pod, metadata: {name: admin, labels: {app: admin}}, spec: {priority: 4711, containers: [{name: admin, image: admin,
  args: [--password, «a», --port=5432], env: [{name: PIN, value: «4711»}, {name: USER_PASSWORD, value: «admin»}, {name: B, value: c}]}]},
  data: {file: "password: «zq»\nport: 5432"}}`
	raw := strings.NewReplacer("«", "", "»", "").Replace(pod)
	want := strings.NewReplacer("«a»", `"[secret]"`, "«4711»", `"[secret]"`, "«admin»", `"[secret]"`, "«zq»", Mark).Replace(pod)
	NewWithT(t).Expect(knowing(t, raw).Tree(treeOf(t, raw))).To(Equal(treeOf(t, want)))
}

func TestEveryTextOfARunIsCovered(t *testing.T) {
	g := NewWithT(t)
	const value = "tenant8f3a"
	refs := []timeline.Ref{"Job/a-" + value}
	events := timeline.Timeline{{Object: refs[0], Owner: refs[0], Needs: refs, Missing: refs, Fields: []string{value}, Message: value}}
	raw := result.Run{Error: value, Skipped: value, Steps: []result.Step{{
		Status: result.Judged, Message: value, Timeline: events, Rendered: refs, Present: refs, Predictions: []result.Prediction{{Objects: refs}},
		Findings: []result.Finding{{
			Objects: refs, Message: value + " runs as root", Fix: value, Locations: []result.Location{{Text: value, Object: refs[0], Field: value}},
			Evidence: []string{"Pod/a [root] logged: tried root " + value, "Every pod runs as root."},
		}},
		Misses: []result.Miss{{Expected: value, Actual: value, Timeline: events}, {Key: "exec", Actual: "tried root"}},
	}}}
	safe := knowing(t, "password: "+value, "token: root").Run(raw)
	g.Expect(json.Marshal(safe)).NotTo(ContainSubstring(value))
	g.Expect(safe.Steps[0].Findings[0].Message).To(Equal("[secret] runs as root"))
	g.Expect(safe.Steps[0].Findings[0].Evidence).To(HaveExactElements("Pod/a [root] logged: tried [secret] [secret]", "Every pod runs as root."))
	g.Expect(safe.Steps[0].Misses[1].Actual).To(Equal("tried [secret]"))
	g.Expect(events[0].Message).To(Equal(value), "the evidence is judged again later")
}

func TestALibrarysLogLosesWhatAnyRunKnows(t *testing.T) {
	defer Watch()()
	var out bytes.Buffer
	log := slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{ReplaceAttr: LogAttribute}))
	log.Info("warning: destination for app.auth is a table. Ignoring non-table value (unknown-sesame)")
	knowing(t, `password: "known \"sesame\""`)
	log.Info("refused", "cause", `bad known "sesame"`)
	NewWithT(t).Expect(out.String()).To(And(ContainSubstring("app.auth is a table"), ContainSubstring("bad [secret]"), Not(ContainSubstring("sesame"))))
}

func TestAnAddressStaysAURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:sesame@host/a?token=sesame&ref=main": "https://me:xxxxx@host/a?token=xxxxx&ref=main",
		"oci://host:5000/app@sha256:0123456789abcdef":    "oci://host:5000/app@sha256:0123456789abcdef",
		"charts/password=a":                              "charts/password=a",
	} {
		NewWithT(t).Expect(Address(address)).To(Equal(want))
	}
}

// Each piece starts a search, so a careless one would take quadratic time.
func BenchmarkALongLine(b *testing.B) {
	for b.Loop() {
		for _, piece := range []string{"password=", "key ", `token:"`, "a:b@", "://a:", "<secret>"} {
			text := strings.Repeat(piece, 32<<10/len(piece))
			r := new(Redactor)
			r.LearnValues(text)
			r.Foreign(text)
		}
	}
}
