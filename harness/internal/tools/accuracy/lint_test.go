package accuracy

import (
	"github.com/seatrial/seatrial/harness/internal/input/chart"
	"github.com/seatrial/seatrial/harness/internal/runner/batch"
	"github.com/seatrial/seatrial/harness/result"
)

var cluster = chart.Capabilities{Kubernetes: "v1.34.0", Cache: chart.NewCache()}

func linted(entry batch.Entry) result.Run { return batch.Options{}.Lint(entry, cluster, nil) }
