//go:build e2e

package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/env/images"
	"github.com/seatrial/seatrial/harness/internal/kube"
)

// shared is the cluster of the tests that need none of their own: the kept one, or else a temporary one.
var shared struct {
	sync.Once
	cluster   *Cluster
	temporary bool
	err       error
}

// interrupted ends on Ctrl-C, so that the tests fail and clean up rather than die.
var interrupted context.Context

func TestMain(m *testing.M) {
	var stop context.CancelFunc
	interrupted, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := m.Run()
	if shared.temporary && shared.err == nil {
		if err := shared.cluster.Delete(interrupted); err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = 1
		}
	}
	stop()
	os.Exit(status)
}

// options follow the same variables as the command does.
func options(g *WithT, settings images.Options) Options {
	settings.Offline, _ = strconv.ParseBool(os.Getenv("SEATRIAL_OFFLINE"))
	store, err := images.NewStore(settings)
	g.Expect(err).NotTo(HaveOccurred())
	return Options{Kubernetes: os.Getenv("SEATRIAL_KUBERNETES"), Images: store}
}

// sharedCluster returns the shared cluster, and the actor, which is loaded there.
func sharedCluster(g *WithT) (*Cluster, images.Image) {
	opts := options(g, images.Options{})
	shared.Do(func() {
		if shared.cluster, shared.err = Kept(interrupted, opts); errors.Is(shared.err, ErrNoKept) {
			shared.temporary = true
			shared.cluster, shared.err = Create(interrupted, opts)
		}
	})
	g.Expect(shared.err).NotTo(HaveOccurred())
	actor, err := opts.Images.Actor(interrupted)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(shared.cluster.Load(interrupted, actor)).To(Succeed())
	return shared.cluster, actor
}

// runPod runs one container until it ends or cannot get its image, and returns its output or that reason.
func runPod(t *testing.T, c *Cluster, image string, args ...string) string {
	return runPodOn(t, c, "", image, args...)
}

func runPodOn(t *testing.T, c *Cluster, node, image string, args ...string) string {
	g, pods := NewWithT(t), c.client.CoreV1().Pods(metav1.NamespaceDefault)
	pod, err := pods.Create(interrupted, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "cluster-test-"},
		Spec: corev1.PodSpec{
			NodeName:      node,
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "main", Image: image, Args: args, ImagePullPolicy: corev1.PullIfNotPresent}},
		},
	}, metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { g.Expect(pods.Delete(t.Context(), pod.Name, *metav1.NewDeleteOptions(0))).To(Succeed()) }()

	var said []byte
	g.Expect(kube.Retry(interrupted, time.Minute, func(ctx context.Context) error {
		current, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		for _, status := range current.Status.ContainerStatuses {
			if status.State.Terminated != nil {
				said, err = pods.GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(ctx)
				return err
			}
			if waiting := status.State.Waiting; waiting != nil && waiting.Reason == "ErrImagePull" {
				said = []byte(waiting.Message)
				return nil
			}
		}
		return fmt.Errorf("the pod has not ended: %v", current.Status)
	})).To(Succeed())
	return string(said)
}
