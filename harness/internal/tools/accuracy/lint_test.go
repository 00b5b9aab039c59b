package accuracy

import (
	"github.com/seatrial/seatrial/harness/internal/app/lint"
	"github.com/seatrial/seatrial/harness/internal/input/trial"
	"github.com/seatrial/seatrial/harness/internal/render"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

var cluster = render.For("v1.34.0").Cached()

func linted(entry batch.Entry) result.Run {
	return lint.Run(entry.Trial, trial.Options{}, cluster, nil)
}
