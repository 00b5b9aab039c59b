package helmsdk

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/result"
)

var (
	// causedByChart matches what the API server answers with status 500, though it works and the request is at fault.
	causedByChart = regexp.MustCompile(strings.Join([]string{
		`failed calling webhook|admission webhook "|conversion webhook for|admission plugin "\w+Webhook" failed`,
		`request is too large|larger than max`,
		// Server-side apply meets an object that does not fit its schema.
		`failed to create typed (patch|live) object|failed to create manager for existing fields`,
		`failed to (convert (new|live|merged) object|merge config|prune fields)`,
		// A strategic merge patch cannot be applied.
		`does not contain declared merge key|The order in patch list|cannot restore \w+ from|unrecognized type: |cannot unmarshal|cannot convert`,
	}, "|"))
	// apiPath has the group, and then the resource unless the path is one of discovery. A kubeconfig may put a prefix before it.
	apiPath = regexp.MustCompile(`/(?:api|apis/([^/]+))/v[^/]+(/.+)?$`)
)

// serverError is an answer with a status of 500 or above, for which the chart is not to blame.
type serverError struct {
	request string
	code    int
	// message is empty unless the answer was a Status.
	message string
}

func (e serverError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("the API server answered %s with %d %s: %s", e.request, e.code, http.StatusText(e.code), e.message), ": ")
}

// isQuotedIn looks for the server's words, and for those that client-go puts in their place when it does not read a Status.
func (e serverError) isQuotedIn(text string) bool {
	generic, _, _ := strings.Cut(apierrors.NewGenericServerResponse(e.code, "", schema.GroupResource{}, "", "", 0, false).Error(), `""`)
	return strings.Contains(text, generic) || e.message != "" && strings.Contains(text, e.message)
}

// serverErrors tells whether the API server made an SDK call fail. The SDK retries or ignores many requests,
// so one such answer proves nothing, and it flattens errors to text, so their types are lost.
type serverErrors struct {
	mu   sync.Mutex
	seen []serverError
	// failedReads holds, by path, the failures since the last read that was answered.
	failedReads map[string][]serverError
}

// note leaves the response as readable as it was.
func (s *serverErrors) note(request *http.Request, response *http.Response) {
	failure, failed := readServerError(request, response)
	path := request.URL.Path
	parts := apiPath.FindStringSubmatch(path)
	readsObjects := request.Method == http.MethodGet && parts != nil && parts[2] != ""

	s.mu.Lock()
	defer s.mu.Unlock()
	if failed {
		s.seen = append(s.seen, failure)
	}
	switch {
	case readsObjects && failed:
		if s.failedReads == nil {
			s.failedReads = map[string][]serverError{}
		}
		s.failedReads[path] = append(s.failedReads[path], failure)
	case readsObjects:
		delete(s.failedReads, path)
	}
}

// behind is the server error that a failed call ended with, or that again and again kept its wait from seeing an object.
// It is nil if there is none.
func (s *serverErrors) behind(outcome engine.Outcome) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, failure := range slices.Backward(s.seen) {
		if failure.isQuotedIn(outcome.Message) {
			return failure
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.failedReads)) {
		if failures := s.failedReads[path]; len(failures) > 1 && outcome.Claim == result.Stuck {
			return failures[len(failures)-1]
		}
	}
	return nil
}

func readServerError(request *http.Request, response *http.Response) (failure serverError, failed bool) {
	if response.StatusCode < http.StatusInternalServerError || isAPIServiceDown(request, response) {
		return serverError{}, false
	}
	const longestAnswer = 1 << 20
	answer, _ := io.ReadAll(io.LimitReader(response.Body, longestAnswer)) // the SDK meets the same error when it reads on
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(answer), response.Body), response.Body}

	var status metav1.Status
	_, _, _ = scheme.Codecs.UniversalDeserializer().Decode(answer, nil, &status) // a proxy's page is no Status
	if causedByChart.MatchString(status.Message) && !strings.Contains(status.Message, `"`+kube.OwnWebhook+`"`) {
		return serverError{}, false
	}
	return serverError{request.Method + " " + request.URL.Path, response.StatusCode, status.Message}, true
}

// isAPIServiceDown recognises the answer for a group that a pod should serve, as a chart's own APIService has it.
func isAPIServiceDown(request *http.Request, response *http.Response) bool {
	parts := apiPath.FindStringSubmatch(request.URL.Path)
	if response.StatusCode != http.StatusServiceUnavailable || parts == nil {
		return false
	}
	group := parts[1]
	return !scheme.Scheme.IsGroupRegistered(group) && group != "apiextensions.k8s.io" && group != "apiregistration.k8s.io"
}
