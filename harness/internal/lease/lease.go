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

// Directory is a folder of leases. Each is held by a file lock, which is released when its process dies.
type Directory[T any] struct{ Dir cache.Dir }

// Lease is an entry that this process holds.
type Lease[T any] struct {
	dir    cache.Dir
	name   string
	unlock func()
}

// Acquire makes an entry, which the caller must Close or Abandon.
func (d Directory[T]) Acquire(ctx context.Context, name string, content T) (*Lease[T], error) {
	unlock, err := d.Dir.Lock(ctx, name)
	if err != nil {
		return nil, err
	}
	lease := &Lease[T]{d.Dir, name, unlock}
	if err := lease.Write(content); err != nil {
		return nil, errors.Join(err, lease.Close())
	}
	return lease, nil
}

// Write replaces the content, whole or not at all.
func (l *Lease[T]) Write(content T) error { return l.dir.WriteJSON(l.name+entrySuffix, content) }

// Close removes the entry.
func (l *Lease[T]) Close() error {
	defer l.unlock()
	return errors.Join(os.RemoveAll(l.dir.Path(l.name+entrySuffix)), l.dir.ForgetLock(l.name))
}

// Abandon leaves the entry for a later Reclaim, as a death would.
func (l *Lease[T]) Abandon() { l.unlock() }

// Held gives, by name, the entries of work that is under way.
func (d Directory[T]) Held() map[string]T {
	held := map[string]T{}
	for name, content := range d.entries() {
		if unlock, free := d.Dir.TryLock(name); free {
			unlock()
		} else {
			held[name] = content
		}
	}
	return held
}

// Reclaim has each abandoned entry cleaned up after, side by side, and removes it if that works.
func (d Directory[T]) Reclaim(cleanUp func(T) error) error {
	var group errgroup.Group
	for name, content := range d.entries() {
		unlock, free := d.Dir.TryLock(name)
		if !free {
			continue
		}
		group.Go(func() error {
			lease := &Lease[T]{d.Dir, name, unlock}
			// Its owner may have closed it since it was read.
			if d.Dir.Has(name + entrySuffix) {
				if err := cleanUp(content); err != nil {
					lease.Abandon()
					return err
				}
			}
			return lease.Close()
		})
	}
	return group.Wait()
}

func (d Directory[T]) entries() map[string]T {
	all := map[string]T{}
	files, _ := os.ReadDir(string(d.Dir))
	for _, file := range files {
		name, isEntry := strings.CutSuffix(file.Name(), entrySuffix)
		if !isEntry {
			continue
		}
		var content T
		if data, err := os.ReadFile(d.Dir.Path(file.Name())); err == nil && json.Unmarshal(data, &content) == nil {
			all[name] = content
		}
	}
	return all
}
