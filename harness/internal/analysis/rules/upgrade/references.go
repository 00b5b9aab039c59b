package upgrade

import (
	"github.com/seatrial/seatrial/harness/internal/facts"
	"github.com/seatrial/seatrial/harness/internal/manifest"
)

type references struct{ facts.Dependents }

func referencesTo(targets, objects manifest.Manifest) references {
	return references{facts.Of(facts.Evidence{Manifest: objects}).Dependents(targets)}
}

func (r references) users(target manifest.Object) manifest.Manifest { return r.Of(target) }
