package apiserver

import (
	"cmp"
	"context"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/apis/core"
	coredefaults "k8s.io/kubernetes/pkg/apis/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// PodSecurity is what the labels of a namespace enforce. The zero value admits every pod.
type PodSecurity struct {
	Level string `json:"level,omitempty"`
	// Version pins the checks, as v1.30 does. If it is empty they are the server's own.
	Version string `json:"version,omitempty"`
}

// PodSecurityLevels lists the levels that refuse some pods.
func PodSecurityLevels() []string {
	return []string{string(api.LevelBaseline), string(api.LevelRestricted)}
}

// PodSecurityOf reads the labels of a namespace. With a mistake in them it enforces nothing, since the server refuses the namespace.
func PodSecurityOf(labels map[string]string) (PodSecurity, field.ErrorList) {
	if _, mistakes := api.PolicyToEvaluate(labels, api.Policy{}); len(mistakes) > 0 {
		return PodSecurity{}, mistakes
	}
	return PodSecurity{Level: labels[api.EnforceLevelLabel], Version: labels[api.EnforceVersionLabel]}, nil
}

// beginNamespace refuses the labels of Pod Security that cannot be read, as its admission does in every cluster.
func beginNamespace(_ context.Context, object, _ runtime.Object) error {
	written := object.(*core.Namespace)
	if _, mistakes := PodSecurityOf(written.Labels); len(mistakes) > 0 {
		return apierrors.NewInvalid(core.Kind("Namespace"), written.Name, mistakes)
	}
	return nil
}

// Labels are those that make a namespace enforce it.
func (p PodSecurity) Labels() map[string]string {
	labels := map[string]string{}
	if p.Level != "" {
		labels[api.EnforceLevelLabel] = p.Level
	}
	if p.Version != "" {
		labels[api.EnforceVersionLabel] = p.Version
	}
	return labels
}

// IsBelow reports whether the other has a stricter level.
func (p PodSecurity) IsBelow(other PodSecurity) bool {
	return api.CompareLevels(p.level(), other.level()) < 0
}

// AtLeast lays the other's labels over its own, if it is below that one.
func (p PodSecurity) AtLeast(other PodSecurity) PodSecurity {
	if !p.IsBelow(other) {
		return p
	}
	return PodSecurity{Level: other.Level, Version: cmp.Or(other.Version, p.Version)}
}

func (p PodSecurity) level() api.Level { return cmp.Or(api.Level(p.Level), api.LevelPrivileged) }

func (p PodSecurity) version() api.Version {
	parsed, _ := api.ParseVersion(p.Version) // the latest if there is none
	return parsed
}

// PodSecurityCheck is a failed check, in the library's words.
type PodSecurityCheck struct{ Name, Detail string }

var podSecurityChecks = sync.OnceValue(func() policy.Evaluator {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		panic(err) // the library's own checks are valid
	}
	return evaluator
})

// FailedChecks lists what the pods of an object would be refused for, in a namespace with that policy.
func (s Server) FailedChecks(o manifest.Object, enforced PodSecurity) (failed []PodSecurityCheck) {
	if enforced.level() == api.LevelPrivileged {
		return nil
	}
	pod := s.podOf(o)
	if pod == nil {
		return nil
	}
	checks := api.LevelVersion{Level: enforced.level(), Version: s.Pinned(enforced).version()}
	for _, result := range podSecurityChecks().EvaluatePod(checks, &pod.ObjectMeta, &pod.Spec) {
		if !result.Allowed {
			failed = append(failed, PodSecurityCheck{result.ForbiddenReason, result.ForbiddenDetail})
		}
	}
	return failed
}

// Pinned names the version of the checks that this server runs for a policy. It knows none that are newer than itself.
func (s Server) Pinned(enforced PodSecurity) PodSecurity {
	own := api.MajorMinorVersion(1, cmp.Or(s.minor, newest))
	if own.Older(enforced.version()) {
		enforced.Version = own.String()
	}
	return enforced
}

// podOf is a pod of an object, as admission sees it. It is nil if the object has no template that can be read.
func (s Server) podOf(o manifest.Object) *corev1.Pod {
	// The server drops the fields whose feature gates are off. An object that it refuses is judged as it was written.
	o.Body = cmp.Or(s.Write(nil, Write{Body: o.Body, Namespace: corev1.NamespaceDefault, Method: Whole}).Stored, o.Body)
	pod := new(corev1.Pod)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(o.PodTemplate(), pod) != nil || len(pod.Spec.Containers) == 0 {
		return nil
	}
	// A claim template takes the place of the volume that has its name.
	set, _ := manifest.As[appsv1.StatefulSet](o, "StatefulSet")
	for _, claim := range set.Spec.VolumeClaimTemplates {
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name })
	}
	// A pod has defaults that a template lacks: on the host's network, each port is a hostPort.
	coredefaults.SetObjectDefaults_Pod(pod)
	return pod
}
