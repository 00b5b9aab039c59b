package images

import (
	"context"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// rabbitMQ has the management API on, and takes its settings from the variables that RabbitMQ itself reads.
func (s *Store) rabbitMQ(ctx context.Context, upstreamRef, ref string) (Image, error) {
	return s.pullOr(ctx, upstreamRef, ref, func() (Image, error) { return s.assembleRabbitMQ(ctx, ref) })
}

func (s *Store) assembleRabbitMQ(ctx context.Context, ref string) (Image, error) {
	root := extracted("rabbitmq-server", "coreutils", "dash", "grep", "mawk", "sed")
	return s.image(ctx, recipe{
		ref:    ref,
		task:   "assemble the RabbitMQ image",
		inputs: []string{root.key()},
		build: func(scratch string) (v1.Image, error) {
			if err := requireAssembly(); err != nil {
				return nil, err
			}
			system, err := s.debian(ctx, root)
			if err != nil {
				return nil, err
			}
			config := v1.Config{
				// The script in /usr/sbin only changes user, and sends the log to files.
				Entrypoint: []string{"/usr/lib/rabbitmq/bin/rabbitmq-server"}, User: "999",
				Env: []string{"HOME=/var/lib/rabbitmq", "LANG=C.UTF-8", "RABBITMQ_LOGS=-"},
			}
			return assemble(ctx, scratch, config, func(l *layer) {
				l.dir("var/lib/rabbitmq", 0o755, 999)
				l.dir("var/lib/rabbitmq/mnesia", 0o755, 999)
				l.text("etc/rabbitmq/enabled_plugins", "[rabbitmq_management].\n")
				l.symlink("usr/bin/awk", "mawk")
				l.debian(system, "usr/share/doc/", "usr/lib/python3", "usr/lib/systemd/")
			})
		},
	})
}
