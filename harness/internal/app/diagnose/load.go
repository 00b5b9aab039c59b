package diagnose

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/harness/internal/input/yamlfile"
)

const (
	formatName  = "seatrial-snapshot/"
	format      = formatName + "1"
	largestFile = 128 << 20
)

// Load reads a file that Save has given the text of.
func Load(name string) (*Snapshot, error) {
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

func decodeSnapshot(text []byte) (*Snapshot, error) {
	const other = "this is not a file that seatrial diagnose --save has written"
	var head struct{ Format string }
	err := json.Unmarshal(text, &head)
	switch syntax, broken := errors.AsType[*json.SyntaxError](err); {
	case broken:
		return nil, fmt.Errorf("%s, or it has been cut short: %w, at byte %d", other, err, syntax.Offset)
	case !strings.HasPrefix(head.Format, formatName):
		return nil, errors.New(other)
	case head.Format != format:
		return nil, fmt.Errorf("this seatrial reads %s, and the file is %.40q: use the seatrial that wrote it", format, head.Format)
	}
	s := new(Snapshot)
	if err := json.Unmarshal(text, s); err != nil {
		return nil, fmt.Errorf("the snapshot is damaged: %.200s", err.Error())
	}
	if err := s.check(); err != nil {
		return nil, fmt.Errorf("the snapshot is damaged: %w", err)
	}
	return s, nil
}

// check refuses a file that lacks what the analysis takes for granted.
func (s *Snapshot) check() error {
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
