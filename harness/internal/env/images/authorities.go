package images

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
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
	var certificates []byte
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return nil, err
		}
		certificates = append(certificates, pem.EncodeToMemory(block)...)
	}
	if certificates == nil {
		return nil, errors.New("holds no PEM certificate")
	}
	return certificates, nil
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
