package kubetest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Request is what a client asks of a resource.
type Request struct {
	// Verb is get, list, watch, create, update, patch or delete.
	Verb                  string
	Resource, Subresource string
	Namespace, Name       string
}

type transport struct{ *Cluster }

// RoundTrip answers with a stream, a text, or an object as JSON.
func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var sent []byte
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if sent, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	if err := context.Cause(request.Context()); err != nil {
		return nil, err
	}
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Request: request}
	t.mu.Lock()
	defer t.mu.Unlock()
	if strings.HasSuffix(request.URL.Path, AuditNode+"/proxy/logs/"+kube.AuditFile) {
		return t.serveAuditLog(request), nil
	}
	t.sender = Sender{User: Admin, auditID: request.Header.Get("Audit-ID")}
	answer, err := t.route(request, sent)
	if err != nil {
		status := statusOf(err)
		response.StatusCode, answer = int(status.Code), status
	}
	switch answer := answer.(type) {
	case io.ReadCloser:
		response.Body = answer
	case string:
		response.Body = io.NopCloser(strings.NewReader(answer))
	default:
		encoded, err := json.Marshal(answer)
		if err != nil {
			return nil, err
		}
		response.Body = io.NopCloser(bytes.NewReader(encoded))
	}
	return response, nil
}

func statusOf(err error) metav1.Status {
	refusal, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus {
		refusal = apierrors.NewInternalError(err)
	}
	status := refusal.Status()
	status.APIVersion, status.Kind = "v1", "Status"
	return status
}

func (c *Cluster) route(request *http.Request, sent []byte) (any, error) {
	var version schema.GroupVersion
	path := strings.Split(strings.Trim(request.URL.Path, "/"), "/")
	switch {
	case request.URL.Path == "/version":
		return serverVersion, nil
	case request.URL.Path == "/openapi/v2":
		return "", nil // an empty document allows any object
	case request.URL.Path == "/api":
		return metav1.APIVersions{Versions: []string{"v1"}}, nil
	case request.URL.Path == "/apis":
		return c.groups(), nil
	case path[0] == "apis" && len(path) == 2:
		return c.group(path[1])
	case path[0] == "api":
		version, path = schema.GroupVersion{Version: path[1]}, path[2:]
	case path[0] == "apis" && len(path) > 2:
		version, path = schema.GroupVersion{Group: path[1], Version: path[2]}, path[3:]
	default:
		return nil, apierrors.NewNotFound(schema.GroupResource{}, request.URL.Path)
	}
	if len(path) == 0 {
		return c.resources(version)
	}
	asked := parse(request, path)
	if c.refuse != nil {
		if err := c.refuse(asked); err != nil {
			return nil, err
		}
	}
	kinds := c.kinds()
	at := slices.IndexFunc(kinds, func(k kind) bool { return k.GroupVersion() == version && k.resource == asked.Resource })
	if at < 0 {
		return nil, apierrors.NewNotFound(version.WithResource(asked.Resource).GroupResource(), asked.Name)
	}
	return c.serve(call{asked, request, sent, kinds[at].key(asked.Namespace, asked.Name)})
}

// parse takes the part of the path that follows the version.
func parse(request *http.Request, path []string) (asked Request) {
	if path[0] == "namespaces" && len(path) > 2 {
		asked.Namespace, path = path[1], path[2:]
	}
	path = append(path, "", "")
	asked.Resource, asked.Name, asked.Subresource = path[0], path[1], path[2]
	switch {
	case request.URL.Query().Get("watch") == "true":
		asked.Verb = "watch"
	case request.Method == http.MethodGet && asked.Name == "":
		asked.Verb = "list"
	default:
		asked.Verb = cmp.Or(map[string]string{http.MethodPost: "create", http.MethodPut: "update"}[request.Method], strings.ToLower(request.Method))
	}
	return asked
}
