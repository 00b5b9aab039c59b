package kubetest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Admin is the user of every client of the cluster.
const Admin = "kubernetes-admin"

// AuditNode has the audit log. Info leaves it out, as for a cluster that keeps none.
const AuditNode = "control-plane"

// Sender is who makes a write.
type Sender struct {
	User, Manager string
	// Pod is the one whose token is used, if any.
	Pod types.UID

	auditID string
}

// logCreation needs c.mu.
func (c *Cluster) logCreation(at key, body *unstructured.Unstructured) {
	user := authenticationv1.UserInfo{Username: c.sender.User}
	if c.sender.Pod != "" {
		user.Extra = map[string]authenticationv1.ExtraValue{kube.PodUIDKey: {string(c.sender.Pod)}}
	}
	event := map[string]any{
		"auditID": c.sender.auditID, "user": user, "responseStatus": map[string]int{"code": http.StatusCreated},
		"requestReceivedTimestamp": time.Now(), "stageTimestamp": time.Now(),
		"objectRef": map[string]string{
			"apiGroup": at.kind.Group, "apiVersion": at.kind.Version, "resource": at.kind.resource, "namespace": at.namespace, "name": at.name,
		},
	}
	if at.kind == pods || at.kind.Group == "apps" || at.kind.Group == "batch" {
		event["responseObject"] = body.Object
	}
	line, err := json.Marshal(event)
	if err != nil {
		c.t.Errorf("logging the creation of %s: %v", at.name, err)
	}
	c.audit = append(append(c.audit, line...), '\n')
}

// serveAuditLog answers as the kubelet does. It needs c.mu.
func (c *Cluster) serveAuditLog(request *http.Request) *http.Response {
	answer := httptest.NewRecorder()
	http.ServeContent(answer, request, "", time.Time{}, bytes.NewReader(c.audit))
	return answer.Result()
}
