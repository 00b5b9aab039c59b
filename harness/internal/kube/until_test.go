package kube_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/scheme"
	clienttesting "k8s.io/client-go/testing"

	"github.com/seatrial/seatrial/harness/internal/kube"
)

func configMaps(names ...string) (*dynamicfake.FakeDynamicClient, dynamic.ResourceInterface) {
	var objects []runtime.Object
	for _, name := range names {
		objects = append(objects, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: "ns"}})
	}
	client := dynamicfake.NewSimpleDynamicClient(scheme.Scheme, objects...)
	return client, client.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace("ns")
}

func TestUntilShowsEachStateOfItsOwnObject(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		_, resource := configMaps("other")
		ctx, cancel := context.WithCancelCause(t.Context())
		var shown []string
		ended := make(chan error)
		go func() {
			ended <- kube.Until(ctx, resource, "own", func(own *corev1.ConfigMap) (bool, error) {
				if own == nil {
					shown = append(shown, "absent")
				} else {
					shown = append(shown, own.Name+own.Data["step"])
				}
				return false, nil
			})
		}()
		synctest.Wait()
		g.Expect(resource.Create(ctx, object("v1", "ConfigMap", "own"), metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		g.Expect(resource.Delete(ctx, "other", metav1.DeleteOptions{})).To(Succeed())
		g.Expect(kube.Merge(ctx, resource, "own", `{"data":{"step":"2"}}`)).To(Succeed())
		g.Expect(resource.Delete(ctx, "own", metav1.DeleteOptions{})).To(Succeed())
		synctest.Wait()

		cause := errors.New("enough")
		cancel(cause)
		g.Expect(<-ended).To(MatchError(cause))
		g.Expect(shown).To(Equal([]string{"absent", "own", "own2", "absent"}))
	})
}

func TestUntilListsAgainWhenItsWatchBreaks(t *testing.T) {
	for name, breakOff := range map[string]func(*watch.FakeWatcher){
		"closed":  (*watch.FakeWatcher).Stop,
		"expired": func(w *watch.FakeWatcher) { w.Error(&apierrors.NewResourceExpired("too old").ErrStatus) },
	} {
		synctest.Test(t, func(t *testing.T) {
			g := NewWithT(t)
			client, resource := configMaps("own")
			deaf := watch.NewFake()
			client.PrependWatchReactor("*", clienttesting.DefaultWatchReactor(deaf, nil))
			ended := make(chan error, 1)
			go func() { ended <- kube.UntilGone(t.Context(), resource, "own") }()
			synctest.Wait()
			g.Expect(resource.Delete(t.Context(), "own", metav1.DeleteOptions{})).To(Succeed())
			synctest.Wait()
			g.Expect(ended).NotTo(Receive(), name)
			breakOff(deaf)
			g.Expect(<-ended).To(Succeed(), name)
		})
	}
}

func TestUntilEndsAtAnErrorOfTheServerOrTheTest(t *testing.T) {
	g := NewWithT(t)
	refusal := errors.New("refused")
	client, resource := configMaps("own")
	g.Expect(kube.Until(t.Context(), resource, "own", func(*corev1.ConfigMap) (bool, error) { return true, refusal })).To(MatchError(refusal))
	client.PrependWatchReactor("*", clienttesting.DefaultWatchReactor(nil, refusal))
	g.Expect(kube.UntilGone(t.Context(), resource, "own")).To(MatchError(refusal))
	client.PrependReactor("list", "*", func(clienttesting.Action) (bool, runtime.Object, error) { return true, nil, refusal })
	g.Expect(kube.UntilGone(t.Context(), resource, "absent")).To(MatchError(refusal))
}

func TestRetryGivesTheLastErrorPastItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, start := NewWithT(t), time.Now()
		soon := func(context.Context) error {
			switch waited := time.Since(start); {
			case waited < time.Second:
				return errors.New("first")
			case waited < time.Minute:
				return errors.New("last")
			}
			return nil
		}
		g.Expect(kube.Retry(t.Context(), 5*time.Second, soon)).To(MatchError("after 5s: last"))
		g.Expect(kube.Retry(t.Context(), time.Hour, soon)).To(Succeed())
		g.Expect(time.Since(start)).To(Equal(time.Minute))
	})
}
