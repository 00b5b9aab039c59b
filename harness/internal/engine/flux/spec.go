package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/result"
)

// Namespace holds the controller and every HelmRelease, so that a release's own namespace holds only the chart's objects.
const Namespace = "flux-system"

const (
	legacy      = "legacy"      // wait as Flux 2.7 and older did
	noWait      = "nowait"      // disableWait: true
	drift       = "drift"       // correct drift
	remediate   = "remediate"   // one retry, after an uninstall or a rollback
	skipCRDs    = "skipcrds"    // crds: Skip on upgrade
	replaceCRDs = "replacecrds" // crds: CreateReplace
	oci         = "oci"         // the chart comes with a digest, as from an OCIRepository
)

// driftInterval is short, since Flux looks for drift only once an interval.
const driftInterval = 5 * time.Second

// Named is a definition with the options of a HelmRelease, and no way to build it yet.
func Named(family engine.Family) engine.Definition {
	return engine.Definition{
		Family:    family,
		Semantics: semantics, Adjust: adjust,
		Options:   engine.Options{legacy, noWait, drift, remediate, skipCRDs, replaceCRDs, oci},
		Exclusive: [][2]string{{legacy, noWait}, {skipCRDs, replaceCRDs}},
	}
}

// HelmRelease is what a user would write to have the request carried out, but for its chart's source.
// Flux has no rollback command: its users put the earlier chart and values back, which is an upgrade.
func HelmRelease(target engine.Target, request engine.Request) (*helmv2.HelmRelease, error) {
	spec, err := configured(target.Options, request.Settings)
	if err != nil {
		return nil, err
	}
	spec.ReleaseName, spec.TargetNamespace, spec.StorageNamespace = target.Name, target.Namespace, target.Namespace
	spec.Values, spec.Interval = &apiextensionsv1.JSON{Raw: request.Values.JSON}, metav1.Duration{Duration: time.Hour}
	if request.SkipSchema {
		spec.Install.DisableSchemaValidation, spec.Upgrade.DisableSchemaValidation = true, true
	}
	if spec.DriftDetection != nil && spec.DriftDetection.GetMode() == helmv2.DriftDetectionEnabled {
		spec.Interval.Duration = driftInterval
	}
	// Tests are a step of their own, with a claim of its own.
	if request.Action == result.Test {
		spec.Test = cmp.Or(spec.Test, &helmv2.Test{})
		spec.Test.Enable = true
	} else {
		spec.Test = nil
	}
	limitTimeouts(&spec, request.Timeout)
	return &helmv2.HelmRelease{
		TypeMeta:   metav1.TypeMeta{APIVersion: helmv2.GroupVersion.String(), Kind: helmv2.HelmReleaseKind},
		ObjectMeta: metav1.ObjectMeta{Name: target.ID, Namespace: Namespace},
		Spec:       spec,
	}, nil
}

// referToValues moves a HelmRelease's values to the Secret that it returns.
// Only a targetPath gives a chart an integer, and values in the HelmRelease itself would go over that.
func referToValues(release *helmv2.HelmRelease, values chart.Values) *corev1.Secret {
	name := fmt.Sprintf("%s-%.4x", release.Name, sha256.Sum256([]byte(values.String())))
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{"values.yaml": values.JSON}}
	release.Spec.Values, release.Spec.ValuesFrom = nil, []helmv2.ValuesReference{{Kind: "Secret", Name: name}}
	for i, integer := range values.Integers {
		key := strconv.Itoa(i)
		secret.Data[key] = strconv.AppendInt(nil, integer.Value, 10)
		release.Spec.ValuesFrom = append(release.Spec.ValuesFrom, helmv2.ValuesReference{Kind: "Secret", Name: name, ValuesKey: key, TargetPath: integer.Path})
	}
	return secret
}

// CheckValues refuses an integer that a float cannot hold. helm-controller reads its own release back with floats,
// takes the difference for someone else's change, and upgrades again for ever.
func CheckValues(values chart.Values) error {
	const exactUpTo = 1 << 53
	for _, integer := range values.Integers {
		if integer.Value > exactUpTo || integer.Value < -exactUpTo {
			return engine.SkipError("Flux cannot hold the integer at " + integer.Path + ", which is beyond 2^53: give it with --set-string")
		}
	}
	return nil
}
