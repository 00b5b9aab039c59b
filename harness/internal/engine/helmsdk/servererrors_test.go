package helmsdk

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube/kubetest"
	"github.com/seatrial/seatrial/harness/result"
)

const secretsPath = "/api/v1/namespaces/ns/secrets"

func status(code int32, message string) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) {
		kubetest.WriteError(w, &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Message: message}})
	}
}

func page(code int) func(http.ResponseWriter) {
	return func(w http.ResponseWriter) { http.Error(w, "<h1>oops</h1>", code) }
}

// callRefused runs an SDK that can get paths, on a server that gives the answer to so many requests.
func callRefused(t *testing.T, answer func(http.ResponseWriter), times int32, sdk func(get func(path string) error) error) (engine.Outcome, error) {
	server := kubetest.Serve(t, "ns")
	var requests atomic.Int32
	server.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		refused := requests.Add(1) <= times
		if refused {
			answer(w)
		}
		return refused
	})
	return Caller{Config: server.Config()}.Call(t.Context(), func(ctx context.Context, getter *Getter) error {
		client := kubernetes.NewForConfigOrDie(getter.Config).CoreV1().RESTClient()
		return sdk(func(path string) error {
			if err := client.Get().AbsPath(path).Do(ctx).Error(); err != nil {
				return errors.New("flattened: " + err.Error())
			}
			return nil
		})
	})
}

func TestAServerErrorIsNoClaim(t *testing.T) {
	protobuf := func(w http.ResponseWriter) {
		info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
		w.Header().Set("Content-Type", info.MediaType)
		w.WriteHeader(http.StatusInternalServerError)
		_ = info.Serializer.Encode(&metav1.Status{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: 500, Message: "etcdserver: no leader",
		}, w)
	}
	for _, test := range []struct {
		answer     func(http.ResponseWriter)
		path, want string
	}{
		{status(500, "etcdserver: leader changed"), secretsPath, "500 Internal Server Error: etcdserver: leader changed"},
		{status(500, "etcdserver: leader changed"), "/apis/example.test/v1/widgets", "leader changed"},
		{status(503, "shutting down"), "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "503 Service Unavailable: shutting down"},
		{status(504, "context deadline exceeded"), secretsPath, "504 Gateway Timeout: context deadline exceeded"},
		{status(500, `failed calling webhook "pods.seatrial.dev": EOF`), secretsPath, "EOF"},
		{protobuf, secretsPath, "etcdserver: no leader"},
		{page(500), "/version", "500 Internal Server Error"},
		{page(502), secretsPath, "502 Bad Gateway"},
		{page(503), secretsPath, "503 Service Unavailable"},
		{page(504), "/apis", "504 Gateway Timeout"},
	} {
		NewWithT(t).Expect(callRefused(t, test.answer, 1, func(get func(string) error) error { return get(test.path) })).
			Error().To(MatchError(And(HavePrefix("the API server answered GET "+test.path+" with "), HaveSuffix(test.want))))
	}
}

func TestAServerErrorThatTheChartCausedIsAClaim(t *testing.T) {
	for _, message := range []string{
		`Internal error occurred: failed calling webhook "own.example.test": context deadline exceeded`,
		`admission webhook "own.example.test" denied the request`,
		`conversion webhook for example.test/v1, Kind=Widget failed: connection refused`,
		"etcdserver: request is too large",
		"rpc error: code = ResourceExhausted desc = trying to send message larger than max (3000000 vs. 2097152)",
		"failed to create typed patch object (ns/a; apps/v1, Kind=Deployment): .spec.replica: field not declared in schema",
		"map: map[value:a] does not contain declared merge key: name",
	} {
		NewWithT(t).Expect(callRefused(t, status(500, message), 1, func(get func(string) error) error { return get(secretsPath) })).
			To(Equal(engine.Outcome{Claim: result.Failed, Message: "flattened: " + message}))
	}
	NewWithT(t).Expect(callRefused(t, page(503), 1, func(get func(string) error) error { return get("/apis/metrics.example.test/v1beta1") })).
		To(HaveField("Claim", result.Failed))
}

func TestAServerErrorMattersOnlyIfTheSDKDidNotGetOverIt(t *testing.T) {
	timeOut := fmt.Errorf("waiting: %w", context.DeadlineExceeded)
	for name, test := range map[string]struct {
		path     string
		refusals int32
		reads    int
		end      error
		want     result.Claim
	}{
		"ignored, then success":          {secretsPath, 3, 3, nil, result.Succeeded},
		"ignored, then a failed hook":    {secretsPath, 3, 3, errors.New("job failed: BackoffLimitExceeded"), result.Failed},
		"ignored once, then a time-out":  {secretsPath, 1, 1, timeOut, result.Stuck},
		"retried, then a time-out":       {secretsPath, 2, 3, timeOut, result.Stuck},
		"discovery only, and a time-out": {"/apis/apps/v1", 3, 3, timeOut, result.Stuck},
		"a wait that never saw":          {secretsPath, 3, 3, timeOut, ""},
	} {
		outcome, err := callRefused(t, status(500, "etcdserver: no leader"), test.refusals, func(get func(string) error) error {
			for range test.reads {
				_ = get(test.path)
			}
			return test.end
		})
		NewWithT(t).Expect(outcome.Claim).To(Equal(test.want), name)
		NewWithT(t).Expect(err != nil).To(Equal(test.want == ""), name)
	}
}
