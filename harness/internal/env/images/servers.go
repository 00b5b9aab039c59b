package images

import (
	"cmp"
	"context"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Servers are the images that any scenario's pods may name, beside the actor. Each is upstream's, or offline Debian's build.
func (s *Store) Servers() map[string]func(context.Context) (Image, error) {
	const redis, rabbitMQ, postgres = localRegistry + "redis:v1", localRegistry + "rabbitmq:v1", localRegistry + "postgres:v1"
	return map[string]func(context.Context) (Image, error){
		redis:    func(ctx context.Context) (Image, error) { return s.redis(ctx, "redis:8.0-alpine", redis) },
		postgres: func(ctx context.Context) (Image, error) { return s.postgres(ctx, "postgres:17", postgres) },
		rabbitMQ: func(ctx context.Context) (Image, error) {
			return s.rabbitMQ(ctx, "rabbitmq:4.0-management-alpine", rabbitMQ)
		},
	}
}

// Redis returns the image that upstreamRef names or, offline, Debian's Redis.
// Either takes redis-server's options as its arguments.
func (s *Store) Redis(ctx context.Context, upstreamRef string) (Image, error) {
	return s.redis(ctx, upstreamRef, "")
}

// redis gives the image the name ref, if that is set.
func (s *Store) redis(ctx context.Context, upstreamRef, ref string) (Image, error) {
	root := extracted("redis-server")
	// Upstream's build has protected mode off; Debian's would refuse other pods.
	config := v1.Config{Entrypoint: []string{"redis-server", "--protected-mode", "no"}, User: "999", WorkingDir: "/data"}
	return s.pullOr(ctx, upstreamRef, cmp.Or(ref, upstreamRef), func() (Image, error) {
		return s.assembleServer(ctx, "Redis", cmp.Or(ref, localRegistry+"redis:"+root.key()), root, config, func(l *layer, system string) {
			l.debian(system)
			l.dir("data", 0o755, 999)
		})
	})
}

// rabbitMQ has the management API on, and takes its settings from the variables that RabbitMQ itself reads.
func (s *Store) rabbitMQ(ctx context.Context, upstreamRef, ref string) (Image, error) {
	root := extracted("rabbitmq-server", "coreutils", "dash", "grep", "mawk", "sed")
	config := v1.Config{
		// The script in /usr/sbin only changes user, and sends the log to files.
		Entrypoint: []string{"/usr/lib/rabbitmq/bin/rabbitmq-server"}, User: "999",
		Env: []string{"HOME=/var/lib/rabbitmq", "LANG=C.UTF-8", "RABBITMQ_LOGS=-"},
	}
	return s.pullOr(ctx, upstreamRef, ref, func() (Image, error) {
		return s.assembleServer(ctx, "RabbitMQ", ref, root, config, func(l *layer, system string) {
			l.dir("var/lib/rabbitmq", 0o755, 999)
			l.dir("var/lib/rabbitmq/mnesia", 0o755, 999)
			l.text("etc/rabbitmq/enabled_plugins", "[rabbitmq_management].\n")
			l.symlink("usr/bin/awk", "mawk")
			l.debian(system, "usr/share/doc/", "usr/lib/python3", "usr/lib/systemd/")
		})
	})
}

// postgres has PostgreSQL's programs and sh on its PATH, and the user postgres as 999. Debian's build has no script that sets a database up.
func (s *Store) postgres(ctx context.Context, upstreamRef, ref string) (Image, error) {
	root := extracted("postgresql-17", "coreutils", "dash")
	config := v1.Config{Cmd: []string{"postgres"}, User: "999"}
	return s.pullOr(ctx, upstreamRef, ref, func() (Image, error) {
		return s.assembleServer(ctx, "PostgreSQL", ref, root, config, func(l *layer, system string) {
			l.text("etc/passwd", "postgres:x:999:999::/var/lib/postgresql:/bin/sh\n")
			l.symlink("usr/local/bin", "/usr/lib/postgresql/17/bin")
			l.dir("var/run/postgresql", 0o775, 999)
			// Most of the size is what compiles queries, and Perl.
			l.debian(system, "usr/share/doc/", "usr/share/i18n/", "usr/share/perl", "usr/lib/llvm", "usr/lib/postgresql/17/lib/bitcode/")
		})
	})
}

// assembleServer gives fill the path of the root's archive.
func (s *Store) assembleServer(ctx context.Context, title, ref string, root debianRoot, config v1.Config, fill func(*layer, string)) (Image, error) {
	return s.image(ctx, recipe{
		ref:    ref,
		task:   "assemble the " + title + " image",
		inputs: []string{root.key()},
		build: func(scratch string) (v1.Image, error) {
			if err := requireAssembly(); err != nil {
				return nil, err
			}
			system, err := s.debian(ctx, root)
			if err != nil {
				return nil, err
			}
			return assemble(ctx, scratch, config, func(l *layer) { fill(l, system) })
		},
	})
}
