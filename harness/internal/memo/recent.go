package memo

import "sync"

// Recent is a Map that forgets. It keeps what was asked for lately: at least its limit, and at most about twice that.
type Recent[K comparable, V any] struct {
	limit int
	weigh func(K) int

	mu            sync.Mutex
	young, old    map[K]func() (V, error)
	weightOfYoung int
}

// NewRecent counts its keys.
func NewRecent[K comparable, V any](limit int) *Recent[K, V] {
	return NewWeighed[K, V](limit, func(K) int { return 1 })
}

// NewWeighed adds up the weights of its keys.
func NewWeighed[K comparable, V any](limit int, weigh func(K) int) *Recent[K, V] {
	return &Recent[K, V]{limit: limit, weigh: weigh}
}

// Get calls work, unless that has lately been done for the key.
func (r *Recent[K, V]) Get(key K, work func() (V, error)) (V, error) {
	r.mu.Lock()
	value := r.young[key]
	if value == nil {
		if value = r.old[key]; value == nil {
			value = sync.OnceValues(work)
		}
		if r.young == nil || r.weightOfYoung >= r.limit {
			r.young, r.old, r.weightOfYoung = map[K]func() (V, error){}, r.young, 0
		}
		r.young[key] = value
		r.weightOfYoung += r.weigh(key)
	}
	r.mu.Unlock()
	return value()
}
