package actor

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"net/http"
	"time"
)

// admit is seatrial's own admission webhook for pods. It serves its authority at /ca.
func admit(ctx context.Context, args []string, _ io.Writer) error {
	flags := flag.NewFlagSet("admit", flag.ContinueOnError)
	image := flags.String("image", "", "the image that stands in")
	host, err := parseTarget(flags, args, "host name")
	if err != nil {
		return err
	}
	certificate, err := selfSigned(host)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ca", func(w http.ResponseWriter, _ *http.Request) {
		_ = pem.Encode(w, &pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}) // the caller sees a cut answer
	})
	mux.Handle("POST /stand-in", podReviewer(func(pod podSpec) []operation { return pod.replacePrograms(*image) }))
	mux.Handle("POST /local-images", podReviewer(podSpec.useLocalImages))
	return listen(ctx, ":10250", mux, certificate)
}

func podReviewer(change func(podSpec) []operation) http.HandlerFunc {
	return reviewer(func(_ context.Context, pod struct{ Spec podSpec }) ([]operation, error) { return change(pod.Spec), nil })
}

// reviewer allows each object of an admission review, with the JSON patch that change gives.
func reviewer[T any](change func(context.Context, T) ([]operation, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID    string
				Object T
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		patch, err := change(r.Context(), review.Request.Object)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		encoded, _ := json.Marshal(append([]operation{}, patch...)) // it holds nothing that JSON lacks
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview",`+
			`"response":{"uid":%q,"allowed":true,"patchType":"JSONPatch","patch":%q}}`,
			review.Request.UID, base64.StdEncoding.EncodeToString(encoded))
	}
}

// selfSigned makes a certificate that is its own authority.
func selfSigned(host string) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		DNSNames: []string{host}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(10, 0, 0),
		Subject: pkix.Name{CommonName: "seatrial"}, IsCA: true, BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
}
