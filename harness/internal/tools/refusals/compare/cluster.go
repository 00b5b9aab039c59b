package compare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/retry"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/lists"
)

// cluster is the real API server. It is safe for concurrent use.
type cluster struct {
	client    *kube.Client
	namespace string

	mutex sync.Mutex
	// lasting holds what stays until the end.
	lasting []*unstructured.Unstructured

	supplies sync.Map
	// portMutex keeps two requests from meeting at a node port.
	portMutex sync.Mutex
}

// resource gives the address of a kind in any version. If the cluster lacks the kind, it says so when it is asked.
func (c *cluster) resource(kind schema.GroupVersionKind) kube.Resource {
	resource, err := c.client.ResourceOf(kind.GroupKind())
	if err != nil {
		resource.GroupVersionResource, _ = meta.UnsafeGuessKindToResource(kind)
	}
	resource.Version = kind.Version
	return resource
}

func (c *cluster) in(body *unstructured.Unstructured) dynamic.ResourceInterface {
	resource := c.resource(body.GroupVersionKind())
	if !resource.Namespaced {
		return c.client.Dynamic.Resource(resource.GroupVersionResource)
	}
	return c.client.Dynamic.Resource(resource.GroupVersionResource).Namespace(c.namespace)
}

// errNoPatch is the refusal of a client that cannot work out its patch.
var errNoPatch = errors.New("there is no patch")

// verdict sends a write, and gives the words of its refusal. The error is for a request that got no verdict.
func (c *cluster) verdict(ctx context.Context, w apiserver.Write, exists bool, dryRun ...string) (refusal string, err error) {
	if w.Body.GetKind() == "Pod" {
		if err := c.supply(ctx, w.Body); err != nil {
			return "", err
		}
	}
	if w.Body.GetKind() == "Service" {
		c.portMutex.Lock()
		defer c.portMutex.Unlock()
	}
	var stored *unstructured.Unstructured
	// A controller may write the status in between.
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		stored, err = c.send(ctx, w, exists, dryRun)
		return err
	})
	if err == nil && w.Body.GetKind() == "Service" {
		err = c.tryNodePorts(ctx, lists.Common(nodePortsOf(w.Body), nodePortsOf(stored)))
	}
	status, answered := errors.AsType[*apierrors.StatusError](err)
	panicked := err != nil && strings.Contains(err.Error(), "INTERNAL_ERROR; received from peer") // the server then resets the stream
	if panicked || errors.Is(err, errNoPatch) || answered && !slices.Contains(noVerdict, int(status.ErrStatus.Code)) {
		return err.Error(), nil
	}
	return "", err
}

// noVerdict lacks 500, which is the server's answer to an apply that does not fit the schema.
var noVerdict = []int{http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

func (c *cluster) send(ctx context.Context, w apiserver.Write, exists bool, dryRun []string) (*unstructured.Unstructured, error) {
	resource, name := c.in(w.Body), w.Body.GetName()
	if w.Method == apiserver.ServerSide {
		return resource.Apply(ctx, name, w.Body, metav1.ApplyOptions{FieldManager: w.Manager, Force: w.Force, DryRun: dryRun})
	}
	if !exists {
		return resource.Create(ctx, w.Body, metav1.CreateOptions{FieldManager: w.Manager, DryRun: dryRun})
	}
	live, err := resource.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if w.Method == apiserver.Whole {
		body := w.Body.DeepCopy()
		body.SetResourceVersion(live.GetResourceVersion())
		return resource.Update(ctx, body, metav1.UpdateOptions{FieldManager: w.Manager, DryRun: dryRun})
	}
	patch, err := threeWayPatch(w, live)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoPatch, err)
	}
	return resource.Patch(ctx, name, types.StrategicMergePatchType, patch, metav1.PatchOptions{FieldManager: w.Manager, DryRun: dryRun})
}

// threeWayPatch is Helm's, for a kind that client-go has a type for.
func threeWayPatch(w apiserver.Write, live *unstructured.Unstructured) (patch []byte, err error) {
	// The library panics on some malformed lists.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	typed, err := scheme.Scheme.New(w.Body.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	strategies, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return nil, err
	}
	var texts [3][]byte
	for i, body := range []*unstructured.Unstructured{w.Original, w.Body, live} {
		if texts[i], err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	return strategicpatch.CreateThreeWayMergePatch(texts[0], texts[1], texts[2], strategies, true)
}

// awaitEstablished waits until the cluster serves a CRD. Its rules for an update change then.
func (c *cluster) awaitEstablished(ctx context.Context, crd *unstructured.Unstructured) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return kube.Until(ctx, c.in(crd), crd.GetName(), func(live *apiextensionsv1.CustomResourceDefinition) (bool, error) {
		return slices.ContainsFunc(live.Status.Conditions, func(condition apiextensionsv1.CustomResourceDefinitionCondition) bool {
			return condition.Type == apiextensionsv1.Established && condition.Status == apiextensionsv1.ConditionTrue
		}), nil
	})
}

// create stores an object until cleanUp.
func (c *cluster) create(ctx context.Context, body *unstructured.Unstructured) error {
	if _, err := c.in(body).Create(context.WithoutCancel(ctx), body, metav1.CreateOptions{}); err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.lasting = append(c.lasting, body)
	return nil
}

// remove works after an interrupt too.
func (c *cluster) remove(ctx context.Context, body *unstructured.Unstructured) error {
	options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
	return kube.IgnoreNotFound(c.in(body).Delete(context.WithoutCancel(ctx), body.GetName(), options))
}

func (c *cluster) cleanUp(ctx context.Context) (err error) {
	for _, body := range slices.Backward(c.lasting) {
		err = errors.Join(err, c.remove(ctx, body))
	}
	return err
}

func object(apiVersion, kind, name string, fields map[string]any) *unstructured.Unstructured {
	body := (&unstructured.Unstructured{Object: fields}).DeepCopy()
	body.SetAPIVersion(apiVersion)
	body.SetKind(kind)
	body.SetName(name)
	return body
}
