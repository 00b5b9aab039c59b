package helmsdk

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
)

// undone matches Helm's words for a rollback or an uninstall that followed a failure, and succeeded.
var undone = regexp.MustCompile(`failed, and has been (rolled back|uninstalled) due to`)

// undo notices when Helm, under the option atomic, gives a deployment up. Every Helm stores that before it removes anything.
type undo struct {
	// before, if set, is called while the cluster still shows the cause of the failure.
	before func()
	begun  atomic.Bool
}

func (u *undo) notice(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	if request.Method != http.MethodPut || request.Body == nil || !strings.Contains(request.URL.Path, "/secrets/sh.helm.release.") {
		return next.RoundTrip(request)
	}
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	var stored corev1.Secret
	_, _, _ = scheme.Codecs.UniversalDeserializer().Decode(body, nil, &stored) // the server refuses what is no Secret
	status := release.Status(stored.Labels["status"])
	if givenUp := status == release.StatusFailed || status == release.StatusUninstalling; givenUp && !u.begun.Swap(true) && u.before != nil {
		u.before()
	}
	request = request.Clone(request.Context())
	request.Body = io.NopCloser(bytes.NewReader(body))
	return next.RoundTrip(request)
}
