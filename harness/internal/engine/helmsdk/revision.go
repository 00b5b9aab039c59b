package helmsdk

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/release"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/result"
)

// largestRevision bounds what one revision, which is at most 1 MiB when compressed, may expand to.
const largestRevision = 64 << 20

// Revision is the part of a stored release that seatrial reads. Helm 3, Helm 4 and Flux all write it so.
type Revision struct {
	// Number and Status are known from the labels of its Secret or ConfigMap, and the rest only after Decode.
	Number int            `json:"-"`
	Status release.Status `json:"-"`

	Namespace string          `json:"namespace"`
	Info      release.Info    `json:"info"`
	Manifest  string          `json:"manifest"`
	Hooks     []*release.Hook `json:"hooks"`
	Config    map[string]any  `json:"config"`
	Chart     struct {
		Metadata struct{ Name, Version string } `json:"metadata"`
		Values   map[string]any                 `json:"values"`
	} `json:"chart"`
	// ApplyMethod is ssa where Helm 4 has applied on the server.
	ApplyMethod string `json:"apply_method"`
}

// RevisionOf reads the labels of a Secret or a ConfigMap. It reports false if they are not those of a revision.
func RevisionOf(labels map[string]string) (Revision, bool) {
	number, err := strconv.Atoi(labels["version"])
	return Revision{Number: number, Status: release.Status(labels["status"])}, err == nil && labels["name"] != ""
}

// Decode reads what Helm stores under the key "release". Unlike Helm's own, its errors quote none of that, since it holds Secrets.
func (r *Revision) Decode(stored []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, stored)
	if err != nil {
		return errors.New("it is not base64")
	}
	if unzipped, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		if data, err = io.ReadAll(io.LimitReader(unzipped, largestRevision+1)); err != nil || len(data) > largestRevision {
			return fmt.Errorf("it is damaged, or expands to more than %d MiB", largestRevision>>20)
		}
	}
	if json.Unmarshal(data, r) != nil {
		return errors.New("it is not a release as Helm writes one")
	}
	r.Hooks = slices.DeleteFunc(r.Hooks, func(hook *release.Hook) bool { return hook == nil })
	return nil
}

// Objects lists the ordinary objects, and then the hooks. Its error may quote a Secret.
func (r *Revision) Objects() (manifest.Manifest, error) {
	var text strings.Builder
	text.WriteString(r.Manifest)
	for _, hook := range r.Hooks {
		fmt.Fprintf(&text, "\n---\n# Source: %s\n%s", hook.Path, hook.Manifest)
	}
	return manifest.Parse(text.String(), "")
}

// Action is the one that made the revision. Once that has ended, only Helm's description tells.
func (r *Revision) Action() result.Action {
	describes := func(start string) bool { return strings.HasPrefix(r.Info.Description, start) }
	switch {
	case r.Status == release.StatusUninstalling:
		return result.Uninstall
	case r.Status == release.StatusPendingRollback, describes("Rollback"):
		return result.Rollback
	case r.Status == release.StatusPendingInstall, r.Number == 1, describes("Install"), describes(`Release "`):
		return result.Install
	}
	return result.Upgrade
}

// Claim is empty for a revision that is neither deployed nor failed.
func (r *Revision) Claim() result.Claim {
	switch r.Status {
	case release.StatusDeployed:
		return result.Succeeded
	case release.StatusFailed:
		return engine.FromHelmError(r.Info.Description).Claim
	}
	return ""
}
