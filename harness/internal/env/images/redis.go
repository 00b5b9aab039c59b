package images

import (
	"cmp"
	"context"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Redis returns the image that upstreamRef names or, offline, Debian's Redis.
// Either takes redis-server's options as its arguments.
func (s *Store) Redis(ctx context.Context, upstreamRef string) (Image, error) {
	return s.redis(ctx, upstreamRef, "")
}

// redis gives the image the name ref, if that is set.
func (s *Store) redis(ctx context.Context, upstreamRef, ref string) (Image, error) {
	return s.pullOr(ctx, upstreamRef, cmp.Or(ref, upstreamRef), func() (Image, error) { return s.assembleRedis(ctx, ref) })
}

func (s *Store) assembleRedis(ctx context.Context, ref string) (Image, error) {
	root := extracted("redis-server")
	return s.image(ctx, recipe{
		ref:    cmp.Or(ref, localRegistry+"redis:"+root.key()),
		task:   "assemble the Redis image",
		inputs: []string{root.key()},
		build: func(scratch string) (v1.Image, error) {
			if err := requireAssembly(); err != nil {
				return nil, err
			}
			system, err := s.debian(ctx, root)
			if err != nil {
				return nil, err
			}
			// Upstream's build has protected mode off; Debian's would refuse other pods.
			config := v1.Config{Entrypoint: []string{"redis-server", "--protected-mode", "no"}, User: "999", WorkingDir: "/data"}
			return assemble(ctx, scratch, config, func(l *layer) {
				l.debian(system)
				l.dir("data", 0o755, 999)
			})
		},
	})
}
