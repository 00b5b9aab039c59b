package helmsdk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Storage reads a release from the Secrets in which Helm 3, Helm 4 and Flux all keep it.
type Storage struct {
	secrets typedcorev1.SecretInterface
	name    string
	// known is the latest revision from before the current action.
	known atomic.Int64
}

// NewStorage touches nothing.
func NewStorage(client kubernetes.Interface, target engine.Target) *Storage {
	return &Storage{secrets: client.CoreV1().Secrets(target.Namespace), name: target.Name}
}

// Begin notes that an action starts, so that Manifest does not take the old revision for its new one.
func (s *Storage) Begin(action result.Action) error {
	s.known.Store(0)
	if !lifecycle.Deploys(action) {
		return nil
	}
	latest, err := s.Latest()
	if latest != nil {
		s.known.Store(int64(latest.Number))
	}
	return err
}

// Accept notes that the action ended well, so that the latest revision is its own even if it made none.
func (s *Storage) Accept() { s.known.Store(0) }

// Latest is the newest revision, or nil.
func (s *Storage) Latest() (*Revision, error) {
	// It has no context, as Helm's own storage has none: an action that has been ended still reads what it left.
	list, err := s.secrets.List(context.Background(), metav1.ListOptions{LabelSelector: "owner=helm,name=" + s.name})
	if err != nil {
		return nil, err
	}
	var latest *Revision
	var stored []byte
	for _, secret := range list.Items {
		if revision, is := RevisionOf(secret.Labels); is && (latest == nil || revision.Number > latest.Number) {
			latest, stored = &revision, secret.Data["release"]
		}
	}
	if latest == nil {
		return nil, nil
	}
	if err := latest.Decode(stored); err != nil {
		return nil, fmt.Errorf("revision %d of release %s: %w", latest.Number, s.name, err)
	}
	return latest, nil
}

// Manifest is that of the revision that the current action made, or nil.
func (s *Storage) Manifest(context.Context) (manifest.Manifest, error) {
	latest, err := s.Latest()
	if latest == nil || int64(latest.Number) <= s.known.Load() {
		return nil, err
	}
	objects, err := latest.Objects()
	return append(manifest.Manifest{}, objects...), err
}

// Status is what helm status tells, but for the notes, which often print a password.
func (s *Storage) Status(context.Context) (json.RawMessage, error) {
	latest, err := s.Latest()
	if latest == nil {
		return nil, cmp.Or(err, errors.New("there is no stored release"))
	}
	hooks := map[string]release.HookExecution{}
	for _, hook := range latest.Hooks {
		hooks[hook.Kind+"/"+hook.Name] = hook.LastRun
	}
	return json.Marshal(struct {
		Revision    int                              `json:"revision"`
		Status      release.Status                   `json:"status"`
		Description string                           `json:"description"`
		Hooks       map[string]release.HookExecution `json:"hooks,omitempty"`
	}{latest.Number, latest.Info.Status, latest.Info.Description, hooks})
}
