package observe

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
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
