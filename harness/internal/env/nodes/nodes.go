// Package nodes runs the actor on the nodes of seatrial's own cluster, where it needs no pod, and no policy of the chart's applies to it.
package nodes

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/seatrial/seatrial/harness/internal/command"
	"github.com/seatrial/seatrial/harness/internal/env/actor"
)

// Actor describes a run of one of the actor's roles on a node. With no node named, it is on the first.
type Actor func(ctx context.Context, node, role string) (command.Command, error)

// Look reads and leaves marks in the volumes of a node's containers, or reads their sockets. The answers are in the order of the looks.
func (a Actor) Look(ctx context.Context, node string, looks []actor.Look) (seen []actor.Seen, err error) {
	run, err := a(ctx, node, "look")
	if err != nil {
		return nil, err
	}
	asked, _ := json.Marshal(looks) // they hold only text
	run.Stdin = bytes.NewReader(asked)
	printed, err := run.Output(ctx)
	if err == nil {
		err = json.Unmarshal([]byte(printed), &seen)
	}
	if err != nil {
		return nil, fmt.Errorf("looking at the containers on %s: %w", node, err)
	}
	return seen, nil
}
