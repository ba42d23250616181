package catalog

import "sync"

// maxMemos bounds a [Memo], which starts afresh when it is full.
const maxMemos = 1024

// A Memo keeps what has been worked out from a catalog. Whoever takes an entry checks that it still holds.
// The zero Memo is empty. It is safe for concurrent use.
type Memo struct {
	mu      sync.Mutex
	entries map[string]any
}

// Get returns nil for a key that has no entry.
func (m *Memo) Get(key string) any {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.entries[key]
}

// Put replaces any entry for the key.
func (m *Memo) Put(key string, entry any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil || len(m.entries) >= maxMemos {
		m.entries = map[string]any{}
	}
	m.entries[key] = entry
}
