package images

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"

	"k8s.io/client-go/util/cert"
)

// readCAs joins the certificates in PEM files. Anything else in them, such as a key, is left out.
func readCAs(paths []string) ([]byte, error) {
	var bundle []byte
	var problems []error
	for _, path := range paths {
		certificates, err := readCertificates(path)
		if err != nil {
			problems = append(problems, fmt.Errorf("extra CA %s: %w", path, err))
		}
		bundle = append(bundle, certificates...)
	}
	return bundle, errors.Join(problems...)
}

func readCertificates(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	certificates, err := cert.ParseCertsPEM(content)
	if err != nil {
		return nil, fmt.Errorf("holds no PEM certificate, or a damaged one: %w", err)
	}
	return cert.EncodeCertificates(certificates...)
}

func transportTrusting(extraCAs []byte) *http.Transport {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}
	if extraCAs != nil {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		roots.AppendCertsFromPEM(extraCAs)
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return transport
}
