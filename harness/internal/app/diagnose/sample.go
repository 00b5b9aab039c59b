package diagnose

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/result"
)

// Samples is a folder with snapshots of the steps of runs that went wrong, beside what those runs found.
// seatrial's own tests measure diagnose against it.
type Samples string

func (s Samples) path(scenario, engine, suffix string) string {
	return filepath.Join(string(s), url.PathEscape(scenario+"."+engine)+"."+suffix+".json")
}

func (s Samples) snapshotPath(scenario, engine string, step int, withEvents bool) string {
	if withEvents {
		return s.path(scenario, engine, fmt.Sprint(step+1))
	}
	return s.path(scenario, engine, fmt.Sprint(step+1, ".no-events"))
}

// Take saves a step's snapshot twice: as it is, and as it would be once the Events have expired. It has no release if the cluster has none.
func (s Samples) Take(ctx context.Context, config *rest.Config, request live.Request, scenario, engine string, step int) error {
	snapshot, err := live.Read(ctx, config, request)
	if errors.Is(err, live.ErrNoRelease) {
		snapshot, err = &live.Snapshot{Format: live.Format, Context: request.Context, Taken: time.Now()}, nil
	}
	if err != nil {
		return err
	}
	for _, withEvents := range []bool{true, false} {
		if !withEvents {
			snapshot.Objects = slices.DeleteFunc(snapshot.Objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == "Event" })
		}
		text, err := Save(snapshot)
		if err == nil {
			err = s.write(s.snapshotPath(scenario, engine, step, withEvents), text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Label saves what a run found.
func (s Samples) Label(run result.Run) error {
	text, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return s.write(s.path(run.Scenario, run.Engine, "run"), text)
}

// Sample is a step that went wrong, as its run judged it, with the files of its two snapshots.
type Sample struct {
	Run                  result.Run
	Step                 int
	Fresh, EventsExpired string
}

// All lists the steps of the labelled runs that are stuck, failed or falsely successful.
func (s Samples) All() (all []Sample, err error) {
	files, err := os.ReadDir(string(s))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ".run.json") {
			continue
		}
		var run result.Run
		text, err := os.ReadFile(filepath.Join(string(s), file.Name()))
		if err == nil {
			err = json.Unmarshal(text, &run)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
		for i, step := range run.Steps {
			if step.Claim == result.Failed || step.Claim == result.Stuck || step.Claim == result.Succeeded && step.Reality == result.Unhealthy {
				all = append(all, Sample{run, i, s.snapshotPath(run.Scenario, run.Engine, i, true), s.snapshotPath(run.Scenario, run.Engine, i, false)})
			}
		}
	}
	return all, nil
}

func (s Samples) write(path string, text []byte) error {
	if err := os.MkdirAll(string(s), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
