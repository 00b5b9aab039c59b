package actor

import (
	"embed"
	"io/fs"
)

//go:embed *.go
var source embed.FS

// Source holds this package's files. A build leaves out source.go and the tests.
func Source() fs.FS { return source }
