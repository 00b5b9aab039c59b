// Package lease lets the processes that share a cluster see each other's work, and find what one that was killed has left.
package lease

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/seatrial/seatrial/harness/internal/cache"
)

const entrySuffix = ".json"

// Ledger is a folder of entries. Each is held by a lock, which a process that dies lets go of.
type Ledger[T any] struct{ Dir cache.Dir }

// Hold is an entry of this process.
type Hold[T any] struct {
	ledger Ledger[T]
	name   string
	unlock func()
}

// Open makes an entry, which the caller must Close or Abandon.
func (l Ledger[T]) Open(ctx context.Context, name string, content T) (*Hold[T], error) {
	unlock, err := l.Dir.Lock(ctx, name)
	if err != nil {
		return nil, err
	}
	hold := &Hold[T]{l, name, unlock}
	if err := hold.Write(content); err != nil {
		return nil, errors.Join(err, hold.Close())
	}
	return hold, nil
}

// Write replaces the content, whole or not at all.
func (h *Hold[T]) Write(content T) error {
	encoded, err := json.Marshal(content)
	draft := h.ledger.Dir.Path(h.name + ".new")
	if err == nil {
		err = os.WriteFile(draft, encoded, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Rename(draft, h.ledger.Dir.Path(h.name+entrySuffix))
}

// Close removes the entry.
func (h *Hold[T]) Close() error {
	defer h.unlock()
	return errors.Join(os.RemoveAll(h.ledger.Dir.Path(h.name+entrySuffix)), h.ledger.Dir.ForgetLock(h.name))
}

// Abandon leaves the entry for a later Reclaim, as a death would.
func (h *Hold[T]) Abandon() { h.unlock() }

// Held gives, by name, the entries of work that is under way.
func (l Ledger[T]) Held() map[string]T {
	held := map[string]T{}
	for name, content := range l.entries() {
		if unlock, free := l.Dir.TryLock(name); free {
			unlock()
		} else {
			held[name] = content
		}
	}
	return held
}

// Reclaim has each abandoned entry cleaned up after, side by side, and removes it if that works.
func (l Ledger[T]) Reclaim(cleanUp func(T) error) error {
	var group errgroup.Group
	for name, content := range l.entries() {
		unlock, free := l.Dir.TryLock(name)
		if !free {
			continue
		}
		group.Go(func() error {
			hold := &Hold[T]{l, name, unlock}
			// Its owner may have closed it since it was read.
			if _, err := os.Stat(l.Dir.Path(name + entrySuffix)); err == nil {
				if err := cleanUp(content); err != nil {
					hold.Abandon()
					return err
				}
			}
			return hold.Close()
		})
	}
	return group.Wait()
}

func (l Ledger[T]) entries() map[string]T {
	all := map[string]T{}
	files, _ := os.ReadDir(string(l.Dir))
	for _, file := range files {
		name, isEntry := strings.CutSuffix(file.Name(), entrySuffix)
		if !isEntry {
			continue
		}
		var content T
		if data, err := os.ReadFile(l.Dir.Path(file.Name())); err == nil && json.Unmarshal(data, &content) == nil {
			all[name] = content
		}
	}
	return all
}
