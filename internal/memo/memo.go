// Package memo keeps what was costly to work out, in bounded memory.
//
// Nothing is ever invalidated. Each value carries the stamp of the data that it was made from, and is given
// only to a caller who has just read that stamp from the database, or who will check it there before answering.
package memo

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// overhead is roughly the bytes that an entry takes beside its value.
const overhead = 256

type entry struct {
	stamp int64
	value any
	size  int
}

// Cache forgets the least recently used values first. It is safe for concurrent use. Nobody may change a value that it holds.
type Cache struct {
	mu          sync.Mutex
	entries     *simplelru.LRU[any, entry]
	size, limit int
}

// New returns a cache of so many bytes, of which one value may take a quarter.
func New(limit int) *Cache {
	c := &Cache{limit: limit}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ any, e entry) { c.size -= e.size }) // It fails only for a count below 1.
	return c
}

// Last returns the value under a key, whatever its stamp. Each user has a type of its own for its keys.
func Last[T any](c *Cache, key any) (value T, stamp int64, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, _ := c.entries.Get(key)
	value, found = e.value.(T)
	return value, e.stamp, found
}

// Get returns the value under a key, if it has this stamp.
func Get[T any](c *Cache, key any, stamp int64) (none T, _ bool) {
	if value, held, found := Last[T](c, key); found && held == stamp {
		return value, true
	}
	return none, false
}

// Put replaces the value under a key. size is the bytes that the key and the value refer to.
func (c *Cache) Put(key any, stamp int64, value any, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries.Remove(key); size+overhead > c.limit/4 {
		return
	}
	c.entries.Add(key, entry{stamp, value, size + overhead})
	for c.size += size + overhead; c.size > c.limit; {
		c.entries.RemoveOldest()
	}
}
