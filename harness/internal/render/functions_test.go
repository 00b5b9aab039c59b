package render

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestKeysAndHashesAreRandomAndQuick(t *testing.T) {
	const template = `data:
  {{- $ca := genCA "ca" 365 }}
  signed: {{ (genSignedCert "app" nil (list "app.ns") 365 $ca).Cert | quote }}
  own: {{ (genSelfSignedCert "app" nil nil 1).Key | quote }}
  rebuilt: {{ (buildCustomCert ($ca.Cert | b64enc) ($ca.Key | b64enc)).Cert | quote }}
  {{- range $i := until 20 }}
  unused{{ $i }}: {{ genPrivateKey "rsa" | trunc 20 }}
  {{- end }}
  key: {{ genPrivateKey "ed25519" | quote }}
  hash: {{ "word" | bcrypt }}
  login: {{ htpasswd "user" "word" }}
  text: {{ "genCA" }}{{ .Values.bcrypt }}
`
	for _, helm4 := range []bool{false, true} {
		g, began := NewWithT(t), time.Now()
		release := firstInstall(load(g, map[string]string{"templates/a.yaml": named("a") + template}), `{}`)
		release.Helm4 = helm4
		g.Expect(release.marked()).To(ConsistOf(
			HaveField("Random", ConsistOf("data.signed", "data.own", "data.rebuilt", "data.key", "data.hash", "data.login")),
		))
		g.Expect(time.Since(began)).To(BeNumerically("<", 15*time.Second), "40 of Sprig's keys take far longer")
	}
}

func TestACommentOfAChartsAuthorNamesNoTemplate(t *testing.T) {
	g := NewWithT(t)
	text := "# Source: https://example.com/upstream.yaml\n" + named("a")
	release := firstInstall(load(g, map[string]string{"templates/a.yaml": text, "crds/b.yaml": text}), `{}`)
	g.Expect(release.Draw(0)).To(ConsistOf(HaveField("Template", "templates/a.yaml"), HaveField("Template", "crds/b.yaml")))
}
