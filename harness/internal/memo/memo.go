// Package memo keeps the results of work that is asked for again and again.
package memo

import "sync"

// Map works out the value of each key once. It is safe for concurrent use, and its zero value is empty.
type Map[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

// Get calls work, unless that has been done for the key.
func (m *Map[K, V]) Get(key K, work func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[K]func() (V, error){}
	}
	if m.values[key] == nil {
		m.values[key] = sync.OnceValues(work)
	}
	value := m.values[key]
	m.mu.Unlock()
	return value()
}

// Known is Get for a key that has been asked for. It is for a caller whose work is costly even to describe.
func (m *Map[K, V]) Known(key K) (value V, isKnown bool) {
	m.mu.Lock()
	known := m.values[key]
	m.mu.Unlock()
	if known != nil {
		value, _ = known()
	}
	return value, known != nil
}
