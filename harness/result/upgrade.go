package result

import (
	"fmt"

	"github.com/seatrial/seatrial/harness/timeline"
)

// Requests is how one port of a Service answered during a step.
type Requests struct {
	Service timeline.Ref `json:"service"`
	Port    int32        `json:"port"`
	// Protocol is http, https or tcp.
	Protocol string `json:"protocol,omitempty"`
	// NotMeasured says why nothing was counted.
	NotMeasured string `json:"notMeasured,omitempty"`

	Sent   int `json:"sent"`
	Failed int `json:"failed"`
	// From and To are the times of the first and the last request, in seconds from the start of the run.
	From float64 `json:"from,omitempty"`
	To   float64 `json:"to,omitempty"`
	// LongestOutage is in seconds.
	LongestOutage float64  `json:"longestOutage"`
	Outages       []Outage `json:"outages,omitempty"`
	// Down marks a port that did not answer steadily again before the step ended.
	Down bool `json:"down,omitempty"`
}

// String tells the count in one clause.
func (r Requests) String() string {
	if r.Failed == 0 {
		return fmt.Sprintf("%s port %d answered all %d requests", r.Service, r.Port, r.Sent)
	}
	return fmt.Sprintf("%s port %d failed %d of %d requests, and its longest outage was %.1f s", r.Service, r.Port, r.Failed, r.Sent, r.LongestOutage)
}

// Outage is a time in which every request failed. It lasts from the first of them to the next that was answered.
type Outage struct {
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// Reason is that of its first request, such as "connection refused" or "HTTP 503".
	Reason string `json:"reason"`
}

// Volume says whether a pod still has a folder's data, by a mark that seatrial left there in an earlier step.
type Volume struct {
	Workload timeline.Ref `json:"workload"`
	Pod      timeline.Ref `json:"pod"`
	// Path is the folder in the pod's containers. Claim and SubPath are what was mounted there when it was marked.
	Path    string       `json:"path"`
	Claim   timeline.Ref `json:"claim"`
	SubPath string       `json:"subPath,omitempty"`
	Kept    bool         `json:"kept"`
	// MovedTo is another folder of the pod that has the mark now.
	MovedTo string `json:"movedTo,omitempty"`
}
