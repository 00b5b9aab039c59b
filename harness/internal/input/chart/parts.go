package chart

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"

	helmchart "helm.sh/helm/v3/pkg/chart"

	"github.com/seatrial/seatrial/harness/internal/lists"
)

// Part is a chart, or one of its subcharts under one of its names. Its callers must not change it.
type Part struct {
	// Version is its own, as in its Chart.yaml.
	Version string
	// Keys lead to its values.
	Keys []string
	// Folder is from the top chart's root. Packed marks a part that is in an archive there.
	Folder string
	Packed bool
	// Owned is false for a subchart that comes from a repository or only as an archive, and for all within such a one.
	Owned bool
	// Defaults is its values.yaml, and Schema its values.schema.json, if that is an object.
	Defaults, Schema map[string]any
	// Files are its own, as they were read.
	Files []*helmchart.File
}

// Parts gives the chart and every subchart, on or off, by how Helm's names for their files begin, such as app/charts/db.
func (c *Chart) Parts() (map[string]Part, error) {
	loaded, err := c.Parse()
	if err != nil {
		return nil, err
	}
	parts := map[string]Part{}
	addParts(parts, loaded.Name(), loaded, Part{Owned: true})
	return parts, nil
}

func addParts(parts map[string]Part, name string, loaded *helmchart.Chart, part Part) {
	part.Version, part.Defaults, part.Files = loaded.Metadata.Version, loaded.Values, loaded.Raw
	_ = json.Unmarshal(loaded.Schema, &part.Schema) // CheckValues tells of one that does not parse
	parts[name] = part
	for _, sub := range loaded.Dependencies() {
		folder, isFolder := SubchartFolder(loaded, sub)
		entries := lists.Filter(loaded.Metadata.Dependencies, func(d *helmchart.Dependency) bool { return d.Name == sub.Name() })
		if len(entries) == 0 {
			entries = []*helmchart.Dependency{{}}
		}
		for _, entry := range entries {
			key := cmp.Or(entry.Alias, sub.Name())
			isOwn := Dependency{Repository: entry.Repository}.IsLocal() || entry.Repository == "" && isFolder
			addParts(parts, name+"/charts/"+key, sub, Part{
				Keys:   append(slices.Clip(part.Keys), key),
				Folder: path.Join(part.Folder, folder), Packed: part.Packed || !isFolder, Owned: part.Owned && isOwn,
			})
		}
	}
}

// SubchartFolder is the folder of a subchart within its parent, whatever its alias. An archive has none, and goes by its name.
func SubchartFolder(parent, sub *helmchart.Chart) (folder string, exists bool) {
	own, found := lists.First(sub.Raw, func(file *helmchart.File) bool { return file.Name == "Chart.yaml" })
	for _, file := range parent.Raw {
		if isMetadata, _ := path.Match("charts/*/Chart.yaml", file.Name); found && isMetadata && bytes.Equal(file.Data, own.Data) {
			return path.Dir(file.Name), true
		}
	}
	return "charts/" + sub.Name(), false
}
