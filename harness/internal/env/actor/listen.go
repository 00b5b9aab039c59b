package actor

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"time"
)

// listen serves until ctx ends, and then stops at once so that pods go quickly. With a certificate, it serves HTTPS.
func listen(ctx context.Context, address string, handler http.Handler, certificates ...tls.Certificate) (err error) {
	server := &http.Server{Addr: address, Handler: handler, ReadHeaderTimeout: 10 * time.Second, TLSConfig: &tls.Config{Certificates: certificates}}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if len(certificates) > 0 {
		err = server.ListenAndServeTLS("", "")
	} else {
		err = server.ListenAndServe()
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}
