package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/kube"
	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/observe"
	"github.com/seatrial/seatrial/harness/internal/redact"
	"github.com/seatrial/seatrial/harness/result"
)

const (
	// requestLimit bounds each request.
	requestLimit = 30 * time.Second
	// answerLimit is for the version. A server that does not give that at once is not going to.
	answerLimit = 10 * time.Second
)

// Request says which releases to read.
type Request struct {
	// Name is that of a Helm release, a HelmRelease or an Application. If it is empty, all are read.
	Name string
	// Namespace holds a release's objects, or its record. If it is empty, the whole cluster is read.
	Namespace string
	// Context names the cluster in reports.
	Context string
	Limits
}

// ErrNoRelease is the error for a release that was named and not found.
var ErrNoRelease = errors.New("found no release")

func (q Request) wants(r *Release) bool {
	return (q.Name == "" || q.Name == r.Name || q.Name == r.Record.Object.Name()) &&
		(q.Namespace == "" || slices.Contains([]string{r.Namespace, r.Record.Namespace, r.storage}, q.Namespace))
}

func (q Request) where() string {
	if q.Namespace == "" {
		return "in any namespace"
	}
	return "in namespace " + q.Namespace
}

type reader struct {
	Request
	client   *kube.Client
	snapshot *Snapshot
	// blind lists the gaps in the engines' own records.
	blind []gap
	// valuesFrom lists the references of each HelmRelease to a Secret, by the release's title.
	valuesFrom map[string][]meta.ValuesReference
}

// Read takes a snapshot, through a client that cannot write. What it may not read becomes a part of the snapshot, and no error,
// unless that leaves it with no release.
func Read(ctx context.Context, config *rest.Config, request Request) (*Snapshot, error) {
	r, clock, err := newReader(ctx, config, request)
	if err != nil {
		return nil, err
	}
	s := r.snapshot
	r.findReleases(ctx)
	r.listObjects(ctx)
	r.readNamespaces(ctx)
	r.checkStoredAPIs()
	s.Taken = clock.now()
	live := s.Index()
	r.adoptObjects(live)
	if err := cmp.Or(context.Cause(ctx), r.checkFound()); err != nil {
		return nil, err
	}
	for _, object := range s.Objects {
		s.secrets.LearnObject(object)
	}
	if err := r.readEarlierSettings(ctx, live); err != nil {
		return nil, err
	}
	if err := r.readLogs(ctx, live); err != nil {
		return nil, err
	}
	return s, context.Cause(ctx)
}

func newReader(ctx context.Context, config *rest.Config, request Request) (*reader, *serverClock, error) {
	if err := kube.LogIn(ctx, config); err != nil {
		return nil, nil, err
	}
	config = kube.ReadOnly(config)
	config.Timeout = requestLimit
	clock := new(serverClock)
	config.Wrap(kube.Intercept(clock.readDate))
	client, err := kube.New(config)
	if err != nil {
		return nil, nil, err
	}
	s := &Snapshot{Format: Format, Context: request.Context, Limits: request.Limits, secrets: new(redact.Redactor)}
	if s.Kubernetes, err = client.Version(ctx, answerLimit); err != nil {
		return nil, nil, fmt.Errorf("the cluster at %s cannot be read: %w", config.Host, err)
	}
	return &reader{Request: request, client: client, snapshot: s, valuesFrom: map[string][]meta.ValuesReference{}}, clock, nil
}

func (r *reader) findReleases(ctx context.Context) {
	// A controller's resource may be in any namespace. If that cannot be searched, the usual places are.
	search := func(kind schema.GroupKind, usual string) query {
		return query{kind: kind, everywhere: true, namespaces: including([]string{cmp.Or(r.Namespace, usual)}, usual)}
	}
	records := each([]query{search(helmReleaseKind, "flux-system"), search(applicationKind, "argocd")}, func(q query) listing { return q.list(ctx, r.client) })
	for _, list := range records {
		r.blind = append(r.blind, list.gaps[:min(1, len(list.gaps))]...)
	}
	var helmReleases []*fluxRelease
	for _, object := range records[0].objects {
		if found := readHelmRelease(object); r.wants(found.Release) {
			helmReleases = append(helmReleases, found)
			r.learnValues(object)
		}
	}
	stored := r.readStorage(ctx, helmReleases)
	for _, found := range helmReleases {
		found.join(stored)
		r.add(found.Release)
	}
	for _, found := range stored.unclaimed(len(records[0].gaps) > 0) {
		r.add(found)
	}
	clusters := clusterSecrets{}
	for _, object := range records[1].objects {
		if app, found := readApplication(object); r.wants(found) {
			clusters.checkDestination(ctx, r.client, app, found)
			r.add(found)
			r.learnValues(object)
		}
	}
}

func (r *reader) add(found *Release) {
	r.snapshot.Releases = append(r.snapshot.Releases, found)
	for _, object := range slices.Concat(found.Manifest, found.Previous) {
		r.snapshot.secrets.LearnObject(object.Body)
	}
}

// storageGap is why Helm's Secrets could not be listed where they were asked for.
func (r *reader) storageGap() (gap, bool) { return gapIn(r.blind, secretKind, r.Namespace) }

// lacksNamed holds if every engine's records could be read, and none has the release that was named in a namespace.
func (r *reader) lacksNamed() bool {
	return r.Name != "" && r.Namespace != "" && len(r.snapshot.Releases) == 0 && len(r.blind) == 0
}

func (r *reader) listObjects(ctx context.Context) {
	wanted := map[schema.GroupKind][]string{}
	inCore := func(namespaces ...string) {
		for _, kind := range coreKinds() {
			wanted[kind] = including(wanted[kind], namespaces...)
		}
	}
	_, blind := r.storageGap()
	if blind || r.lacksNamed() {
		inCore(r.Namespace)
	}
	for _, found := range r.snapshot.Releases {
		if found.Record.Remote {
			continue
		}
		inCore(found.namespaces()...)
		for _, id := range found.identities() {
			wanted[id.GroupKind] = including(wanted[id.GroupKind], cmp.Or(id.Namespace, found.Namespace))
		}
	}
	var queries []query
	for _, kind := range slices.SortedFunc(maps.Keys(wanted), func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) }) {
		q := query{kind: kind, namespaces: wanted[kind], options: metav1.ListOptions{FieldSelector: observe.FieldSelector(kind)}}
		if kind == configMapKind {
			q.options.LabelSelector = "owner!=helm"
		}
		if slices.Contains(q.namespaces, "") {
			q.namespaces, q.everywhere = nil, true
		}
		queries = append(queries, q)
	}
	s, read := r.snapshot, query.list
	if r.Namespace == "" && r.Name == "" {
		read = query.listAtOnce
	}
	for i, list := range each(queries, func(q query) listing { return read(q, ctx, r.client) }) {
		s.Objects, s.Gaps = append(s.Objects, list.objects...), append(s.Gaps, list.gaps...)
		if kind := queries[i].kind.String(); list.clusterScoped {
			s.ClusterScoped = append(s.ClusterScoped, kind)
		} else if list.unserved {
			s.Unserved = append(s.Unserved, kind)
		}
	}
}

// checkStoredAPIs notes the APIs in Helm's stored manifests that the cluster is sure not to serve.
func (r *reader) checkStoredAPIs() {
	isRemoved := map[string]bool{}
	for _, found := range r.snapshot.Releases {
		// An attempt that failed may have an API that the cluster never had, and Helm does not upgrade from it.
		if found.Record.Remote || found.Claim != result.Succeeded {
			continue
		}
		for _, o := range found.Manifest {
			api, kind := facts.APIOf(o), o.Body.GroupVersionKind()
			if _, known := isRemoved[api]; !known {
				_, err := r.client.ResourceOf(kind.GroupKind(), kind.Version)
				isRemoved[api] = apimeta.IsNoMatchError(err)
			}
			if isRemoved[api] {
				found.Record.Holds = including(found.Record.Holds, facts.Hold{Kind: facts.StoredAPIRemoved, Message: api})
			}
		}
	}
}

// adoptObjects gives a manifest to each release whose own could not be read, and finds those that only their objects tell of.
func (r *reader) adoptObjects(live *Index) {
	s := r.snapshot
	if blind, isBlind := r.storageGap(); isBlind {
		for _, found := range releasesByAnnotation(s.Objects, storageUnseen(blind)) {
			known := func(other *Release) bool {
				return other.Engine != engine.ArgoCD && other.Name == found.Name && other.Namespace == found.Namespace
			}
			if r.wants(found) && !slices.ContainsFunc(s.Releases, known) {
				s.Releases = append(s.Releases, found)
			}
		}
	}
	if r.lacksNamed() {
		s.Releases = lists.Filter(unrecordedReleases(s.Objects), r.wants)
	}
	for _, found := range s.Releases {
		if found.adopt != nil && !found.Record.Remote {
			found.Manifest = savedManifest(found.adopt(live))
		}
	}
}

// checkFound never says that there is no release if there may be one that could not be seen.
func (r *reader) checkFound() error {
	var unseen []string
	for _, blind := range r.blind {
		unseen = including(unseen, blind.What)
	}
	what, s := strings.Join(unseen, ", or "), r.snapshot
	named := strings.TrimSpace("release " + r.Name)
	switch {
	case len(s.Releases) == 0 && what != "":
		return fmt.Errorf("cannot tell whether there is a %s %s: could not see %s", named, r.where(), what)
	case len(s.Releases) == 0 && r.Name != "":
		return fmt.Errorf("%w named %s %s. Helm stores nothing of an install that it refuses before it starts; leave out the name to see what there is", ErrNoRelease, r.Name, r.where())
	case len(s.Releases) == 0:
		s.Notes = append(s.Notes, fmt.Sprintf("There is no Helm release, HelmRelease or Application %s.", r.where()))
	case what != "" && r.Name == "":
		s.Notes = append(s.Notes, fmt.Sprintf("There may be more releases: seatrial could not see %s.", what))
	}
	return nil
}

// serverClock tells the cluster's time, by which its time stamps were made.
type serverClock struct{ ahead atomic.Int64 }

// now trusts this machine's clock if it is near, since a Date header has whole seconds.
func (c *serverClock) now() time.Time {
	const tolerance = 3 * time.Second
	now := time.Now()
	if ahead := time.Duration(c.ahead.Load()); ahead.Abs() > tolerance {
		now = now.Add(ahead)
	}
	return now.UTC().Truncate(time.Millisecond)
}

func (c *serverClock) readDate(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	response, err := next.RoundTrip(request)
	if err == nil {
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			c.ahead.Store(int64(time.Until(date)))
		}
	}
	return response, err
}
