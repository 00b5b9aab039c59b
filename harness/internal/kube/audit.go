package kube

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// AuditFile is where the API server of seatrial's own cluster logs who creates objects. It is below the node's /var/log, which the kubelet serves.
	AuditFile = "seatrial/audit.log"
	// PodUIDKey is the key under which the API server says which pod a ServiceAccount's token was issued to.
	PodUIDKey = "authentication.kubernetes.io/pod-uid"

	auditLimit = 10 * time.Second
)

// AuditMark is a place in the audit log. The zero value stands for a cluster that has none.
type AuditMark struct {
	Node   string
	Offset int64
}

// Creation is the audit log's entry for a request that created an object.
type Creation struct {
	Resource schema.GroupVersionResource
	// Name may be empty if the API server generated it.
	Namespace, Name string
	// Began and Ended are by the API server's clock.
	Began, Ended time.Time

	// User is who the request was authorised as, and Pod the one that sent it, if any.
	User string
	Pod  types.UID
	// Run is that of the Author who signed it.
	Run string

	// Workload is the object as it was created, for pods and what makes them.
	Workload *Workload
}

// Workload is what the clean-up needs of a pod, or of what makes pods.
type Workload struct {
	metav1.PartialObjectMetadata
	Spec struct {
		VolumeClaimTemplates []metav1.PartialObjectMetadata
	}
}

// Made reports whether the object can be the one that the request created.
func (c Creation) Made(entry Entry) bool {
	if c.Workload != nil {
		return c.Workload.UID == entry.UID
	}
	created := entry.CreationTimestamp.Time // in whole seconds
	return c.Resource.GroupResource() == entry.Resource.GroupResource() && c.Namespace == entry.Namespace &&
		(c.Name == entry.Name || c.Name == "" && entry.GenerateName != "") &&
		!created.Before(c.Began.Truncate(time.Second)) && !created.After(c.Ended)
}

// MarkAuditLog notes where the audit log on a node ends now.
func (c *Client) MarkAuditLog(ctx context.Context, node string) (AuditMark, error) {
	if node == "" {
		return AuditMark{}, nil
	}
	mark := AuditMark{Node: node}
	const lastByte = "-1"
	err := c.askKubelet(ctx, node, lastByte, func(response *http.Response) (err error) {
		switch response.StatusCode {
		case http.StatusNotFound:
			mark = AuditMark{} // the user's kind config has replaced the API server's volumes
		case http.StatusPartialContent:
			mark.Offset, err = strconv.ParseInt(path.Base(response.Header.Get("Content-Range")), 10, 64) // as in "bytes 9-9/10"
		default:
			err = fmt.Errorf("the kubelet answers %s", response.Status)
		}
		return err
	})
	return mark, err
}

// CreationsSince lists, oldest first, the objects that have been created since the mark.
func (c *Client) CreationsSince(ctx context.Context, mark AuditMark) (all []Creation, err error) {
	if mark.Node == "" {
		return nil, nil
	}
	err = c.askKubelet(ctx, mark.Node, fmt.Sprint(mark.Offset, "-"), func(response *http.Response) (err error) {
		switch response.StatusCode {
		case http.StatusRequestedRangeNotSatisfiable:
			return nil // nothing has been logged since
		case http.StatusPartialContent:
			all, err = readCreations(response.Body)
			return err
		}
		return fmt.Errorf("the kubelet answers %s", response.Status)
	})
	slices.SortStableFunc(all, func(a, b Creation) int { return a.Began.Compare(b.Began) })
	return all, err
}

// askKubelet makes its own request, since client-go's give no headers of an answer.
func (c *Client) askKubelet(ctx context.Context, node, byteRange string, read func(*http.Response) error) error {
	address := c.Typed.CoreV1().RESTClient().Get().Resource("nodes").Name(node).SubResource("proxy").Suffix("logs", AuditFile).URL()
	err := Retry(ctx, auditLimit, func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
		if err != nil {
			return err
		}
		request.Header.Set("Range", "bytes="+byteRange)
		response, err := c.http.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return read(response)
	})
	if err != nil {
		return fmt.Errorf("reading the audit log: %w", err)
	}
	return nil
}

// auditEvent is the part of audit.k8s.io/v1's Event that tells of a creation.
type auditEvent struct {
	AuditID, RequestURI                      string
	User, ImpersonatedUser                   *authenticationv1.UserInfo
	ObjectRef                                struct{ APIGroup, APIVersion, Resource, Subresource, Namespace, Name string }
	ResponseStatus                           struct{ Code int }
	ResponseObject                           *Workload
	RequestReceivedTimestamp, StageTimestamp time.Time
}

func readCreations(log io.Reader) (all []Creation, err error) {
	for lines := bufio.NewReader(log); err == nil; {
		var line []byte
		var event auditEvent
		// The first line and the last may be parts of one.
		if line, err = lines.ReadBytes('\n'); json.Unmarshal(line, &event) == nil && event.created() {
			all = append(all, event.creation())
		}
	}
	if errors.Is(err, io.EOF) {
		return all, nil
	}
	return nil, err
}

func (e auditEvent) created() bool {
	return e.ResponseStatus.Code == http.StatusCreated && e.User != nil && e.ObjectRef.Subresource == "" && !strings.Contains(e.RequestURI, "dryRun=")
}

func (e auditEvent) creation() Creation {
	ref := e.ObjectRef
	c := Creation{
		Resource:  schema.GroupVersionResource{Group: ref.APIGroup, Version: ref.APIVersion, Resource: ref.Resource},
		Namespace: ref.Namespace, Name: ref.Name, Began: e.RequestReceivedTimestamp, Ended: e.StageTimestamp,
		User: cmp.Or(e.ImpersonatedUser, e.User).Username, Workload: e.ResponseObject,
	}
	if c.Resource.GroupResource() == Namespaces.GroupResource() {
		c.Namespace = "" // the log places one that is applied in itself
	}
	if pod := e.User.Extra[PodUIDKey]; len(pod) > 0 {
		c.Pod = types.UID(pod[0])
	}
	if run, _, signed := strings.Cut(e.AuditID, "/"); signed {
		c.Run = run
	}
	return c
}
