package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

var (
	// One time-out has many wordings, by which of Helm's or Flux's waits it ended and where that was.
	timeOut = regexp.MustCompile(`timed out waiting for|context deadline exceeded|timeout waiting for|` +
		`rate limiter Wait returned an error|termination timeout`)
	// A webhook that does not answer gives the same words, but the request has then been refused for good.
	webhookRefusal = regexp.MustCompile(`failed calling webhook`)
)

// FromHelmError is the claim in the text of an error of the Helm SDK.
func FromHelmError(message string) Outcome {
	if timeOut.MatchString(message) && !webhookRefusal.MatchString(message) {
		return Outcome{Claim: result.Stuck, Message: message}
	}
	return Outcome{Claim: result.Failed, Message: message}
}

var (
	// A controller passes on the words of a 500, 503 or 504, and not its status. Only these say that the server itself is in trouble:
	// an object that is too large for etcd, or that server-side apply cannot read, gets a 500 too.
	troubledServer = regexp.MustCompile(`etcdserver: (?:request timed out|leader changed|no leader|too many requests|server stopped|mvcc: database space exceeded)|` +
		`the server is currently unable to handle the request|the server was unable to return a response in the time allotted|` +
		`an error on the server \(.*\) has prevented the request from succeeding|apiserver is shutting down|net/http: TLS handshake timeout|resource quota evaluation timed out|` +
		`Timeout: request did not complete within|the server has received too many requests|Too many requests, please try again later|storage is \(re\)initializing`)
	// The request never got an answer. A wait that runs out is not among these: it ends with a context's deadline.
	lostConnection = regexp.MustCompile(`http2: (?:client connection lost|server sent GOAWAY)|` +
		`(?:Get|Post|Put|Patch|Delete) \\?"https://[^"/\s]+/(?:apis?|openapi|version)\b[^"\s]*": (?:(?:dial|read|write) tcp |(?:unexpected )?EOF)`)
	// ChartSpeaking matches a message of a webhook or a template, which may say anything, those words included.
	ChartSpeaking = regexp.MustCompile(`failed calling webhook|admission webhook|conversion webhook|execution error at`)
	// Discovery names each API that did not answer. One behind an APIService is served by a chart's pod.
	silentAPI = regexp.MustCompile(`([\w.-]+)/v\d\w*: (?:the server is currently unable|an error on the server)`)
)

// ReportedFault is an error if a controller's message tells of a fault of the API server, which says nothing about the chart.
func ReportedFault(message string) error {
	if strings.Contains(message, `failed calling webhook "`+kube.OwnWebhook+`"`) {
		return fmt.Errorf("the API server could not call seatrial's own webhook: %s", message)
	}
	if !troubledServer.MatchString(message) && !lostConnection.MatchString(message) || ChartSpeaking.MatchString(message) {
		return nil
	}
	if api := silentAPI.FindStringSubmatch(message); api != nil && manifest.IsCustomGroup(api[1]) {
		return nil
	}
	return fmt.Errorf("the API server failed a request of the controller: %s", message)
}

var (
	// lostUpdate is the API server's answer to a write that another has overtaken.
	lostUpdate = regexp.MustCompile(`the object has been modified; please apply your changes to the latest version`)
	// notCaughtUp is what admission says until a controller has seen a new quota or namespace.
	notCaughtUp  = regexp.MustCompile(`status unknown for quota|error looking up service account [\w-]+/default:`)
	unmappedKind = regexp.MustCompile(`no matches for kind \\?"(\w+)\\?" in version \\?"([\w./-]+)`)
)

// LostRace reports whether an engine's failure came of timing alone, so that the same chart would pass another time.
func LostRace(message string, objects manifest.Manifest) bool {
	if ChartSpeaking.MatchString(message) {
		return false
	}
	// An object that is rendered with a resourceVersion is overtaken every time.
	isStale := func(o manifest.Object) bool { return o.Body != nil && o.Body.GetResourceVersion() != "" }
	return notCaughtUp.MatchString(message) || lostUpdate.MatchString(message) && !slices.ContainsFunc(objects, isStale)
}

// UnmappedKinds lists the kinds that a message says are not served, each as GROUP/VERSION/KIND.
func UnmappedKinds(message string) (kinds []string) {
	for _, match := range unmappedKind.FindAllStringSubmatch(message, -1) {
		kinds = append(kinds, match[2]+"/"+match[1])
	}
	return kinds
}
