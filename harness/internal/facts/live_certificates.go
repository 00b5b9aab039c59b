package facts

import (
	"crypto/x509"
	"encoding/pem"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Certificate is the one that a Secret of a live release serves.
type Certificate struct {
	Secret timeline.Ref
	// Left is the seconds until it expires, negative if it has. Lifetime is those for which it was issued.
	Left, Lifetime float64
	Expires        time.Time
}

// Certificates reads the first of tls.crt in each Secret that the release has or needs. A bundle of authorities may rightly hold expired ones.
func (e Step) Certificates() (found []Certificate) {
	if !e.IsInService() {
		return nil
	}
	for _, object := range e.Live {
		secret, isSecret := storedAs[corev1.Secret](e, object.Ref, "Secret")
		block, _ := pem.Decode(secret.Data[corev1.TLSCertKey])
		if !isSecret || block == nil {
			continue
		}
		if parsed, err := x509.ParseCertificate(block.Bytes); err == nil {
			end := parsed.NotAfter
			found = append(found, Certificate{object.Ref, e.secondOf(end) - e.Now, end.Sub(parsed.NotBefore).Seconds(), end})
		}
	}
	return found
}
