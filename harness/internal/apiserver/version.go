package apiserver

import (
	"cmp"
	"sync"

	"github.com/go-logr/logr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/compatibility"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	clientfeatures "k8s.io/client-go/features"
	basecompatibility "k8s.io/component-base/compatibility"
	"k8s.io/component-base/featuregate"
	baseversion "k8s.io/component-base/version"
	"k8s.io/kubernetes/pkg/capabilities"
)

// newest is the minor version of the Kubernetes whose code this is.
var newest = minorOf(baseversion.DefaultKubeBinaryVersion)

// minorOf is 0 for what is no version.
func minorOf(kubernetes string) int {
	parsed, err := version.ParseGeneric(kubernetes)
	if err != nil {
		return 0
	}
	return int(parsed.Minor())
}

// emulated is the version that the feature gates are set to. Upstream keeps one set for the whole process.
var emulated struct {
	sync.RWMutex
	minor int
}

// emulate holds the feature gates at a version until release is called. Calls must not nest.
func emulate(minor int) (release func()) {
	setUp()
	minor = min(cmp.Or(minor, newest), newest)
	for {
		if emulated.RLock(); emulated.minor == minor {
			return emulated.RUnlock
		}
		emulated.RUnlock()

		emulated.Lock()
		gates := utilfeature.DefaultMutableFeatureGate.(featuregate.MutableVersionedFeatureGateWithLogger)
		// It fails only for a gate that was set by hand.
		utilruntime.Must(gates.SetEmulationVersionWithLogger(logr.Discard(), version.MajorMinor(1, uint(minor))))
		// A server takes in a CRD only the CEL functions and the formats that the version before it has too.
		effective, _ := compatibility.DefaultComponentGlobalsRegistry.ComponentGlobalsOrRegister(
			basecompatibility.DefaultKubeComponent, compatibility.DefaultBuildEffectiveVersion(), utilfeature.DefaultMutableFeatureGate)
		effective.SetMinCompatibilityVersion(version.MajorMinor(1, uint(minor-1)))
		emulated.minor = minor
		emulated.Unlock()
	}
}

var setUp = sync.OnceFunc(func() {
	capabilities.Setup(true, 0) // as kubeadm and the managed services do, with --allow-privileged
	clientfeatures.ReplaceFeatureGates(clientGates{utilfeature.DefaultMutableFeatureGate.DeepCopy()})
})

// clientGates keeps our real clients out of the emulation. Upstream ties their gates to the server's.
type clientGates struct{ gates featuregate.FeatureGate }

func (c clientGates) Enabled(feature clientfeatures.Feature) bool {
	return c.gates.Enabled(featuregate.Feature(feature))
}
