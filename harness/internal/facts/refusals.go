package facts

import (
	"regexp"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// RefusalReason says why an engine or the API server did not write something.
type RefusalReason string

// The reasons. One message may give several.
const (
	RefusedInvalid        RefusalReason = "invalid" // the chart does not render, or renders what cannot be sent or stored
	RefusedImmutable      RefusalReason = "immutable"
	RefusedConflict       RefusalReason = "conflict" // another field manager owns a field
	RefusedUnknownKind    RefusalReason = "unknown-kind"
	RefusedNotEstablished RefusalReason = "not-established" // Argo CD saw a CRD in the moment before it was served
	RefusedWebhookFailed  RefusalReason = "webhook-failed"
	RefusedWebhookTLS     RefusalReason = "webhook-tls"
	RefusedByWebhook      RefusalReason = "denied-by-webhook"
	RefusedByPolicy       RefusalReason = "denied-by-policy"
	RefusedLongLabel      RefusalReason = "long-label"
	RefusedReleaseSize    RefusalReason = "release-size"
	RefusedOwnership      RefusalReason = "ownership" // Helm leaves alone what is not part of the release
	RefusedInProgress     RefusalReason = "in-progress"
	RefusedExists         RefusalReason = "exists"
	RefusedDuplicate      RefusalReason = "duplicate"      // Kustomize was given one object twice
	RefusedNotInRelease   RefusalReason = "not-in-release" // Helm found an object that its last revision lacks
	RefusedNotFound       RefusalReason = "not-found"
)

// Refusal is one reason that a message gives. A field is empty where the words do not give it.
type Refusal struct {
	Reason RefusalReason
	// Kind and Name are those of the object.
	Kind, Name string
	// By is the field manager, the webhook or the policy.
	By string
	// Field is the one in conflict, as server-side apply writes it.
	Field string
}

// immutableWords are those in which the API server refuses to change a field.
const immutableWords = `(?:[Ff]ield|[Vv]alue) is immutable|is immutable after creation|may not change once set|cannot change roleRef|` +
	`Forbidden: (?:updates to statefulset spec|updates to \w+ are forbidden|pod updates may not change fields|` +
	`may not be changed in an update|field can not be less than)`

// refusalWords holds the words of Helm, Kustomize, Argo CD and the API server. A named group fills that field of a Refusal.
// A quotation mark has a backslash before it where one message quotes another.
var refusalWords = []struct {
	reason  RefusalReason
	pattern func() *regexp.Regexp
}{
	{RefusedInvalid, lazily(`is invalid|cannot unmarshal|cannot be handled as|error validating|field not declared in schema|` +
		`unknown field|duplicate entries|already defined|already registered id|(?i:parse) error|execution error|` +
		`error converting YAML|MalformedYAMLError|nil pointer evaluating|expected string|non-string|` +
		`failed to create typed patch object|don't meet the specifications|` +
		`no matches for kind|could not find [\w./]+ for requested resource|resource name may not be empty|cannot use generate name|` +
		`entity too large|request is too large|larger than max|quantities must match|illegal base64|` +
		`missing metadata\.name|generateName cannot both be set|--force cannot be used with --server-side`)},
	{RefusedImmutable, lazily(immutableWords)},
	{RefusedConflict, lazily(`conflicts? with \\?"(?P<by>[^"\\]+)\\?"[^:]*:\s+(?:- )?\.(?P<field>\S+)`)},
	{RefusedUnknownKind, lazily(`no matches for kind(?: \\?"(?P<kind>\w+))?|could not find the requested resource`)},
	{RefusedUnknownKind, lazily(`could not find (?:[\w.-]*/)*(?P<kind>[\w.-]+) for requested resource`)},
	{RefusedNotEstablished, lazily(`(?:(?P<name>[\w.-]+): )?CRD is not established`)},
	{RefusedWebhookFailed, lazily(`failed calling webhook(?: \\?"(?P<by>[^"\\]+))?`)},
	{RefusedWebhookTLS, lazily(`x509:|tls:|HTTP response to HTTPS client|unable to load root certificates`)},
	{RefusedByWebhook, lazily(`admission webhook \\?"(?P<by>[^"\\]+)\\?" denied the request`)},
	{RefusedByPolicy, lazily(`ValidatingAdmissionPolicy '(?P<by>[^']+)' with binding '[^']+' denied request`)},
	{RefusedLongLabel, lazily(`must be no more than 63`)},
	{RefusedReleaseSize, lazily(`"sh\.helm\.release\.v1\.[^"]+" is invalid: \S+ Too long`)},
	// Far beyond the Secret's limit, the request is refused before it is validated. These are the words of Helm's storage.
	{RefusedReleaseSize, lazily(`(?:create: failed to create|update: failed to update): ` +
		`(?:Request entity too large|etcdserver: request is too large|rpc error: code = ResourceExhausted)`)},
	{RefusedOwnership, lazily(`(?:(?P<kind>\w+) \\?"(?P<name>[^"\\]+)\\?" in namespace [^:]*: )?invalid ownership metadata`)},
	{RefusedInProgress, lazily(`another operation \(install/upgrade/rollback\) is in progress`)},
	{RefusedExists, lazily(`(?:"(?P<name>[^"\\]+)\\?" )?already exists`)},
	{RefusedDuplicate, lazily(`already registered id: (?P<kind>\w+)\.[^/\s]*/(?P<name>\S+)\.[^.\s]+`)},
	{RefusedNotInRelease, lazily(`no (?P<kind>\w+) with the name(?: \\?"(?P<name>[^"\\]+))?`)},
	{RefusedNotFound, lazily(`(?:"(?P<name>[^"\\]+)\\?" )?not found`)},
}

// lazily compiles a pattern when it is first needed, which in most runs is never.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Refusals is all that one message refuses, each once.
type Refusals []Refusal

func refusalsIn(message string) (found Refusals) {
	if message == "" {
		return nil
	}
	for _, words := range refusalWords {
		for _, match := range words.pattern().FindAllStringSubmatch(message, -1) {
			group := func(name string) string {
				if at := words.pattern().SubexpIndex(name); at >= 0 {
					return match[at]
				}
				return ""
			}
			found = append(found, Refusal{words.reason, group("kind"), group("name"), group("by"), group("field")})
		}
	}
	return lists.Unique(found)
}

// Has reports whether there is a refusal for one of the reasons.
func (r Refusals) Has(reasons ...RefusalReason) bool { return len(r.Of(reasons...)) > 0 }

// Of keeps the refusals for the reasons.
func (r Refusals) Of(reasons ...RefusalReason) Refusals {
	return lists.Filter(r, func(one Refusal) bool { return slices.Contains(reasons, one.Reason) })
}

// About reports whether a refusal for the reason gives an object's kind or its name, and contradicts neither.
func (r Refusals) About(reason RefusalReason, ref timeline.Ref) bool {
	return slices.ContainsFunc(r.Of(reason), func(one Refusal) bool {
		return one.Kind+one.Name != "" && (one.Kind == "" || one.Kind == ref.Kind()) && (one.Name == "" || one.Name == ref.Name())
	})
}

var namedEntry = lazily(`\[name=\\?"([^"\\]*)\\?"\]`)

// Path is Field as manifest.Fields writes it.
func (r Refusal) Path() string { return namedEntry().ReplaceAllString(r.Field, "[$1]") }

// Refusals reads the engine's message, whatever its claim.
func (e Step) Refusals() Refusals {
	return once(e, "refusals", func() Refusals { return refusalsIn(e.Message) })
}

// FailedFor reports whether the engine has failed, and gives one of the reasons.
func (e Step) FailedFor(reasons ...RefusalReason) bool {
	return e.Claim == result.Failed && e.Refusals().Has(reasons...)
}

// TurnedAway reports whether the engine's message says that an object, or the whole release, was refused.
func (e Step) TurnedAway() bool {
	return e.Refusals().Has(RefusedInvalid, RefusedImmutable, RefusedConflict, RefusedWebhookFailed, RefusedByWebhook, RefusedByPolicy,
		RefusedReleaseSize, RefusedOwnership, RefusedInProgress)
}

// Named lists the objects of the manifest that the engine's message speaks of.
func (e Step) Named() []timeline.Ref {
	return slices.Clone(once(e, "named", func() []timeline.Ref { return e.NamedIn(e.Message) }))
}

// RefusedWrite is a write that has failed, and has not succeeded since.
type RefusedWrite struct {
	// Owner is the workload or Job whose pod was refused. It is empty for a write of the engine's.
	Owner    timeline.Ref
	Message  string
	Refusals Refusals
}

// RefusedWrites lists the engine's failure, and the latest failure of each controller that still cannot create a pod.
func (e Step) RefusedWrites() []RefusedWrite {
	return once(e, "refused writes", func() (found []RefusedWrite) {
		if e.Claim == result.Failed {
			found = append(found, RefusedWrite{Message: e.Message, Refusals: e.Refusals()})
		}
		for _, object := range e.Manifest {
			if failure := e.standingFailedCreate(object.Ref); failure.FailedCreate && e.Action != result.Uninstall {
				found = append(found, RefusedWrite{object.Ref, failure.Message, refusalsIn(failure.Message)})
			}
		}
		return found
	})
}
