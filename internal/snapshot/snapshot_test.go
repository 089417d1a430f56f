package snapshot

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lists reports whether an id is in a well-formed list, by going through it.
func lists(list string, id int64) bool {
	for item := range strings.SplitSeq(list, ",") {
		bounds := strings.FieldsFunc(item, func(c rune) bool { return c == '-' })
		if len(bounds) > 0 && number(bounds[0]) <= id && id <= number(bounds[len(bounds)-1]) {
			return true
		}
	}
	return false
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func checkSees(t *testing.T, s Snapshot, text string, id int64) {
	parts := strings.Split(text+"::", ":")
	require.Equal(t, lists(parts[3], id), s.IsAborted(id), "%d in %q", id, text)
	require.Equal(t, id <= number(parts[0]) && !lists(parts[2], id) && !lists(parts[3], id), s.Sees(id), "%d in %q", id, text)
}

func TestASnapshotSeesWhatItsTextDoesNotList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	list := func() string {
		items := make([]string, random.IntN(5))
		for i := range items {
			low := random.IntN(20)
			items[i] = []string{fmt.Sprint(low), fmt.Sprint(low, "-", low+random.IntN(6))}[random.IntN(2)]
		}
		return strings.Join(items, ",")
	}
	for range 300 {
		text := fmt.Sprintf("%d:1:%s:%s", random.IntN(25), list(), list())
		s, err := Parse(text)
		require.NoError(t, err)
		for id := range int64(26) {
			checkSees(t, s, text, id)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("9:2:2,7:3-5,4,8", int64(5))
	f.Add("9223372036854775807:9223372036854775807::", int64(-1))
	f.Fuzz(func(t *testing.T, text string, id int64) {
		s, err := Parse(text)
		if err != nil {
			require.Equal(t, Snapshot{}, s, "what is malformed sees nothing")
			return
		}
		checkSees(t, s, text, id)
	})
}

func TestAListIsAcceptedUpToItsLimit(t *testing.T) {
	longest := "db.t:9:1:1" + strings.Repeat(",1", MaxItems-1)
	_, _, err := ParseWrites(longest)
	assert.NoError(t, err)
	_, _, err = ParseWrites(longest + ",1")
	assert.ErrorContains(t, err, "more than 1000000 items")
}
