package helmsdk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/client-go/kubernetes"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/engine/lifecycle"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// Storage reads a release from the Secrets in which Helm 3, Helm 4 and Flux all keep it.
type Storage struct {
	secrets *driver.Secrets
	name    string
	// known is the latest revision from before the current action.
	known atomic.Int64
}

// NewStorage touches nothing.
func NewStorage(client kubernetes.Interface, target engine.Target) *Storage {
	return &Storage{secrets: driver.NewSecrets(client.CoreV1().Secrets(target.Namespace)), name: target.Name}
}

// Begin notes that an action starts, so that Manifest does not take the old revision for its new one.
func (s *Storage) Begin(action result.Action) error {
	s.known.Store(0)
	if !lifecycle.Deploys(action) {
		return nil
	}
	latest, err := s.Latest()
	if latest != nil {
		s.known.Store(int64(latest.Version))
	}
	return err
}

// Accept notes that the action ended well, so that the latest revision is its own even if it made none.
func (s *Storage) Accept() { s.known.Store(0) }

// Latest is the newest revision, or nil.
func (s *Storage) Latest() (*release.Release, error) {
	var latest *release.Release
	_, err := s.secrets.List(func(r *release.Release) bool {
		if r.Name == s.name && (latest == nil || r.Version > latest.Version) {
			latest = r
		}
		return false
	})
	return latest, err
}

// Manifest is that of the revision that the current action made, or nil.
func (s *Storage) Manifest(context.Context) (manifest.Manifest, error) {
	latest, err := s.Latest()
	if latest == nil || int64(latest.Version) <= s.known.Load() {
		return nil, err
	}
	text := latest.Manifest
	for _, hook := range latest.Hooks {
		text += fmt.Sprintf("\n---\n# Source: %s\n%s", hook.Path, hook.Manifest)
	}
	objects, err := manifest.Parse(text, "")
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
	}{latest.Version, latest.Info.Status, latest.Info.Description, hooks})
}
