//go:build soak

package soak

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"metastore/internal/faultnet"
	"metastore/internal/warehouse/warehousetest"
)

// action is what a trap does to whoever comes by its point.
type action string

const (
	kill      action = "kill"
	failStep  action = "fail"
	stall     action = "stall"
	freeze    action = "freeze"
	cutBefore action = "cut before"
	cutAfter  action = "cut after"
	replay    action = "replay"
)

// The points other than the steps of file work.
const (
	sqlCommit = "a SQL commit"
	changing  = "a client's change"
	altering  = "an Iceberg commit"
)

// pastALease is longer than a claim on a directory lasts without renewal.
const pastALease = 13 * time.Second

// trap is a fault that waits for someone to reach a point. Most steps are too brief to be hit by chance.
type trap struct {
	action action
	length time.Duration
}

type traps struct{ sync.Map } // by point

// spring returns the trap at a point and removes it, or returns none.
func (cl *cluster) spring(point string) trap {
	found, _ := cl.traps.LoadAndDelete(point)
	t, _ := found.(trap)
	return t
}

// note counts a fault that has happened, and puts it into a server's log among its effects.
func (n *node) note(what action, point string) {
	n.injected.add(fmt.Sprintf("%s: %s", what, point))
	_, _ = fmt.Fprintf(n.log, "%s\tFAULT\t%s: %s\n", time.Now().Format("2006-01-02T15:04:05.000Z0700"), what, point)
}

// inject returns once there have been enough kills, and the last fault is over.
func (cl *cluster) inject(random *rand.Rand) {
	for round := 0; cl.injected.count(string(kill)) < *kills && !cl.t.Failed(); round++ {
		cl.awaitService()
		for range 12 {
			cl.setTrap(random)
			time.Sleep(250 * time.Millisecond)
		}
		if round%10 == 1 {
			cl.injectOutage(random, round/10)
		}
		cl.injectKill(random)
	}
	cl.traps.Clear()
	cl.background.Wait()
}

// awaitService keeps faults from piling up while no server runs.
func (cl *cluster) awaitService() {
	serves := func(n *node) bool { return n.address() != "" }
	require.Eventually(cl.t, func() bool { return slices.ContainsFunc(cl.nodes, serves) }, patience, 50*time.Millisecond)
}

func (cl *cluster) injectKill(random *rand.Rand) {
	n, point := oneOf(random, cl.nodes...), oneOf(random, sqlCommit, fileStep(random), fileStep(random), fileStep(random), "", "")
	if point == "" {
		n.kill("any moment")
	} else {
		cl.traps.Store(point, trap{action: kill})
	}
}

func (n *node) kill(point string) {
	if n.end(syscall.SIGKILL) {
		n.note(kill, point)
	}
}

func (cl *cluster) setTrap(random *rand.Rand) {
	length := time.Duration(random.Int64N(int64(2 * time.Second)))
	if random.IntN(10) == 0 {
		length = pastALease
	}
	switch random.IntN(6) {
	case 0:
		cl.traps.LoadOrStore(sqlCommit, trap{action: oneOf(random, cutBefore, cutAfter)})
	case 1, 2:
		cl.traps.Store(oneOf(random, changing, altering), trap{oneOf(random, cutBefore, cutAfter), length})
	case 3:
		cl.traps.Store(altering, trap{replay, length})
	default:
		cl.traps.LoadOrStore(fileStep(random), trap{oneOf(random, failStep, stall), length})
	}
}

// fileStep picks a step of file work. Those that move and delete come up most.
func fileStep(random *rand.Rand) string {
	if random.IntN(2) == 0 {
		return "S3 " + oneOf(random, "CopyObject", "CopyObject", "DeleteObjects", "DeleteObjects.Key", "DeleteObject", "ListObjectsV2", "PutObject")
	}
	return oneOf(random, "before ", "after ") + oneOf(random, slices.Concat(diskOperations, []string{"Move", "Move", "Delete", "Delete"})...)
}

// injectOutage takes the faults that hold up all clients in turn.
func (cl *cluster) injectOutage(random *rand.Rand, turn int) {
	n, point := oneOf(random, cl.nodes...), oneOf(random, "before Move", "after Move", "before Delete", "S3 CopyObject", "S3 DeleteObjects", sqlCommit)
	outages := []func(){
		func() { cl.traps.Store(point, trap{freeze, pastALease}) },
		func() {
			if n.end(syscall.SIGTERM) {
				n.note("SIGTERM", "any moment")
			}
		},
	}
	if n.proxy != nil {
		outages = append([]func(){
			func() { n.note("crash", "the database"); cl.database.restart("crash") },
			func() { n.note("silence", "the database"); n.silence() },
			func() { n.note("restart", "the database"); cl.database.restart("stop") },
		}, outages...)
	}
	cl.background.Go(outages[turn%len(outages)])
}

func (n *node) silence() {
	n.proxy.Stall(true)
	time.Sleep(pastALease)
	n.proxy.Stall(false)
}

// reach does what the trap at a point says, and returns it for the caller to fail or cut its step.
func (n *node) reach(point string) trap {
	t := n.spring(point)
	switch t.action {
	case "":
	case kill:
		n.kill(point)
	case freeze:
		n.note(freeze, point)
		go n.freeze(t.length)
		time.Sleep(50 * time.Millisecond) // For it to take hold at this step.
	case stall:
		n.note(stall, point)
		time.Sleep(t.length)
	default:
		n.note(t.action, point)
	}
	return t
}

func (n *node) atDiskStep(w http.ResponseWriter, r *http.Request) {
	if n.reach(r.URL.Path[1:]).action == failStep {
		w.WriteHeader(http.StatusInternalServerError)
	}
}

// atS3Request lets the request of a server that it has killed go through, as S3 would. One that has stalled
// past a lease fails: no server can guard against a request that is carried out so long after its sender's death.
func (cl *cluster) atS3Request(r warehousetest.S3Request) *warehousetest.S3Error {
	for _, n := range cl.nodes {
		if !strings.Contains(r.Header.Get("Authorization"), n.name) {
			continue
		}
		if t := n.reach("S3 " + r.Action); t.action == failStep || t == (trap{stall, pastALease}) {
			return warehousetest.AccessDenied
		}
	}
	return nil
}

func (n *node) atStatement(chunk []byte) faultnet.Verdict {
	if !faultnet.IsCommit(chunk) {
		return faultnet.Pass
	}
	switch n.reach(sqlCommit).action {
	case cutBefore:
		return faultnet.CutBefore
	case cutAfter:
		return faultnet.CutAfter
	default:
		return faultnet.Pass
	}
}
