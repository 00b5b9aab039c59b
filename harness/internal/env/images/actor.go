package images

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/seatrial/seatrial/harness/internal/env/actor"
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

// shippedActor is the path of the build that a release archive puts beside seatrial. It is empty if there is none.
func shippedActor() string {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	shipped := filepath.Join(filepath.Dir(self), "seatrial-actor")
	if _, statErr := os.Stat(shipped); err != nil || statErr != nil {
		return ""
	}
	return shipped
}

// CanMakeActor says what Actor would lack.
func CanMakeActor() error {
	if shippedActor() != "" {
		return nil
	}
	return require(goTool())
}

// Actor wraps the shipped actor, or else builds one from the source that this program carries. That needs Go, and no network.
func (s *Store) Actor(ctx context.Context) (Image, error) { return s.actor(ctx, runtime.GOARCH) }

func (s *Store) actor(ctx context.Context, arch string) (Image, error) {
	if shipped := shippedActor(); shipped != "" && arch == runtime.GOARCH {
		digest, err := inspectBinary(shipped)
		if err != nil {
			return Image{}, err
		}
		return s.image(ctx, recipe{
			ref: ActorRef, task: "wrap the actor in an image", inputs: []string{digest},
			build: func(scratch string) (v1.Image, error) { return wrapActor(ctx, scratch, shipped, arch) },
		})
	}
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
		task:   "build the actor image for " + arch,
		inputs: []string{fmt.Sprint(module), arch},
		build: func(scratch string) (v1.Image, error) {
			if err := require(goTool()); err != nil {
				return nil, err
			}
			program, err := buildProgram(ctx, scratch, module, arch, "")
			if err != nil {
				return nil, err
			}
			return wrapActor(ctx, scratch, program, arch)
		},
	})
}

func wrapActor(ctx context.Context, scratch, program, arch string) (v1.Image, error) {
	config := v1.Config{Entrypoint: []string{"/actor"}, User: "65532:65532"}
	image, err := assemble(ctx, scratch, config, func(l *layer) { l.copy("actor", program) })
	if err != nil {
		return nil, err
	}
	file, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	file.Architecture = arch
	return mutate.ConfigFile(image, file)
}
