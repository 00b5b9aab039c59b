package diagnose

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/engine/live"
	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

const (
	formatName  = "seatrial-snapshot/"
	largestFile = 128 << 20
)

// Save gives the text of a file that Load reads, and whose report is this snapshot's. It holds no credential, and no release's values.
func Save(s *live.Snapshot) ([]byte, error) {
	want, err := runsOf(s)
	if err != nil {
		return nil, err
	}
	safe, err := s.Redacted()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(safe)
	if err != nil {
		return nil, err
	}
	loaded, err := decodeSnapshot(text)
	if err != nil {
		return nil, err
	}
	got, _ := runsOf(loaded) // an object that no longer decodes makes every result differ
	for i, r := range safe.Releases {
		if got == nil || !sameJSON(got[i], want[i]) {
			r.Concluded = &want[i]
		}
	}
	if text, err = json.MarshalIndent(safe, "", " "); len(text) > largestFile {
		return nil, fmt.Errorf("the snapshot is larger than the limit of %d MiB: name a release or a namespace", largestFile>>20)
	}
	return append(text, '\n'), err
}

func sameJSON[T any](a, b T) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}

// Load reads a file that Save has given the text of.
func Load(name string) (*live.Snapshot, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", name, largestFile>>20)
	if info, err := file.Stat(); err == nil && info.Size() > largestFile {
		return nil, tooLarge
	}
	text, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(text) > largestFile {
		return nil, tooLarge
	}
	if err == nil {
		text, err = yamlfile.UTF8(name, text)
	}
	if err != nil {
		return nil, err
	}
	s, err := decodeSnapshot(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

func decodeSnapshot(text []byte) (*live.Snapshot, error) {
	const other = "this is not a file that seatrial diagnose --save has written"
	var head struct{ Format string }
	err := json.Unmarshal(text, &head)
	switch syntax, broken := errors.AsType[*json.SyntaxError](err); {
	case broken:
		return nil, fmt.Errorf("%s, or it has been cut short: %w, at byte %d", other, err, syntax.Offset)
	case !strings.HasPrefix(head.Format, formatName):
		return nil, errors.New(other)
	case head.Format != live.Format:
		return nil, fmt.Errorf("this seatrial reads %s, and the file is %.40q: use the seatrial that wrote it", live.Format, head.Format)
	}
	s := new(live.Snapshot)
	if err := json.Unmarshal(text, s); err != nil {
		return nil, fmt.Errorf("the snapshot is damaged: %.200s", err.Error())
	}
	if err := checkWhole(s); err != nil {
		return nil, fmt.Errorf("the snapshot is damaged: %w", err)
	}
	return s, nil
}

// checkWhole refuses a file that lacks what the analysis takes for granted.
func checkWhole(s *live.Snapshot) error {
	if s.Taken.IsZero() || s.Context == "" {
		return errors.New("it does not say where and when it was taken")
	}
	if slices.Contains(s.Objects, nil) || slices.Contains(s.Releases, nil) {
		return errors.New("an object or a release is null")
	}
	for _, r := range s.Releases {
		if !r.Action.ByEngine() || r.Record.Object.Name() == "" || r.Concluded != nil && len(r.Concluded.Steps) != 1 {
			return errors.New("a release lacks its name, its action or its step")
		}
	}
	return nil
}
