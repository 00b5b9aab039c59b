package facts

import (
	"github.com/seatrial/seatrial/harness/internal/apiserver"
)

// Server is an API server of no known version, with the release's own CRDs. What a real one said outranks it.
func (e Step) Server() apiserver.Server {
	return once(e, "server", func() apiserver.Server { return apiserver.New("", e.CRDs()) })
}

// Server is the API server that the step would meet.
func (p Prediction) Server() apiserver.Server {
	return once(p.Step, "foreseen server", func() apiserver.Server {
		return apiserver.New(p.Kubernetes, p.CRDs())
	})
}
