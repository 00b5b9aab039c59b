package observe

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/internal/chart/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

func redactorOf(t *testing.T, documents string) *Redactor {
	objects, err := manifest.Parse(documents, "")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	redactor := new(Redactor)
	for _, object := range objects {
		redactor.Learn(object.Body)
	}
	return redactor
}

func TestRedactHidesAValueAndItsTellingParts(t *testing.T) {
	for _, c := range []struct{ value, text, want string }{
		{`440918273`, "got 440918273, or 4.40918273e+08", "got [secret], or [secret]"},
		{`"4.40918273e+08"`, "got 440918273", "got [secret]"},
		{`{braces-1: null}`, `got {"braces-1":null}`, `got {"[secret]":null}`},
		{`"postgres://app:open%2Csesame@Tenant.example.com:5432/orders_eu?sslmode=require"`,
			"postgres: lookup tenant.example.com, Service/tenant, open,sesame, orders_eu; tenants require port 5432",
			"postgres: lookup [secret], Service/[secret], [secret], [secret]; tenants require port 5432"},
		{`"root:letmein@tcp(billing:3306)/db"`, `dial billing:3306 with\nletmein`, `dial [secret]:3306 with\n[secret]`},
		{`"Server=ledger;Password='two words'"`, "ledger refused two words", "[secret] refused [secret]"},
		{`"retry: always\nfile: tls.crt\napi_key: opensesame\nhost: localhost"`, "always tls.crt opensesame localhost", "always tls.crt [secret] localhost"},
		{`"*starred"`, "unknown anchor 'starred'", "unknown anchor '[secret]'"},
		{`correcthorsebattery`, "cannot unmarshal `correct...`, correct", "cannot unmarshal `[secret]...`, correct"},
		{`"true"`, "ready: true", "ready: true"},
		{`secret`, "secret, [secret]", "[secret], [secret]"},
	} {
		redactor := redactorOf(t, `{kind: Secret, stringData: {a: `+c.value+`}}`)
		NewWithT(t).Expect(redactor.Redact(c.text)).To(Equal(c.want))
	}
}

func TestRedactLeavesNothingOfValuesThatOverlap(t *testing.T) {
	NewWithT(t).Expect(redactorOf(t, `{kind: Secret, stringData: {a: abcdef, b: defghi}}`).Redact("<abcdefghi>")).To(Equal("<[secret]>"))
}

func TestRedactKeepsNames(t *testing.T) {
	redactor := redactorOf(t, `{kind: Secret, stringData: {postgres-password: postgres, url: "amqp://broker:5672"}}
---
{kind: Service, metadata: {name: broker}}
---
{kind: Pod, metadata: {name: postgres}, spec: {volumes: [{secret: {secretName: postgres-tls}}]}}`)
	const names = "Pod/postgres needs Secret/postgres-tls, key postgres-password and broker"
	NewWithT(t).Expect(redactor.Redact(names + ": postgres, amqp://broker:5672")).To(Equal(names + ": [secret], [secret]"))
}

func TestRedactRunCoversEveryText(t *testing.T) {
	g := NewWithT(t)
	const value = "tenant-8f3a"
	events := timeline.Timeline{{Object: "Pod/root", Message: value}}
	raw := result.Run{Error: value, Skipped: value, Steps: []result.Step{{
		Status: result.Judged, Message: value, Timeline: events,
		Findings: []result.Finding{{
			Objects: []timeline.Ref{"Pod/other/root", "Service/" + value}, Message: value + " runs as root", Fix: value, Evidence: []string{value + " root"},
		}},
		Misses: []result.Miss{{Expected: value, Actual: value, Timeline: events}, {Key: "assert", Actual: "root"}},
	}}}
	redactor := redactorOf(t, `{kind: Secret, metadata: {name: root}, stringData: {host: `+value+`, user: root}}`)
	safe := redactor.RedactRun(raw, map[string]bool{"root": true})
	g.Expect(json.Marshal(safe)).NotTo(ContainSubstring(value))
	g.Expect(safe.Steps[0].Findings).To(ConsistOf(result.Finding{
		Objects: []timeline.Ref{"Pod/other/root", "Service/[secret]"}, Message: "[secret] runs as root", Fix: Redacted, Evidence: []string{"[secret] [secret]"},
	}))
	g.Expect(safe.Steps[0].Misses[1].Actual).To(Equal(Redacted))
	g.Expect(events[0].Message).To(Equal(value), "the evidence is judged again later")
}
