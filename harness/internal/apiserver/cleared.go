package apiserver

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"sync"

	"github.com/seatrial/seatrial/harness/internal/cache"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// largeCRD is the size in bytes from which validation takes far longer than a look at the disk.
const largeCRD = 16 << 10

// UnlessCleared runs a check of an object, which reports whether it found nothing at all. Its result may depend only on its name,
// the object's body and the server's version. For a large CRD, it is skipped where this very program has found nothing before.
// Each such result is an empty file in the user's cache. A cache that cannot be written only costs time.
func (s Server) UnlessCleared(o manifest.Object, name string, check func() (isClear bool)) {
	if !o.IsCRD() || o.Size < largeCRD {
		check()
		return
	}
	key := clearance{s.minor, name, o.Digest()}
	if _, isClear := cleared.Load(key); isClear {
		return
	}
	folder, err := cache.User("crds")
	if err != nil || program() == "" {
		check()
		return
	}
	sum := sha256.Sum256(fmt.Appendln(nil, program(), key))
	switch entry := hex.EncodeToString(sum[:]); {
	case folder.Has(entry):
	case !check():
		return
	case os.MkdirAll(string(folder), 0o700) == nil:
		_ = os.WriteFile(folder.Path(entry), nil, 0o600)
	}
	cleared.Store(key, true)
}

type clearance struct {
	minor int
	check string
	body  manifest.Digest
}

// cleared spares the look at the disk.
var cleared sync.Map

// program tells this executable from any other, which a version does not do for a build from a checkout. It is empty if that fails.
var program = sync.OnceValue(func() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
})
