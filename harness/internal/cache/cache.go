// Package cache keeps files that are slow to make, safely across goroutines, processes and interruptions.
package cache

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockSuffix    = ".lock"
	scratchSuffix = ".partial"
	lockRetry     = 50 * time.Millisecond
)

// Dir is a cache folder. It is made on first use.
type Dir string

// User returns the named part of seatrial's folder in the user's cache.
func User(part string) (Dir, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the cache folder: %w", err)
	}
	return Dir(filepath.Join(root, "seatrial", part)), nil
}

// Key is a short name that changes whenever one of the inputs does.
func Key(inputs ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", inputs))
	return hex.EncodeToString(sum[:6])
}

// Path is where the named entry is, or would be.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Has reports whether the named entry exists.
func (d Dir) Has(name string) bool {
	_, err := os.Stat(d.Path(name))
	return err == nil
}

// WriteJSON replaces the named entry, whole or not at all. The folder must exist.
func (d Dir) WriteJSON(name string, content any) error {
	encoded, err := json.Marshal(content)
	if err != nil {
		return err
	}
	draft := d.Path(name + ".new")
	if err := os.WriteFile(draft, encoded, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, d.Path(name))
}

// Lock waits until no other goroutine or process holds name. A process that dies lets go.
func (d Dir) Lock(ctx context.Context, name string) (unlock func(), err error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(d.Path(name + lockSuffix))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return nil, fmt.Errorf("wait for %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// TryLock is Lock for a caller that would not wait.
func (d Dir) TryLock(name string) (unlock func(), free bool) {
	lock := flock.New(d.Path(name + lockSuffix))
	free, _ = lock.TryLock()
	return func() { _ = lock.Unlock() }, free
}

// ForgetLock removes the file of a lock that the caller holds, and whose name will never be used again.
func (d Dir) ForgetLock(name string) error { return os.RemoveAll(d.Path(name + lockSuffix)) }

// File returns the path of the named entry, and calls build first if there is none.
// build writes the file at out, and may use out's folder for anything else.
// The entry appears whole or not at all.
func (d Dir) File(ctx context.Context, name string, build func(out string) error) (string, error) {
	path := d.Path(name)
	if d.Has(name) {
		return path, nil
	}
	d.reclaim()
	unlock, err := d.Lock(ctx, name)
	if err != nil {
		return "", err
	}
	defer unlock()
	if d.Has(name) {
		return path, nil
	}

	scratch := path + scratchSuffix
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	out := filepath.Join(scratch, name)
	if err := build(out); err != nil {
		return "", err
	}
	if err := flush(out); err != nil {
		return "", err
	}
	return path, os.Rename(out, path)
}

// reclaim removes the scratch folders of builds that were killed: those whose lock is free.
func (d Dir) reclaim() {
	entries, _ := os.ReadDir(string(d))
	for _, entry := range entries {
		name, isScratch := strings.CutSuffix(entry.Name(), scratchSuffix)
		if !isScratch {
			continue
		}
		if unlock, free := d.TryLock(name); free {
			_ = os.RemoveAll(d.Path(entry.Name()))
			unlock()
		}
	}
}

// flush keeps a power cut from leaving an entry with its final name and half its content.
func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Scratch makes a folder for the caller alone. If the process is killed before it calls remove, a later one removes the folder.
func (d Dir) Scratch(ctx context.Context) (path string, remove func(), err error) {
	d.reclaim()
	name := rand.Text()
	unlock, err := d.Lock(ctx, name)
	if err != nil {
		return "", nil, err
	}
	path = d.Path(name + scratchSuffix)
	remove = func() {
		_, _ = os.RemoveAll(path), d.ForgetLock(name) // what stays is reclaimed
		unlock()
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		remove()
		return "", nil, err
	}
	return path, remove, nil
}
