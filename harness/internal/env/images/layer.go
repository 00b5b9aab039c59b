package images

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// layer writes the files of an image layer. Names have no leading slash.
// It keeps its first error and does nothing after it, so that a recipe reads as a list of files.
type layer struct {
	cancelled func() error
	tar       *tar.Writer
	written   map[string]bool
	err       error
}

func writeLayer(ctx context.Context, scratch string, fill func(*layer)) (v1.Layer, error) {
	file, err := os.CreateTemp(scratch, "layer-")
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	l := &layer{cancelled: ctx.Err, tar: tar.NewWriter(io.MultiWriter(file, hash)), written: map[string]bool{".": true}}
	fill(l)
	if err := errors.Join(l.err, l.tar.Close(), file.Close()); err != nil {
		return nil, err
	}
	return plainLayer{path: file.Name(), digest: v1.Hash{Algorithm: "sha256", Hex: hex.EncodeToString(hash.Sum(nil))}}, nil
}

func (l *layer) fail(err error) { l.err = cmp.Or(l.err, err) }

// add writes an entry, after any folders above it. A name's first entry stands.
func (l *layer) add(header *tar.Header, content io.Reader) {
	if l.fail(l.cancelled()); l.err != nil || l.written[header.Name] {
		return
	}
	l.written[header.Name] = true
	l.dir(path.Dir(header.Name), 0o755, 0)
	l.fail(l.tar.WriteHeader(header))
	if content != nil && l.err == nil {
		_, l.err = io.Copy(l.tar, content)
	}
}

func (l *layer) dir(name string, mode int64, owner int) {
	l.add(&tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: mode, Uid: owner}, nil)
}

func (l *layer) symlink(name, target string) {
	l.add(&tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o777}, nil)
}

// text writes a file, which is executable if it starts as a script does.
func (l *layer) text(name, content string) {
	mode := int64(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	l.add(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}, strings.NewReader(content))
}

// copy writes a file of this machine, readable and executable by all.
func (l *layer) copy(name, source string) {
	l.read(source, func(file *os.File) error {
		info, err := file.Stat()
		if err == nil {
			l.add(&tar.Header{Name: name, Mode: 0o755, Size: info.Size()}, file)
		}
		return err
	})
}

// unpack writes the entries of a tar file that keep accepts.
func (l *layer) unpack(archive string, keep func(name string) bool) {
	l.read(archive, func(file *os.File) error {
		entries := tar.NewReader(file)
		for l.err == nil {
			header, err := entries.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			header.Name = path.Clean(header.Name)
			if header.Typeflag == tar.TypeLink {
				if header.Linkname = path.Clean(header.Linkname); !keep(header.Linkname) {
					continue
				}
			}
			if keep(header.Name) {
				l.add(header, entries)
			}
		}
		return nil
	})
}

func (l *layer) read(source string, use func(*os.File) error) {
	file, err := os.Open(source)
	if err == nil {
		err = errors.Join(use(file), file.Close())
	}
	l.fail(err)
}

// plainLayer is a layer that is never compressed. It only ever crosses a local disk,
// where gzip would cost many times more than the copy.
type plainLayer struct {
	path   string
	digest v1.Hash
}

func (p plainLayer) Digest() (v1.Hash, error)             { return p.digest, nil }
func (p plainLayer) DiffID() (v1.Hash, error)             { return p.digest, nil }
func (p plainLayer) Compressed() (io.ReadCloser, error)   { return os.Open(p.path) }
func (p plainLayer) Uncompressed() (io.ReadCloser, error) { return os.Open(p.path) }
func (p plainLayer) MediaType() (types.MediaType, error)  { return types.DockerUncompressedLayer, nil }

func (p plainLayer) Size() (int64, error) {
	info, err := os.Stat(p.path)
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
