package upgrade_test

import (
	"encoding/pem"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/harness/result"
)

func TestACertificateThatTheChartRotatesIsNoError(t *testing.T) {
	block := func(kind string) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte("x")}))
	}
	severity := func(first, second string, lookedUp bool) result.Severity {
		secret := object("Secret/tls", "", fmt.Sprintf("stringData: {a: %q, b: %q}", first, second))
		b := upgrade(t, secret, secret).Changed("Secret/tls", "data.a", "data.b")
		b.Manifest[0].Random, b.Manifest[0].LookedUp = []string{"data.a", "data.b"}, lookedUp
		return b.Findings("secret-regenerated")[0].Severity
	}
	g, certificate, key := NewWithT(t), block("CERTIFICATE"), block("RSA PRIVATE KEY")
	g.Expect(severity(certificate, key, false)).To(Equal(result.Warning))
	g.Expect(severity(certificate, key, true)).To(Equal(result.Error), "the chart means to keep it")
	g.Expect(severity(certificate, "sesame", false)).To(Equal(result.Error))
	g.Expect(severity(key, key, false)).To(Equal(result.Error), "what such a key has signed is lost")
}
