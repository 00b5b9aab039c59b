package images

import (
	"context"
	"fmt"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/seatrial/seatrial/harness/internal/actor"
)

// ActorRef is the image that fixture charts name, with imagePullPolicy IfNotPresent.
const ActorRef = localRegistry + "actor:v1"

const actorMain = `package main

import (
	"os"

	"seatrial.local/program/actor"
)

func main() { os.Exit(actor.Main(os.Args[1:])) }
`

// Actor builds the actor from the source that this program carries. It needs Go, and no network.
func (s *Store) Actor(ctx context.Context) (Image, error) {
	source, err := readTree(actor.Source(), ".")
	if err != nil {
		return Image{}, err
	}
	module := map[string]string{"go.mod": "module seatrial.local/program\n\ngo 1.26.0\n", "main.go": actorMain}
	for name, content := range source {
		if name != "source.go" && !strings.HasSuffix(name, "_test.go") {
			module["actor/"+name] = content
		}
	}
	return s.image(ctx, recipe{
		ref:    ActorRef,
		task:   "build the actor image",
		inputs: []string{fmt.Sprint(module)},
		build: func(scratch string) (v1.Image, error) {
			if err := require(goTool()); err != nil {
				return nil, err
			}
			program, err := buildProgram(ctx, scratch, module, "")
			if err != nil {
				return nil, err
			}
			config := v1.Config{Entrypoint: []string{"/actor"}, User: "65532:65532"}
			return assemble(ctx, scratch, config, func(l *layer) { l.copy("actor", program) })
		},
	})
}
