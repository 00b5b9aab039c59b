package actor

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// MarkName is the file that marks a volume. It is not hidden, so that a script which copies or deletes * takes it along.
const MarkName = "seatrial.mark"

// bundles is where containerd keeps the configuration of each running container.
const bundles = "/run/containerd/io.containerd.runtime.v2.task/k8s.io"

// Look asks for the mark in a folder, as a running container sees that.
type Look struct {
	Container, Folder string
	// Leave, if set, is written as the mark where the folder is a volume that has none.
	Leave string
	// Sockets asks for the table of the container's TCP sockets, in the place of a mark.
	Sockets bool
}

// Seen is the answer to a Look.
type Seen struct {
	// Mark is empty if there is none.
	Mark string
	// Sockets is /proc/net/tcp, and then tcp6.
	Sockets string
	// Unknown says why the folder could not be looked at, as when the container has just ended.
	Unknown string
}

// look runs on a node. It reads a list of Looks from standard input, and prints what it has seen, in their order.
func look(_ context.Context, _ []string, out io.Writer) error { return lookAll(bundles, os.Stdin, out) }

func lookAll(bundles string, in io.Reader, out io.Writer) error {
	var looks []Look
	if err := json.NewDecoder(in).Decode(&looks); err != nil {
		return err
	}
	seen := make([]Seen, len(looks))
	for i, l := range looks {
		var err error
		if l.Sockets {
			seen[i].Sockets, err = l.sockets(bundles)
		} else {
			seen[i].Mark, err = l.mark(bundles)
		}
		if err != nil {
			seen[i].Unknown = err.Error()
		}
	}
	return json.NewEncoder(out).Encode(seen)
}

// bundle is what is needed of the OCI runtime's config.json.
type bundle struct {
	Process struct{ User struct{ UID, GID int } }
	Mounts  []struct{ Destination, Source, Type string }
}

// locate gives the node's folder that is mounted at or above a container's folder, and the way down from there.
func (b bundle) locate(folder string) (source, within string) {
	longest := -1
	for _, mount := range b.Mounts {
		at := path.Join("/", mount.Destination)
		if rest, below := strings.CutPrefix(path.Join("/", folder)+"/", at+"/"); below && mount.Type == "bind" && len(at) > longest {
			source, within, longest = mount.Source, rest, len(at)
		}
	}
	return source, within
}

func (l Look) mark(bundles string) (string, error) {
	var b bundle
	config, err := os.ReadFile(filepath.Join(bundles, l.Container, "config.json"))
	if err == nil {
		err = json.Unmarshal(config, &b)
	}
	source, within := b.locate(l.Folder)
	if err != nil || source == "" {
		return "", err
	}
	// The volume's links are the chart's, and must lead nowhere else on the node.
	volume, err := os.OpenRoot(source)
	if err != nil {
		return "", err
	}
	defer func() { _ = volume.Close() }() // it is only a folder's handle
	mark, err := volume.ReadFile(within + MarkName)
	switch {
	case !errors.Is(err, os.ErrNotExist):
		return string(mark), err
	case l.Leave == "":
		return "", nil
	}
	if err := volume.WriteFile(within+MarkName, []byte(l.Leave), 0o644); err != nil {
		return "", err
	}
	// A program that changes the mode of all its files would fail on another user's.
	return l.Leave, volume.Chown(within+MarkName, b.Process.User.UID, b.Process.User.GID)
}

func (l Look) sockets(bundles string) (string, error) {
	pid, err := os.ReadFile(filepath.Join(bundles, l.Container, "init.pid"))
	if err != nil {
		return "", err
	}
	tables := filepath.Join("/proc", strings.TrimSpace(string(pid)), "net")
	four, err := os.ReadFile(filepath.Join(tables, "tcp"))
	six, _ := os.ReadFile(filepath.Join(tables, "tcp6")) // a kernel may lack IPv6
	return string(four) + string(six), err
}
