package chart

import "encoding/json"

// Settings are the fields of a user's own HelmRelease or Application. An engine lays those of its kind over what it would write.
// They hold no source, values, names or destination: the rest of the Release says those.
type Settings struct {
	// HelmRelease is a part of a HelmRelease's spec, such as install, upgrade, timeout, waitStrategy, driftDetection and postRenderers.
	HelmRelease json.RawMessage
	// Application is a part of an Application's spec, such as syncPolicy, ignoreDifferences and source.helm.skipCrds.
	Application json.RawMessage
}
