package flow

import "github.com/seatrial/seatrial/harness/internal/input/chart"

type node struct {
	children map[Step]*node
	value    *Value
}

func analyse(*chart.Chart, map[string]any) *Flow { return &Flow{root: new(node)} }
