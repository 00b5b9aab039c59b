package helmsdk

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/result"
)

// write is what an SDK does, with a context of its own that nobody cancels.
func write(getter *Getter) error {
	config, err := getter.ToRESTConfig()
	if err != nil {
		return err
	}
	secrets := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets("ns")
	_, err = secrets.Create(context.Background(), &corev1.Secret{}, metav1.CreateOptions{FieldManager: Manager})
	return err
}

func TestNothingIsWrittenOnceTheCallHasReturned(t *testing.T) {
	g := NewWithT(t)
	managers := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		managers <- r.URL.Query().Get("fieldManager")
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Warning", `299 - "unknown field"`)
		_, _ = w.Write([]byte("{}"))
	}))
	defer server.Close()

	ctx, end := context.WithCancel(t.Context())
	wake, late := make(chan struct{}), make(chan error)
	outcome, err := Caller{Config: &rest.Config{Host: server.URL}, Manager: "own"}.Call(ctx, func(_ context.Context, getter *Getter) error {
		if err := write(getter); err != nil {
			return err
		}
		end()
		return Wait(ctx, func() error {
			<-wake
			late <- write(getter)
			return nil
		})
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.Claim).To(Equal(result.Stuck))
	g.Expect(outcome.Warnings).To(ConsistOf("unknown field"))

	close(wake)
	g.Expect(<-late).To(MatchError(ErrEnded))
	g.Expect(managers).To(Receive(Equal("own")))
	g.Expect(managers).NotTo(Receive())
}

func TestAnUnreachableServerIsAnErrorAndNoClaim(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	caller := Caller{Config: &rest.Config{Host: server.URL}}
	NewWithT(t).Expect(caller.Call(t.Context(), func(_ context.Context, getter *Getter) error { return write(getter) })).
		Error().To(MatchError(ContainSubstring("could not be reached")))
}
