package analysis

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/analysis/rules"
	"github.com/seatrial/seatrial/harness/result"
	"github.com/seatrial/seatrial/harness/timeline"
)

// parents gives the finding that each is a kind of. A scenario, a config or a matcher that names the parent covers the child.
// A finding that means "no rule knows why", such as unexplained or init-blocked, is nobody's parent.
var parents = map[string]string{
	"probe-port-closed":        "probe-failing",
	"probe-kills-start":        "probe-failing",
	"rollout-needs-spare-node": "cluster-too-small",
	"invalid-label":            "invalid-manifest",
	"too-large-for-annotation": "invalid-manifest",
	"handover-rollout":         "needless-rollout",
	"handover-orphan":          "object-left-behind",
}

// Parent is the ID of the finding that this one is a kind of. It is empty for most.
func Parent(id string) string { return parents[id] }

// The findings by which one fault may show.
var (
	unreadyContainer = []string{"container-crashing", "probe-failing", "probe-port-closed", "probe-kills-start"}
	failedContainer  = []string{"container-crashing", "init-blocked", "job-failed"}
	waitingInit      = []string{"init-blocked", "init-no-such-host", "init-refused"}
	absentPeer       = slices.Concat(waitingInit, []string{
		"job-failed", "container-crashing", "container-no-such-host", "container-refused", "service-not-ready",
	})
)

// symptoms lists the findings that each cause brings about. The cause hides them, and naming a symptom never covers its cause.
var symptoms = map[string][]string{
	"hook-needs-later-service": absentPeer,
	"needs-later-wave": slices.Concat(absentPeer, []string{
		"init-waits-for-job", "needs-missing-object", "missing-key", "volume-unbound",
		"probe-failing", "probe-port-closed", "post-hook-deadlock",
	}),
	"hook-shares-name":        {"invalid-manifest", "immutable-field", "needs-deleted-object", "needs-missing-object"},
	"needs-post-hook":         {"needs-missing-object"},
	"sidecar-never-ends":      {"job-failed"},
	"job-deleted-by-ttl":      {"invalid-manifest"},
	"init-waits-for-job":      {"init-blocked"},
	"service-selects-nothing": slices.Concat(unreadyContainer, waitingInit),
	"service-wrong-port":      slices.Concat(unreadyContainer, waitingInit),
	"service-not-ready":       slices.Concat(unreadyContainer, waitingInit),
	"container-forbidden":     unreadyContainer,
	"container-no-such-host":  unreadyContainer,
	"container-refused":       unreadyContainer,
	"refused-by-quota":        {"job-failed"},
	"refused-by-limit-range":  {"job-failed", "invalid-manifest"},
	"refused-by-pod-security": {"job-failed"},
	"missing-class":           {"job-failed"},
	"missing-key":             {"job-failed"},
	"runs-as-root":            {"job-failed"},
	"command-not-found":       failedContainer,
	"out-of-memory":           failedContainer,
	"crd-in-same-release":     {"invalid-manifest"},
	"own-admission-denies":    {"invalid-manifest"},
	"release-too-large":       {"invalid-manifest"},
	"crd-not-upgraded":        {"invalid-manifest", "tolerated-flaw"},
	"crd-moved":               {"crd-not-upgraded"},
}

// accountsFor holds if the other finding is the exact one's parent, or a symptom of it.
func accountsFor(exact, other string) bool {
	return parents[exact] == other || slices.Contains(symptoms[exact], other)
}

// SameCause reports whether two IDs may tell of one fault: they are equal, or one is the other's parent or symptom.
func SameCause(a, b string) bool { return a == b || accountsFor(a, b) || accountsFor(b, a) }

// mostExact drops each finding that another accounts for. The one that stays blocks whatever the dropped one did.
func mostExact(all []rules.Finding) []rules.Finding {
	byID := map[string][]int{}
	for i, f := range all {
		byID[f.ID] = append(byID[f.ID], i)
	}
	kept, hidden := slices.Clone(all), make([]bool, len(all))
	for i, exact := range all {
		for _, id := range append([]string{parents[exact.ID]}, symptoms[exact.ID]...) {
			for _, j := range byID[id] {
				if hides(exact, all[j]) {
					hidden[j] = true
					kept[i].Blocks = kept[i].Blocks || all[j].Blocks
				}
			}
		}
	}
	var shown []rules.Finding
	for i, f := range kept {
		if !hidden[i] {
			shown = append(shown, f)
		}
	}
	return shown
}

// hides holds if the two are about the same object. Only an error hides a finding of another severity.
func hides(exact, other rules.Finding) bool {
	related := len(other.Objects) == 0 || shareObject(exact.Objects, other.Objects)
	return related && (exact.Severity == result.Error || exact.Severity == other.Severity)
}

func shareObject(some, others []timeline.Ref) bool {
	return slices.ContainsFunc(some, func(ref timeline.Ref) bool { return slices.Contains(others, ref) })
}
