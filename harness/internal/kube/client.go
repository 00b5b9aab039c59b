// Package kube holds the clients that the harness itself uses on a cluster.
package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // users' kubeconfigs may name it
	"k8s.io/client-go/rest"
	runtimeclient "sigs.k8s.io/controller-runtime/pkg/client"
)

// Manager is the field manager of the harness's own writes.
const Manager = "seatrial"

// Client reaches one cluster. It is safe for concurrent use.
type Client struct {
	Typed    kubernetes.Interface
	Dynamic  dynamic.Interface
	Metadata metadata.Interface

	config *rest.Config
	http   *http.Client
	mapper meta.RESTMapper
}

// New makes a client without contacting the cluster.
func New(config *rest.Config) (*Client, error) {
	own := rest.CopyConfig(config)
	own.QPS = -1 // a throttled recorder would report late
	own.UserAgent = Manager
	own.WarningHandler = rest.NoWarnings{}
	own.Wrap(Intercept(signByContext))
	shared, err := rest.HTTPClientFor(own)
	if err != nil {
		return nil, err
	}
	typed, err := kubernetes.NewForConfigAndClient(own, shared)
	if err != nil {
		return nil, err
	}
	untyped, err := dynamic.NewForConfigAndClient(own, shared)
	if err != nil {
		return nil, err
	}
	names, err := metadata.NewForConfigAndClient(own, shared)
	if err != nil {
		return nil, err
	}
	client := FromClients(typed, untyped, names, newMapper(typed.Discovery()))
	client.config, client.http = config, shared
	return client, nil
}

// FromClients makes a Client of existing clients, such as client-go's fakes. Its Config is empty.
func FromClients(typed kubernetes.Interface, dynamic dynamic.Interface, metadata metadata.Interface, mapper meta.RESTMapper) *Client {
	return &Client{Typed: typed, Dynamic: dynamic, Metadata: metadata, config: &rest.Config{}, mapper: mapper}
}

// Config is a copy of the configuration that the client was made from.
func (c *Client) Config() *rest.Config { return rest.CopyConfig(c.config) }

// Resource is where the API serves a kind.
type Resource struct {
	schema.GroupVersionResource
	Namespaced bool
}

// ResourceOf finds a kind at a version, or else at its preferred one.
// If it is not known, the cluster is asked about its group: its CRD may be new.
func (c *Client) ResourceOf(kind schema.GroupKind, version ...string) (Resource, error) {
	version = slices.DeleteFunc(version, func(v string) bool { return v == "" }) // else an error would name it
	mapping, err := c.mapper.RESTMapping(kind, version...)
	if err != nil {
		return Resource{}, err
	}
	return Resource{mapping.Resource, mapping.Scope.Name() == meta.RESTScopeNameNamespace}, nil
}

// KindNamed finds a kind's group as kubectl does, preferring the built-in ones.
func (c *Client) KindNamed(kind string) (schema.GroupKind, error) {
	found, err := c.mapper.KindFor(schema.GroupVersionResource{Resource: strings.ToLower(kind)})
	return found.GroupKind(), err
}

// ForgetKinds makes ResourceOf ask anew about custom kinds, after a CRD has been deleted.
func (c *Client) ForgetKinds() { meta.MaybeResetRESTMapper(c.mapper) }

// In reaches the objects of a kind in a namespace, or in the cluster if the kind has no namespaces.
func (c *Client) In(namespace string, kind schema.GroupKind, version ...string) (dynamic.ResourceInterface, error) {
	resource, err := c.ResourceOf(kind, version...)
	if err != nil {
		return nil, err
	}
	if !resource.Namespaced {
		namespace = ""
	}
	return c.Dynamic.Resource(resource.GroupVersionResource).Namespace(namespace), nil
}

// Apply makes the objects so, in order, by server-side apply. Those with no namespace of their own go in the given one.
func (c *Client) Apply(ctx context.Context, namespace string, objects ...runtime.Object) error {
	for _, object := range objects {
		body, err := ToUnstructured(object)
		if err != nil {
			return err
		}
		if kinds, _, err := scheme.Scheme.ObjectKinds(object); err == nil {
			body.SetGroupVersionKind(kinds[0]) // a built-in type leaves it empty
		}
		kind := body.GroupVersionKind()
		resource, err := c.In(cmp.Or(body.GetNamespace(), namespace), kind.GroupKind(), kind.Version)
		if err == nil {
			_, err = resource.Apply(ctx, body.GetName(), body, metav1.ApplyOptions{FieldManager: Manager, Force: true})
		}
		if err != nil {
			return fmt.Errorf("applying %s/%s: %w", body.GetKind(), body.GetName(), err)
		}
	}
	return nil
}

// As reads an object into a type of the API.
func As[T any](body *unstructured.Unstructured) (*T, error) {
	object := new(T)
	return object, runtime.DefaultUnstructuredConverter.FromUnstructured(body.Object, object)
}

// ToUnstructured converts a resource that says its own kind, dropping its status.
func ToUnstructured(object interface{ GetObjectKind() schema.ObjectKind }) (*unstructured.Unstructured, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	fields = maps.Clone(fields)
	delete(fields, "status")
	return &unstructured.Unstructured{Object: fields}, err
}

// Merge sends a JSON merge patch. An object that is gone is no error.
func Merge(ctx context.Context, resource dynamic.ResourceInterface, name, patch string) error {
	_, err := resource.Patch(ctx, name, types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: Manager})
	return IgnoreNotFound(err)
}

// Discard deletes an object at once, and keeps its controller from acting on the deletion.
func Discard(ctx context.Context, resource dynamic.ResourceInterface, name string) error {
	const noFinalizers = `{"metadata":{"finalizers":null}}`
	if err := Merge(ctx, resource, name, noFinalizers); err != nil {
		return err
	}
	if err := resource.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return IgnoreNotFound(err)
	}
	// The controller may have put a finalizer back in between.
	return Merge(ctx, resource, name, noFinalizers)
}

// IgnoreNotFound turns the API's "not found" into nil.
func IgnoreNotFound(err error) error { return runtimeclient.IgnoreNotFound(err) }

// Version is the server's, such as v1.34.3. It gives up after the limit.
func (c *Client) Version(ctx context.Context, limit time.Duration) (string, error) {
	body, err := c.Typed.Discovery().RESTClient().Get().AbsPath("/version").Timeout(limit).DoRaw(ctx)
	if err != nil {
		return "", err
	}
	var info struct{ GitVersion string }
	if json.Unmarshal(body, &info) != nil || info.GitVersion == "" {
		return "", errors.New("it does not answer as a Kubernetes API server does")
	}
	return info.GitVersion, nil
}

// APIVersions is what a chart's .Capabilities.APIVersions holds on this cluster.
func (c *Client) APIVersions() ([]string, error) {
	_, lists, err := c.Typed.Discovery().ServerGroupsAndResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	var versions []string
	for _, list := range lists {
		versions = append(versions, list.GroupVersion)
		for _, resource := range list.APIResources {
			versions = append(versions, list.GroupVersion+"/"+resource.Kind)
		}
	}
	return versions, nil
}

// ClusterInfo is what a run must know of its cluster.
type ClusterInfo struct {
	Client      *Client
	Kubernetes  string
	APIVersions []string
	// Room is what the nodes have free, in thousandths. It is empty where that is not known.
	Room map[corev1.ResourceName]int64
	// Reserved lists the namespaces of the engines.
	Reserved []string
	// AuditNode is the node that has the audit log. It is empty if the cluster keeps none for seatrial.
	AuditNode string
	// Existing marks a cluster that is the user's, and Confined one where a run must keep within one new namespace.
	Existing, Confined bool
}
