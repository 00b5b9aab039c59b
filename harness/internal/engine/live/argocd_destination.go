package live

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/harness/internal/input/argoapi"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// clusterSecrets holds, by Argo CD's namespace, the Secrets that name its clusters. They hold credentials, and never reach a snapshot.
type clusterSecrets map[string]listing

// checkDestination marks a release whose Application deploys to another cluster, or may.
func (c clusterSecrets) checkDestination(ctx context.Context, client *kube.Client, app *application, r *Release) {
	name, server := app.Spec.Destination.Name, app.Spec.Destination.Server
	why := "the Application's destination is another cluster"
	if server == "" && name != "" {
		secrets := c.in(ctx, client, cmp.Or(app.Status.ControllerNamespace, r.Record.Namespace))
		if server = serverNamed(name, secrets.objects); server == "" && len(secrets.gaps) > 0 {
			why = "the Application's destination " + name + " may be another cluster: that is told by the " + secrets.gaps[0].What
		}
	}
	address, err := url.Parse(server)
	if err != nil || strings.TrimSuffix(address.Hostname(), ".cluster.local") != "kubernetes.default.svc" {
		r.Record.Unseen, r.Record.Remote = []string{"the release's objects, because " + why}, true
	}
}

func (c clusterSecrets) in(ctx context.Context, client *kube.Client, namespace string) listing {
	if _, listed := c[namespace]; !listed {
		options := metav1.ListOptions{LabelSelector: "argocd.argoproj.io/secret-type=cluster"}
		c[namespace] = query{kind: secretKind, options: options, namespaces: []string{namespace}}.list(ctx, client)
	}
	return c[namespace]
}

// serverNamed follows Argo CD, to which in-cluster is the local cluster unless a Secret has that name.
func serverNamed(name string, secrets []*unstructured.Unstructured) string {
	for _, secret := range secrets {
		if textAt(secret, "data", "name") == base64.StdEncoding.EncodeToString([]byte(name)) {
			return string(secretData(secret, "server"))
		}
	}
	if name == "in-cluster" {
		return argoapi.LocalServer
	}
	return ""
}

func textAt(object *unstructured.Unstructured, path ...string) string {
	text, _, _ := unstructured.NestedString(object.Object, path...)
	return text
}

func secretData(secret *unstructured.Unstructured, key string) []byte {
	data, _ := base64.StdEncoding.DecodeString(textAt(secret, "data", key)) // the API server has encoded it
	return data
}
