package script

import (
	"maps"

	"github.com/seatrial/seatrial/harness/internal/apiserver"
)

// Enforce has a namespace enforce at least that much. An empty name is the release's own.
func (p *Script) Enforce(namespace string, least apiserver.PodSecurity) {
	if p.podSecurity == nil {
		p.podSecurity = map[string]apiserver.PodSecurity{}
	}
	p.podSecurity[namespace] = least.AtLeast(p.podSecurity[namespace])
}

// PodSecurityIn gives by name the least that each namespace enforces, for a run in the given one.
func (p *Script) PodSecurityIn(namespace string) map[string]apiserver.PodSecurity {
	all := map[string]apiserver.PodSecurity{}
	maps.Copy(all, p.podSecurity)
	all[namespace] = all[namespace].AtLeast(all[""])
	return all
}
