package cache

import (
	"context"
	"crypto/rand"
	"os"
)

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
