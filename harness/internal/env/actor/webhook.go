package actor

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"flag"
	"io"
	"net/http"
)

// webhook is a mutating admission webhook that puts a ConfigMap's settings in each Deployment that is written.
func webhook(ctx context.Context, args []string, _ io.Writer) error {
	flags := flag.NewFlagSet("webhook", flag.ContinueOnError)
	configMap := flags.String("from", "", "the ConfigMap that holds the settings")
	folder := flags.String("certificate", "/tls", "the folder of tls.crt and tls.key")
	if err := flags.Parse(args); err != nil {
		return err
	}
	c, err := inCluster()
	if err != nil {
		return err
	}
	certificate, err := tls.LoadX509KeyPair(*folder+"/tls.crt", *folder+"/tls.key")
	if err != nil {
		return err
	}
	return listen(ctx, ":8443", c.admissionHandler(*configMap), certificate)
}

func (c cluster) admissionHandler(configMap string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review struct {
			Request struct {
				UID    string
				Object deployment
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		patch, err := c.corrections(r.Context(), configMap, review.Request.Object)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		allow(w, review.Request.UID, patch)
	}
}
