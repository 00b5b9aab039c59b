package render

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Draw does what helm template does, but that lookup finds the cluster's Objects. It checks no schema, and adjusts nothing.
// Draws of different numbers never share a rendering, so that what is random differs between them.
func (r Renderer) Draw(number int) (manifest.Manifest, error) {
	objects, err := r.sharedDraw(number)
	return slices.Clone(objects), err
}

// sharedDraw is Draw for a caller that does not change the list.
func (r Renderer) sharedDraw(number int) (manifest.Manifest, error) {
	out := r.output(number)
	if r.Cluster.Witness != nil {
		r.Cluster.Witness(out.trace())
	}
	return out.objects()
}

// AllCRDs lists the objects of the crds/ folders, which are not templates. It leaves out what does not parse: Draw reports that.
func (r Renderer) AllCRDs() (all manifest.Manifest) {
	m, err := r.mergedHelm3()
	if err != nil {
		return nil
	}
	for _, crd := range m.crds {
		objects, _ := crd.objects(r.Cluster.Cache.orNew(), false)
		all = append(all, objects...)
	}
	return all
}

// InstalledCRDs lists those of AllCRDs that the engine would install. Render reports a mistake in its settings.
func (r Renderer) InstalledCRDs() manifest.Manifest {
	installed, _ := r.adjusted(r.AllCRDs())
	return installed
}
