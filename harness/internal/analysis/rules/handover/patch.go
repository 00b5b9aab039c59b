package handover

import (
	"encoding/json"

	"al.essio.dev/pkg/shellescape"

	"github.com/seatrial/seatrial/harness/internal/facts"
)

// operation is one of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value string `json:"value,omitempty"`
}

// patchCommand is the kubectl command that sends the patch to the holder's object.
func patchCommand(holder facts.Holder, operations ...operation) string {
	patch, _ := json.Marshal(operations) // texts always encode
	words := []string{"kubectl", "patch", holder.Resource, holder.Object.Name()}
	if holder.Namespace != "" {
		words = append(words, "-n", holder.Namespace)
	}
	return shellescape.QuoteCommand(append(words, "--type=json", "-p", string(patch)))
}
