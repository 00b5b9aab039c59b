package kube

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// Exec runs a command in a container, as kubectl exec does. If it fails, the error ends with what it printed.
func (c *Client) Exec(ctx context.Context, pod types.NamespacedName, container string, words []string) error {
	request := c.Typed.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Container: container, Command: words, Stdout: true, Stderr: true}, scheme.ParameterCodec)
	executor, err := remotecommand.NewSPDYExecutor(c.config, http.MethodPost, request.URL())
	if err != nil {
		return err
	}
	var stdout, stderr bytes.Buffer
	err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: &stdout, Stderr: &stderr})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: %s", err, command.LastLines(stdout.String()+stderr.String()))
	}
	return err
}
