package memo

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func holds(c *Cache, key any, stamp int64) bool {
	_, found := Get[string](c, key, stamp)
	return found
}

func TestAValueIsGivenOnlyForItsStamp(t *testing.T) {
	c := New(1 << 20)
	c.Put("key", 1, "old", 3)
	c.Put("key", 2, "new", 3)

	require.False(t, holds(c, "key", 1))
	value, found := Get[string](c, "key", 2)
	require.True(t, found)
	require.Equal(t, "new", value)
}

func TestTheLeastRecentlyUsedValueMakesRoom(t *testing.T) {
	c := New(4 * (1000 + overhead))
	for _, key := range []int{0, 1, 2, 3, 3, 3} {
		c.Put(key, 1, "", 1000)
	}
	require.True(t, holds(c, 0, 1))

	c.Put(4, 1, "", 1000)

	for key, want := range []bool{true, false, true, true, true} {
		require.Equal(t, want, holds(c, key, 1), key)
	}
}

func TestAValueThatIsTooLargeDisplacesNoOther(t *testing.T) {
	c := New(4000)
	c.Put("small", 1, "", 10)
	c.Put("large", 1, "", 3700)

	require.True(t, holds(c, "small", 1))
	require.False(t, holds(c, "large", 1))
}
