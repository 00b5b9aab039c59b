package actor

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// api is an HTTP API that speaks JSON.
type api struct {
	base      string
	client    *http.Client
	authorize func(*http.Request)
}

// refusal is an answer other than success.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return fmt.Sprintf("%d %s", r.status, r.text) }

// call sends body unless it is nil, and decodes the answer unless into is nil.
func (a api) call(ctx context.Context, method, path string, body, into any) error {
	var sent bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&sent).Encode(body); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, a.base+path, &sent)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/json-patch+json")
	}
	a.authorize(request)
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		var status struct{ Message, Reason string }
		_ = json.NewDecoder(response.Body).Decode(&status) // the code alone may be all there is
		return &refusal{response.StatusCode, cmp.Or(status.Message, status.Reason, http.StatusText(response.StatusCode))}
	}
	if into == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(into)
}

// cluster is the API server, as the pod's ServiceAccount reaches it.
type cluster struct {
	api
	namespace string
}

func inCluster() (cluster, error) {
	const folder = "/var/run/secrets/kubernetes.io/serviceaccount/"
	token, tokenErr := os.ReadFile(folder + "token")
	authority, authorityErr := os.ReadFile(folder + "ca.crt")
	namespace, namespaceErr := os.ReadFile(folder + "namespace")
	if err := errors.Join(tokenErr, authorityErr, namespaceErr); err != nil {
		return cluster{}, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	return cluster{api{
		base:      "https://" + net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")),
		client:    &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}},
		authorize: func(request *http.Request) { request.Header.Set("Authorization", "Bearer "+string(token)) },
	}, string(namespace)}, nil
}

// path is that of an object in the pod's namespace. A group is written as in "apis/batch/v1".
func (c cluster) path(group, object string) string {
	return "/" + group + "/namespaces/" + c.namespace + "/" + object
}
