package cli

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func gcPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestTheCollectorsTargetFollowsWhatIsInUse(t *testing.T) {
	t.Setenv("GOGC", "100")
	before := gcPercent()
	paceCollector()
	assert.Equal(t, before, gcPercent(), "GOGC decides")

	t.Setenv("GOGC", "")
	paceCollector()
	settles := func(fits func(percent uint64) bool) {
		t.Helper()
		assert.Eventually(t, func() bool { runtime.GC(); return fits(gcPercent()) }, 20*time.Second, time.Millisecond)
	}
	large := make([]byte, 4*headroom)
	settles(func(percent uint64) bool { return percent == 50 })
	runtime.KeepAlive(large)
	settles(func(percent uint64) bool { return percent > 100 })
}
