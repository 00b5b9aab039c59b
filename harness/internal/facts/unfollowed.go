package facts

import (
	"slices"

	"github.com/seatrial/seatrial/harness/internal/lists"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

// Settings lists the entries of a ConfigMap or Secret that the step changes, apart from those that chance changes.
func (c *Change) Settings() []string {
	return lists.Filter(c.Changed("data.", "binaryData."), func(path string) bool { return !slices.Contains(c.New.Random, path) })
}

// Unfollowed lists the chart's ConfigMaps and Secrets in which a step changes what a workload reads,
// while its pod template has a checksum and stays the same. It is empty if something else seems to see to such changes.
func (c Changes) Unfollowed(workload manifest.Object) (configs []*Change) {
	for _, read := range workload.References() {
		config := c.Of(read.Ref)
		isRead := func(path string) bool {
			return read.Key == "" || path == "data."+read.Key || path == "binaryData."+read.Key
		}
		if !read.Unmounted && config.Differs() && slices.ContainsFunc(config.Settings(), isRead) && (read.AtStart || !ReloadsFiles(workload)) {
			configs = append(configs, config)
		}
	}
	if len(configs) == 0 || len(Checksums(workload)) == 0 || AsksForRestarts(workload) || len(c.Of(workload.Ref).Changed(PodTemplate)) > 0 {
		return nil
	}
	return lists.Unique(configs)
}
