package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	helmrelease "helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/helmsdk"
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// storage is Helm's revisions that have not been superseded, by the namespace and the name that they are stored under.
type storage struct {
	histories map[types.NamespacedName]history
	gaps      []gap
	// claimed marks the histories that belong to a HelmRelease.
	claimed map[types.NamespacedName]bool
}

// history has the latest revision last.
type history []*revision

type revision struct {
	helmsdk.Revision
	// holder is the Secret or the ConfigMap. Its labels and time stamps are known even if err is set.
	holder  *unstructured.Unstructured
	objects []manifest.Object
	err     error
}

func (r *reader) readStorage(ctx context.Context, helmReleases []*fluxRelease) *storage {
	// Superseded revisions are most of the bytes, and tell nothing of the latest attempt.
	selector, namespaces, names := "owner=helm,status!=superseded", []string{r.Namespace}, []string{r.Name}
	for _, found := range helmReleases {
		if !found.Record.Remote {
			namespaces, names = including(namespaces, found.storage), including(names, found.Name)
		}
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return len(validation.IsValidLabelValue(name)) > 0 }); r.Name != "" && len(names) > 0 {
		selector += ",name in (" + strings.Join(names, ",") + ")"
	}
	q := query{options: metav1.ListOptions{LabelSelector: selector}, namespaces: namespaces}
	if r.Namespace == "" {
		q.namespaces, q.everywhere = namespaces[1:], true
	}
	lists := each([]schema.GroupKind{secretKind, configMapKind}, func(kind schema.GroupKind) listing {
		return query{kind, q.options, q.namespaces, q.everywhere}.list(ctx, r.client)
	})
	s := &storage{histories: map[types.NamespacedName]history{}, claimed: map[types.NamespacedName]bool{}, gaps: lists[0].gaps}
	r.blind = append(r.blind, s.gaps...)
	for _, holder := range slices.Concat(lists[0].objects, lists[1].objects) {
		labels := holder.GetLabels()
		key := types.NamespacedName{Namespace: holder.GetNamespace(), Name: labels["name"]}
		asked := (r.Name == "" || key.Name == r.Name) && (r.Namespace == "" || key.Namespace == r.Namespace)
		ofFlux := slices.ContainsFunc(helmReleases, func(found *fluxRelease) bool { return found.storageKey() == key })
		if labelled, is := helmsdk.RevisionOf(labels); is && (asked || ofFlux) {
			s.histories[key] = append(s.histories[key], &revision{Revision: labelled, holder: holder})
		}
	}
	var used []*revision
	for _, revisions := range s.histories {
		slices.SortFunc(revisions, func(a, b *revision) int { return a.Number - b.Number })
		used = including(used, revisions[max(0, len(revisions)-2):]...)
		if deployed := revisions.deployedBefore(revisions.latest()); deployed != nil {
			used = including(used, deployed)
		}
	}
	for i, err := range each(used, (*revision).decode) {
		used[i].err = err
		r.snapshot.secrets.LearnValues(used[i].Config)
	}
	return s
}

func (v *revision) decode() (err error) {
	stored := []byte(textAt(v.holder, "data", "release"))
	if v.holder.GetKind() == secretKind.Kind {
		stored = secretData(v.holder, "release")
	}
	if err := v.Decode(stored); err != nil {
		return err
	}
	if v.objects, err = v.Objects(); err != nil {
		return errors.New("its manifest is not YAML") // the parser's error may quote a Secret
	}
	v.objects = slices.DeleteFunc(v.objects, func(o manifest.Object) bool { return o.Ref.Kind() == "" || o.Ref.Name() == "" })
	return nil
}

func (h history) latest() *revision { return h[len(h)-1] }

func (h history) deployedBefore(v *revision) *revision {
	for _, earlier := range slices.Backward(h) {
		if earlier.Number < v.Number && earlier.Status == helmrelease.StatusDeployed {
			return earlier
		}
	}
	return nil
}

// rolledBack is the failed revision that the latest one undoes, or nil.
func (h history) rolledBack() *revision {
	before := h[max(0, len(h)-2)]
	if h.latest().Action() == result.Rollback && before.Status == helmrelease.StatusFailed && before.Number == h.latest().Number-1 {
		return before
	}
	return nil
}

// unclaimed lists the releases that no HelmRelease manages. If those could not all be listed, one may still be Flux's.
func (s *storage) unclaimed(fluxUnseen bool) (found []*Release) {
	for _, key := range slices.SortedFunc(maps.Keys(s.histories), func(a, b types.NamespacedName) int { return cmp.Compare(a.String(), b.String()) }) {
		revisions := s.histories[key]
		if s.claimed[key] || revisions.latest().Status == helmrelease.StatusUninstalled {
			continue
		}
		r := &Release{
			Engine: engine.Helm, Name: key.Name, Namespace: key.Namespace, storage: key.Namespace,
			Record: facts.Record{Object: timeline.NewRef("Release", key.Name), Namespace: key.Namespace, ByCommand: true},
		}
		// Helm's own rollback follows the failure at once. One that came later was somebody's decision.
		const promptly = 5 * time.Second
		attempt := revisions.latest()
		if failed := revisions.rolledBack(); failed != nil && attempt.Status == helmrelease.StatusDeployed {
			if r.Undone = attempt.holder.GetCreationTimestamp().Sub(lastWrite(failed.holder)) <= promptly; r.Undone {
				attempt = failed
				r.hold(facts.RolledBack, revisions.latest().Info.Description)
			}
		}
		revisions.describe(r, attempt)
		if owner := helmReleaseOf(r.Manifest); owner != "" && fluxUnseen {
			r.Record.ByCommand = false
			r.Record.Unseen = append(r.Record.Unseen, fmt.Sprintf("HelmRelease %s, which the release's objects name as their owner", owner))
		}
		found = append(found, r)
	}
	return found
}

// describe fills in a release from one of its revisions.
func (h history) describe(r *Release, v *revision) {
	r.Record.Revision, r.Record.Status = h.latest().Number, facts.RevisionStatus(h.latest().Status)
	if h.latest().Status == helmrelease.StatusDeployed {
		r.Record.LastDeployed = h.latest().Number
	}
	if deployed := h.deployedBefore(v); deployed != nil {
		r.Previous, r.Record.LastDeployed = deployed.objects, max(r.Record.LastDeployed, deployed.Number)
	}
	r.Namespace, r.Manifest, r.Action, r.Message = cmp.Or(v.Namespace, r.Namespace), v.objects, v.Action(), v.Info.Description
	// Helm stores a revision again as each hook starts, and at the end.
	r.Began, r.Changed = v.holder.GetCreationTimestamp().Time, lastWrite(v.holder)
	r.Claim = v.Claim()
	if r.Action == result.Uninstall {
		r.Began = cmp.Or(v.Info.Deleted.Time, r.Changed).Truncate(time.Second)
	}
	if v.err != nil {
		r.adoptByAnnotation(fmt.Sprintf("revision %d in %s/%s (%s)", v.Number, v.holder.GetKind(), v.holder.GetName(), v.err))
		return
	}
	r.Chart = strings.Trim(v.Chart.Metadata.Name+"-"+v.Chart.Metadata.Version, "-")
	v.describeHooks(r)
}

// lastWrite leaves out writes to the status.
func lastWrite(object metav1.Object) time.Time {
	last := object.GetCreationTimestamp().Time
	for _, entry := range object.GetManagedFields() {
		if entry.Subresource == "" && entry.Time != nil && entry.Time.After(last) {
			last = entry.Time.Time
		}
	}
	return last
}

// describeHooks notes those that have run. A test that has failed since the deployment is the engine's latest word.
func (v *revision) describeHooks(r *Release) {
	since := cmp.Or(v.Info.Deleted.Time, v.Info.LastDeployed.Time)
	var tests []hookRun
	for _, hook := range v.Hooks {
		// A rollback copies the hooks of an earlier revision, with their runs.
		at := slices.IndexFunc(v.objects, func(o manifest.Object) bool {
			return o.Ref == timeline.NewRef(hook.Kind, hook.Name) && len(o.HelmHooks) > 0
		})
		if at < 0 || hook.LastRun.StartedAt.IsZero() || hook.LastRun.StartedAt.Time.Before(since) {
			continue
		}
		// Helm stamps these by its own machine's clock.
		onServer := func(t time.Time) time.Time { return r.Began.Add(t.Sub(since)) }
		run := hookRun{Object: manifest.IdentityOf(v.objects[at].Body), Started: onServer(hook.LastRun.StartedAt.Time)}
		run.Ending = map[helmrelease.HookPhase]timeline.Verb{helmrelease.HookPhaseSucceeded: timeline.Completed, helmrelease.HookPhaseFailed: timeline.Failed}[hook.LastRun.Phase]
		if run.Ending != "" {
			run.Ended = onServer(cmp.Or(hook.LastRun.CompletedAt.Time, hook.LastRun.StartedAt.Time))
		}
		if v.objects[at].IsTest() {
			tests = append(tests, run)
		} else {
			r.Hooks = append(r.Hooks, run)
		}
	}
	if at := slices.IndexFunc(tests, func(run hookRun) bool { return run.Ending == timeline.Failed }); at >= 0 && r.Claim == result.Succeeded {
		r.Action, r.Claim, r.Hooks, r.Began = result.Test, result.Failed, tests[at:at+1], tests[at].Started.Add(-time.Second).Truncate(time.Second)
		r.Message = fmt.Sprintf("the release is deployed, and its test %s/%s has failed", tests[at].Object.GroupKind.Kind, tests[at].Object.Name)
	}
}
