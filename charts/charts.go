// Package charts embeds the fixture charts, so that an installed seatrial has them. Their content may change with any release.
package charts

import (
	"embed"
	"io/fs"
)

// Without all:, files such as _helpers.tpl would be left out.
//
//go:embed all:*/*
var files embed.FS

// FS holds one folder for each chart.
func FS() fs.FS { return files }
