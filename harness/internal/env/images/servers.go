package images

import "context"

// Servers are the images that any scenario's pods may name, beside the actor. Each is upstream's, or offline Debian's build.
func (s *Store) Servers() map[string]func(context.Context) (Image, error) {
	const redis, rabbitMQ = localRegistry + "redis:v1", localRegistry + "rabbitmq:v1"
	return map[string]func(context.Context) (Image, error){
		redis: func(ctx context.Context) (Image, error) { return s.redis(ctx, "redis:8.0-alpine", redis) },
		rabbitMQ: func(ctx context.Context) (Image, error) {
			return s.rabbitMQ(ctx, "rabbitmq:4.0-management-alpine", rabbitMQ)
		},
	}
}
