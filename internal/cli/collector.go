package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// headroom is how much the heap may grow between collections, unless half of what is in use is more.
	headroom = 16 << 20
	// smallestHeap is what Go takes a smaller heap for.
	smallestHeap = 4 << 20
)

// paceCollector sets Go's target anew after each collection, unless GOGC has set one. By default the heap
// grows by what is in use, so a small one is collected every few calls, and a large one takes twice its size.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(inUse)
	debug.SetGCPercent(growthPercent(inUse[0].Value.Uint64() + inUse[1].Value.Uint64() + inUse[2].Value.Uint64()))
	// The next collection finds this garbage. Without a pointer, it could share its memory with something that lives on.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func growthPercent(inUse uint64) int { return int(max(50, 100*headroom/max(inUse, smallestHeap))) }
