package actor

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"flag"
	"io"
	"net/http"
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
	return func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID    string
				Object struct{ Spec podSpec }
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		allow(w, review.Request.UID, change(review.Request.Object.Spec))
	}
}
