package actor

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"os"
)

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
