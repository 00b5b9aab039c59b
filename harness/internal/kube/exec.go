package kube

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"

	"github.com/seatrial/seatrial/harness/internal/command"
)

// Exec runs a command in a container, as kubectl exec does, and gives its standard output without the space around it.
// If it fails, or ctx ends, the error ends with what it printed.
// If ctx has ended, the error wraps its cause.
func (c *Client) Exec(ctx context.Context, pod types.NamespacedName, container string, words []string) (string, error) {
	request := c.Typed.CoreV1().RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Container: container, Command: words, Stdout: true, Stderr: true}, scheme.ParameterCodec)
	executor, err := remotecommand.NewSPDYExecutor(c.config, http.MethodPost, request.URL())
	if err != nil {
		return "", err
	}
	var stdout, stderr output
	if err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: &stdout, Stderr: &stderr}); err == nil {
		return strings.TrimSpace(stdout.String()), nil
	}
	err = cmp.Or(context.Cause(ctx), err)
	if printed := command.LastLines(stdout.String() + stderr.String()); printed != "" {
		return "", fmt.Errorf("%w: %s", err, printed)
	}
	return "", err
}

// output may be read while it is written, as a stream still is after its context has ended.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
