package manifest

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// HelmEvents lists the names that helm.sh/hook may have.
func HelmEvents() []string {
	return []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete",
		"test", "test-success",
	}
}

// inTemplates matches a file of a chart or a subchart that Helm sorts into hooks and ordinary resources.
var inTemplates = regexp.MustCompile(`^(charts/[^/]+/)*templates/`)

// IsDropped reports whether Helm leaves the object out of its output for an unknown hook. No engine ever sees it.
func (o Object) IsDropped() bool { return o.UnknownHook && inTemplates.MatchString(o.Template) }

// WrittenHook is helm.sh/hook as the chart has it.
func (o Object) WrittenHook() string { return o.Text("metadata", "annotations", HelmHook) }

// UnknownEvents lists the names in a helm.sh/hook that Helm does not know. One may be empty.
func UnknownEvents(written string) (unknown []string) {
	for event := range strings.SplitSeq(written, ",") {
		if event = strings.TrimSpace(event); !slices.Contains(HelmEvents(), strings.ToLower(event)) {
			unknown = append(unknown, event)
		}
	}
	return unknown
}

func hasUnknownHook(body *unstructured.Unstructured) bool {
	o := Object{Body: body}
	_, written := o.Mapping("metadata", "annotations")[HelmHook]
	return written && len(UnknownEvents(o.WrittenHook())) > 0
}

// SyncWave is the annotation by which Argo CD orders objects. Without it, Argo CD takes helm.sh/hook-weight.
const SyncWave = "argocd.argoproj.io/sync-wave"

// HasSyncWave reports whether the object has that annotation.
func (o Object) HasSyncWave() bool { return o.Text("metadata", "annotations", SyncWave) != "" }

// IsTest reports whether the object is a hook of helm test, and of nothing else.
func (o Object) IsTest() bool {
	return len(o.HelmHooks) > 0 && !slices.ContainsFunc(o.HelmHooks, func(event string) bool { return !strings.HasPrefix(event, "test") })
}

// IsInstallOnly reports whether the object is a hook for the first install alone.
// It leaves out a hook with Argo CD's own annotation, whose author chose when it runs there.
func (o Object) IsInstallOnly() bool {
	has := func(events ...string) bool {
		return slices.ContainsFunc(events, func(event string) bool { return slices.Contains(o.HelmHooks, event) })
	}
	return len(o.ArgoHooks) == 0 && !o.IsDropped() && has("pre-install", "post-install") && !has("pre-upgrade", "post-upgrade")
}

// WrittenEvents lists the names in helm.sh/hook, with their capitals.
func (o Object) WrittenEvents() []string { return commaList(o.WrittenHook()) }
