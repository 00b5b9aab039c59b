package helmcmd

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/result"
)

// waitEnder brings the time-out of a command's waits forward, by the answers that it gives in the API server's place.
//
// A signal would not do: Helm then applies no delete policy, and leaves a rollback pending.
// A wait for resources fails at a Forbidden. Helm 3's wait for a hook retries any error, so it is told that the hook has failed.
type waitEnder struct {
	call helmsdk.Call
	// deleting marks a command whose last write was a deletion. Its wait for that is left alone, as delete policies need it.
	deleting atomic.Bool
	// cut marks a wait that has been given such an answer.
	cut atomic.Bool
}

// ending reports whether the present wait should fail.
func (w *waitEnder) ending() bool {
	return w.call.Waits.Err() != nil && !w.call.Undoing() && !w.deleting.Load()
}

// objectsPath has the namespace, if any, and the resource. It does not match discovery.
var objectsPath = regexp.MustCompile(`/(?:api|apis/[^/]+)/v\d[^/]*/(?:namespaces/([^/]+)/)?([^/]+)(?:/[^/]+)?$`)

func (w *waitEnder) send(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	parts, query := objectsPath.FindStringSubmatch(request.URL.Path), request.URL.Query()
	isStorage := strings.Contains(request.URL.Path, "/secrets/sh.helm.release.") || strings.Contains(query.Get("labelSelector"), "owner=helm")
	if parts == nil || isStorage || strings.Contains(request.URL.Path, "/openapi/") {
		return next.RoundTrip(request)
	}
	if request.Method != http.MethodGet {
		// An upgrade deletes what has left the chart just before it waits for the rest.
		w.deleting.Store(request.Method == http.MethodDelete && (w.call.Waits.Err() != nil || w.call.Action == result.Uninstall))
		return next.RoundTrip(request)
	}
	watches := query.Get("watch") == "true"
	if w.ending() {
		name, byName := strings.CutPrefix(query.Get("fieldSelector"), "metadata.name=")
		switch hook := failedHook(parts[2], metav1.ObjectMeta{Namespace: parts[1], Name: name, ResourceVersion: query.Get("resourceVersion")}); {
		case !byName || hook == nil || query.Has("sendInitialEvents"):
			return w.answer(request, http.StatusForbidden, forbidden())
		case watches:
			return w.answer(request, http.StatusOK, &metav1.WatchEvent{Type: string(watch.Modified), Object: runtime.RawExtension{Object: hook}})
		}
	}
	response, err := next.RoundTrip(request)
	if err == nil && watches {
		response.Body = w.endable(response.Body)
	}
	return response, err
}

func (w *waitEnder) answer(request *http.Request, code int, content runtime.Object) (*http.Response, error) {
	w.cut.Store(true)
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	return &http.Response{
		Request: request, StatusCode: code, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}},
		ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body)),
	}, nil
}

func forbidden() *metav1.Status {
	return &metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: helmsdk.ErrEndedEarly.Error(),
	}
}

// failedHook is nil for a resource that Helm does not wait for as a hook.
func failedHook(resource string, meta metav1.ObjectMeta) runtime.Object {
	switch resource {
	case "jobs":
		failed := batchv1.JobCondition{Type: batchv1.JobFailed, Status: corev1.ConditionTrue, Reason: helmsdk.ErrEndedEarly.Error()}
		return &batchv1.Job{
			TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"}, ObjectMeta: meta,
			Status: batchv1.JobStatus{Conditions: []batchv1.JobCondition{failed}},
		}
	case "pods":
		return &corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: meta, Status: corev1.PodStatus{Phase: corev1.PodFailed}}
	}
	return nil
}

// endable closes a watch when the waits end, as a server may at any time. The command then asks again.
func (w *waitEnder) endable(body io.ReadCloser) io.ReadCloser {
	stream := &watchStream{ReadCloser: body}
	stream.detach = context.AfterFunc(w.call.Waits, func() {
		if w.ending() {
			stream.ended.Store(true)
			_ = body.Close()
		}
	})
	return stream
}

type watchStream struct {
	io.ReadCloser
	detach func() bool
	ended  atomic.Bool
}

func (s *watchStream) Read(into []byte) (int, error) {
	read, err := s.ReadCloser.Read(into)
	if err != nil && s.ended.Load() {
		err = io.EOF
	}
	return read, err
}

func (s *watchStream) Close() error {
	s.detach()
	return s.ReadCloser.Close()
}
