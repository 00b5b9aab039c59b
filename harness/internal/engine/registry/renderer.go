package registry

import (
	"github.com/seatrial/seatrial/harness/internal/engine"
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/manifest"
	"github.com/seatrial/seatrial/harness/internal/render"
)

// Renderer renders a release as an engine would, under the release's Settings.
func Renderer(id engine.ID, release chart.Release, cluster render.Cluster) render.Renderer {
	adjust := func(release chart.Release, objects manifest.Manifest) (manifest.Manifest, error) {
		return Adjust(id, release, objects)
	}
	cluster.Capabilities = Sees(id, release.Settings, cluster.Capabilities)
	return render.New(release, cluster).As(SemanticsOf(id, release), adjust)
}
