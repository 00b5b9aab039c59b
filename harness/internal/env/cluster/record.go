package cluster

import (
	"encoding/json"
	"os"

	"github.com/seatrial/seatrial/harness/internal/env/container"
)

const recordFile = "cluster.json"

// record is what another process must know to use or remove a cluster.
// It is saved before the node is started, and again when the cluster is ready.
type record struct {
	Runtime    container.Runtime `json:"runtime"`
	Kubernetes string            `json:"kubernetes"`
	Offline    bool              `json:"offline"`
	ExtraCAs   []byte            `json:"extraCAs,omitempty"`
	NodeIP     string            `json:"nodeIP,omitempty"`
	Workers    int               `json:"workers,omitempty"`
	// Shape is the digest of the nodes' settings.
	Shape string `json:"shape"`
	Ready bool   `json:"ready"`
	// Audited marks a cluster whose API server logs who creates objects.
	Audited bool `json:"audited,omitempty"`
	// Resuming marks a cluster that has begun to start again after a stop.
	Resuming bool `json:"resuming,omitempty"`
}

func (c *Cluster) saveRecord() error {
	if err := os.MkdirAll(string(c.home), 0o700); err != nil {
		return err
	}
	return c.home.WriteJSON(recordFile, c.record)
}

func (c *Cluster) loadRecord() error {
	content, err := os.ReadFile(c.home.Path(recordFile))
	if err != nil {
		return err
	}
	return json.Unmarshal(content, &c.record)
}
