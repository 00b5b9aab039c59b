package env

import (
	"context"
	"errors"
	"os"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

// Kubeconfig gives the path of a file whose current context reaches the cluster, which it starts if need be.
// The user's own file keeps its current context: for a context that was named, it writes a private copy, which lasts until Close.
func (e *Environment) Kubeconfig(ctx context.Context) (string, error) {
	c, err := e.Cluster(ctx, false)
	if err != nil {
		return "", err
	}
	if c.contextFiles == nil {
		return c.kubeconfig, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.kubeconfigCopy == "" {
		e.kubeconfigCopy, err = writeContext(c.contextFiles, e.options.Context)
	}
	return e.kubeconfigCopy, err
}

// writeContext leaves out the credentials of other contexts, and a refresh token: spent from a copy, it would log the user out.
func writeContext(files *clientcmd.ClientConfigLoadingRules, name string) (string, error) {
	config, err := files.Load()
	if err != nil {
		return "", err
	}
	config.CurrentContext = name
	if err := clientcmdapi.MinifyConfig(config); err != nil {
		return "", err
	}
	for _, user := range config.AuthInfos {
		user.AuthProvider = kube.WithoutRefreshToken(user.AuthProvider)
	}
	text, err := clientcmd.Write(*config)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "seatrial-kubeconfig-")
	if err != nil {
		return "", err
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
