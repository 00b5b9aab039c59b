package observe

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/internal/observe/state"
)

func TestALongLogIsCutWithAMark(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.Repeat("early\n", 100_000), strings.Repeat("x", 1<<20), "\nlast\n")
	}))
	defer server.Close()
	keeper := newLogKeeper(t.Context(), corev1client.NewForConfigOrDie(&rest.Config{Host: server.URL}))
	keeper.keep(attempt{}, types.NamespacedName{Namespace: "run", Name: "hook"}, corev1.PodLogOptions{Follow: true})
	keeper.wait()
	NewWithT(t).Expect(keeper.tail(attempt{})).To(Equal("[earlier lines cut]\n" + strings.Repeat("early\n", 18) + "[a long line cut]\nlast"))
}

func TestTheErrorAboveALongStackTraceIsKept(t *testing.T) {
	const frame = "\tat org.example.Loader.run(Loader.java:12)"
	keeper, kept := newLogKeeper(t.Context(), nil), &log{}
	keeper.logs[attempt{}] = kept
	keeper.addAll(kept, strings.NewReader("starting\nIllegalStateException: no region\n"+strings.Repeat(frame+"\n", 60)))
	NewWithT(t).Expect(keeper.tail(attempt{})).To(Equal("IllegalStateException: no region\n" + CutMark + strings.Repeat("\n"+frame, keptLines)))
	keeper.add(kept, "FATAL: no disk")
	NewWithT(t).Expect(keeper.tail(attempt{})).To(HavePrefix(CutMark))
}

func TestAVerdictWaitsForTheLogThatABusyKubeletServesLate(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(logGrace + 200*time.Millisecond)
		fmt.Fprintln(w, "connection refused")
	}))
	defer server.Close()
	keeper := newLogKeeper(t.Context(), corev1client.NewForConfigOrDie(&rest.Config{Host: server.URL}))
	pod := &state.Pod{Containers: []state.Container{{Name: "app", Running: true}}}
	keeper.consider(observation{uid: "1", namespace: "run", object: state.Object{Ref: "Pod/app", Pod: pod}})
	keeper.settle(t.Context())
	NewWithT(t).Expect(keeper.tail(attempt{pod: "1", container: "app"})).To(Equal("connection refused"))
}

func TestALongRunningContainersLogIsReadOnlyWhileItIsUnready(t *testing.T) {
	g := NewWithT(t)
	var reads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if count := reads.Add(1); count < 3 {
			fmt.Fprintln(w, "read", count)
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	keeper := newLogKeeper(t.Context(), corev1client.NewForConfigOrDie(&rest.Config{Host: server.URL}))
	see := func(ready bool) string {
		pod := &state.Pod{Containers: []state.Container{{Name: "app", Running: true, Ready: ready}}}
		keeper.consider(observation{uid: "1", namespace: "run", object: state.Object{Ref: "Pod/app", Pod: pod}})
		keeper.settle(t.Context())
		return keeper.tail(attempt{pod: "1", container: "app"})
	}
	g.Expect(see(false)).To(Equal("read 1"))
	g.Expect(see(false)).To(Equal("read 2"))
	g.Expect(see(false)).To(Equal("read 2"), "a failed read keeps what was known")
	g.Expect(see(true)).To(BeEmpty())
	g.Expect(reads.Load()).To(BeEquivalentTo(3))
}
