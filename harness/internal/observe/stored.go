package observe

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Stored is the latest version of an object, as the API server gave it. Recordings hold its JSON.
type Stored struct {
	Body *unstructured.Unstructured `json:"body"`
	// Deleted marks an object that is gone, and that still links a live one to its owner.
	Deleted bool `json:"deleted,omitempty"`
}

// latestStored lists the objects whose bodies were kept, in the order of their creation. Observations are in order.
func latestStored(observations []observation) []Stored {
	var latest []observation
	index := map[types.UID]int{}
	for _, seen := range observations {
		if seen.body == nil {
			continue
		}
		if at, known := index[seen.uid]; known {
			latest[at] = seen
		} else {
			index[seen.uid] = len(latest)
			latest = append(latest, seen)
		}
	}
	var objects []Stored
	controls := map[types.UID]bool{}
	for _, seen := range slices.Backward(latest) {
		if !seen.deleted || controls[seen.uid] && seen.controller != "" {
			controls[seen.controller] = true
			objects = append(objects, Stored{Body: seen.body, Deleted: seen.deleted})
		}
	}
	slices.Reverse(objects)
	return objects
}

// Describe gives the Live and the Fields of the view that had these objects as its Stored.
func Describe(objects []Stored, names *manifest.Names) (View, error) {
	var observations []observation
	for i, object := range objects {
		seen, relevant, err := newObservation(object.Body, names)
		if err != nil {
			return View{}, err
		}
		if relevant {
			seen.version, seen.deleted = uint64(i), object.Deleted
			observations = append(observations, seen)
		}
	}
	view := derive(observations, 0, func(attempt) string { return "" })
	return View{Live: view.Live, Fields: view.Fields}, nil
}
